"""Runs the usage line that Equant prints, as it stands, and sets the real runtime's figure beside the reported one.

    real_runtimes.py EQUANT FOLDER TARGET[=PYTHON] ... [-- OPTIONS FOR equant quantize]

FOLDER holds model.onnx, the folders calibration and evaluation of .npz feeds, and the labels as evaluation.csv or, for
a detector, as evaluation.json. PYTHON is the interpreter that has the target's runtime; usage_lines.py says what each
needs. Needs numpy and onnx.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

FORMATS = {"qnn": ["--format", "qdq"]}


def replaying(model, feeds, answers):
    """A model that gives the runtime's answer to each feed, so that one scorer gives both figures."""
    source = onnx.load(model).graph
    name = next(iter(feeds[0]))
    rows = np.stack([feed[name].ravel() for feed in feeds]).astype(np.float32)
    projection = np.random.default_rng(0).normal(size=(rows.shape[1], 8)).astype(np.float32)
    constants = {"flat": np.array([1, -1]), "projection": projection, "keys": rows @ projection}
    nodes = [
        helper.make_node("Reshape", [name, "flat"], ["row"]),
        helper.make_node("MatMul", ["row", "projection"], ["key"]),
        helper.make_node("Sub", ["keys", "key"], ["offsets"]),
        helper.make_node("ReduceL2", ["offsets"], ["distances"], axes=[1], keepdims=0),
        helper.make_node("ArgMin", ["distances"], ["sample"], keepdims=0),
    ]
    for index, output in enumerate(source.output):
        shape = [size.dim_value or 1 for size in output.type.tensor_type.shape.dim]
        constants[f"answers{index}"] = answers[f"arr_{index}"].reshape(len(feeds), *shape).astype(np.float32)
        nodes.append(helper.make_node("Gather", [f"answers{index}", "sample"], [output.name]))
    inputs = [port for port in source.input if port.name == name]
    tensors = [numpy_helper.from_array(value, key) for key, value in constants.items()]
    graph = helper.make_graph(nodes, "replay", inputs, source.output, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


def measure(equant, folder, target, python, options, work):
    model, evaluation = folder / "model.onnx", folder / "evaluation"
    labels = next(folder.glob("evaluation.*"))
    data = ["--data", folder / "calibration", "--eval-data", evaluation, "--eval-labels", labels]
    command = [equant, "quantize", model, *data, "--target", target, *FORMATS.get(target, []), *options]
    subprocess.run([*command, "-o", "out.onnx", "--report", "report.json"], cwd=work, check=True, capture_output=True)
    report = json.loads((work / "report.json").read_text())

    runner = [python, Path(__file__).resolve().with_name("usage_lines.py"), target, report["usage"], evaluation]
    environment = os.environ | {"PATH": f"{equant.parent}:{os.environ['PATH']}"}
    done = subprocess.run(runner, cwd=work, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return f"does not run it (status {done.returncode}):\n{(done.stdout + done.stderr)[-1500:]}"
    feeds = [dict(np.load(file)) for file in sorted(evaluation.glob("*.npz"))]
    try:
        onnx.save(replaying(model, feeds, np.load(work / "answers.npz")), work / "replay.onnx")
    except ValueError as error:
        return f"gives results of another shape: {error}"
    command = [equant, "compare", model, work / "replay.onnx", "--data", evaluation, "--labels", labels, "--json"]
    real = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    task, ours, theirs = report["task"], report["evaluation"]["accuracy"], real["accuracy"]
    return (
        f"{task['metric']} float {task['float']:.2f}, reported {task['quantized']:.2f}, "
        f"real {real['task']['quantized']:.2f}; "
        f"SNR reported {ours['outputs'][0]['snrDb']:.1f}, real {theirs['outputs'][0]['snrDb']:.1f}"
    )


def main(equant, folder, *rest):
    cut = rest.index("--") if "--" in rest else len(rest)
    for target, _, python in (word.partition("=") for word in rest[:cut]):
        with tempfile.TemporaryDirectory() as work:
            places = Path(equant).resolve(), Path(folder).resolve()
            line = measure(*places, target, python or sys.executable, rest[cut + 1 :], Path(work))
        print(f"{Path(folder).name:18} {target:9} {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
