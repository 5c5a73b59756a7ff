"""Runs Equant's exports on the real OpenVINO, MNN and ncnn, and sets their top-1 beside the one that Equant reported.

    real_runtimes.py EQUANT MODEL.onnx CALIBRATION EVALUATION LABELS.csv [TARGET ...]

CALIBRATION and EVALUATION are folders of .npz feeds. Needs numpy, onnx, openvino, MNN and ncnn from PyPI.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper


def run_openvino(model, inputs):
    import openvino

    compiled = openvino.Core().compile_model(str(model), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return [int(compiled(x)[0].argmax()) for x in inputs]


def run_mnn(model, inputs):
    import MNN

    converted = model.with_suffix(".mnn")
    arguments = ["convert", "-f", "ONNX", "--modelFile", str(model), "--MNNModel", str(converted)]
    subprocess.run([sys.executable, "-c", f"import _tools; _tools.mnnconvert({arguments})"], capture_output=True)
    graph = onnx.load(model).graph
    network = MNN.nn.load_module_from_file(str(converted), [graph.input[0].name], [graph.output[0].name])
    return [int(np.argmax(network.forward(MNN.expr.const(x, list(x.shape), MNN.expr.NCHW)).read())) for x in inputs]


def ncnn_layer(node, constants, table):
    """A node's ncnn type, parameters and weights, quantized by the table as ncnn2int8 does it."""
    attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    plain = {"Relu": "ReLU", "Add": "BinaryOp", "Flatten": "Flatten"}
    if node.op_type in plain:
        return plain[node.op_type], {}, b""
    if node.op_type == "GlobalAveragePool":
        return "Pooling", {0: 1, 4: 1}, b""
    if node.op_type not in ("Conv", "Gemm") or node.name not in table:
        raise NotImplementedError(f"this script does not convert {node.op_type}")
    weights, bias = constants[node.input[1]], constants[node.input[2]]
    multipliers = table[node.name + "_param_0"]
    scaled = weights.reshape(len(multipliers), -1) * multipliers[:, None]
    codes = np.clip(np.trunc(scaled + np.copysign(0.5, scaled)), -127, 127).astype(np.int8).tobytes()
    int8_tag = np.uint32(0x000D4B38).tobytes()
    data = (
        int8_tag + codes + bytes(-len(codes) % 4) + bias.tobytes() + multipliers.tobytes() + table[node.name].tobytes()
    )
    if node.op_type == "Gemm":
        return "InnerProduct", {0: len(weights), 1: 1, 2: weights.size, 8: 2}, data
    stride, pad, groups = attributes.get("strides", [1])[0], attributes.get("pads", [0])[0], attributes.get("group", 1)
    parameters = {0: len(weights), 1: weights.shape[2], 3: stride, 4: pad, 5: 1, 6: weights.size, 8: 2}
    return (
        ("Convolution", parameters, data)
        if groups == 1
        else ("ConvolutionDepthWise", parameters | {7: groups, 8: 1}, data)
    )


def run_ncnn(model, inputs):
    """PyPI's ncnn has no converters, so this writes the int8 network that they would, for plain square convolutions."""
    import ncnn

    graph = onnx.load(model).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    rows = [line.split() for line in model.with_suffix(".table").read_text().splitlines()]
    table = {row[0]: np.array(row[1:], np.float32) for row in rows}
    lines, weights = [f"Input input 0 1 {graph.input[0].name}"], b""
    for node in graph.node:
        kind, parameters, data = ncnn_layer(node, constants, table)
        reads = [name for name in node.input if name not in constants]
        settings = " ".join(f"{key}={value}" for key, value in parameters.items())
        lines.append(f"{kind} {node.name} {len(reads)} 1 {' '.join(reads)} {node.output[0]} {settings}")
        weights += data
    model.with_suffix(".param").write_text(f"7767517\n{len(lines)} {len(lines)}\n" + "\n".join(lines) + "\n")
    model.with_suffix(".bin").write_bytes(weights)
    network = ncnn.Net()
    network.opt.lightmode = False  # lets two layers read one blob without a Split
    network.opt.num_threads = 1
    network.load_param(str(model.with_suffix(".param")))
    network.load_model(str(model.with_suffix(".bin")))

    def classify(x):
        extractor = network.create_extractor()
        extractor.input(graph.input[0].name, ncnn.Mat(x[0]).clone())
        return int(np.array(extractor.extract(graph.output[0].name)[1]).argmax())

    return [classify(x) for x in inputs]


RUNTIMES = {"openvino": run_openvino, "mnn": run_mnn, "ncnn": run_ncnn}


def main(equant, model, calibration, evaluation, labels, *targets):
    files = sorted(Path(evaluation).glob("*.npz"))
    inputs = [next(iter(np.load(file).values())) for file in files]
    truth = dict(csv.reader(Path(labels).read_text().splitlines()))
    for target in targets or RUNTIMES:
        with tempfile.TemporaryDirectory() as folder:
            export, report = Path(folder) / "out.onnx", Path(folder) / "report.json"
            data = ["--data", calibration, "--eval-data", evaluation, "--eval-labels", labels]
            command = [equant, "quantize", model, *data, "--target", target, "-o", export, "--report", report]
            subprocess.run(command, check=True, capture_output=True)
            reported = json.loads(report.read_text())["evaluation"]["accuracy"]["top1"]
            try:
                classes = RUNTIMES[target](export, inputs)
            except NotImplementedError as reason:
                print(f"{target:9} reported {reported:.2f}%, not run: {reason}")
                continue
        real = 100 * np.mean([picked == int(truth[file.name]) for picked, file in zip(classes, files, strict=True)])
        print(f"{target:9} reported {reported:.2f}%, real runtime {real:.2f}%", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
