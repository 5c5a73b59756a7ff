"""Runs the models of ONNX's backend node tests through Equant's import, and counts those that keep their result.

    import_conformance.py EQUANT [--opset N]

A case counts if ONNX Runtime gives the expected result for the source model. Each model gets one unrelated MatMul,
since Equant takes only models with a layer. With --opset, ONNX's converter first moves each model to that older opset,
where it can, so that the import has to convert it back.
"""

import argparse
import subprocess
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx.backend.test.case.node import collect_testcases

SIDE_INPUT = {"side_input": np.ones((1, 2), np.float32)}


def with_layer(model):
    graph = model.graph
    graph.input.append(onnx.helper.make_tensor_value_info("side_input", onnx.TensorProto.FLOAT, [1, 2]))
    graph.output.append(onnx.helper.make_tensor_value_info("side_output", onnx.TensorProto.FLOAT, [1, 2]))
    graph.initializer.append(onnx.numpy_helper.from_array(np.eye(2, dtype=np.float32), "side_weight"))
    graph.node.append(onnx.helper.make_node("MatMul", ["side_input", "side_weight"], ["side_output"]))
    if all(opset.domain for opset in model.opset_import):
        model.opset_import.append(onnx.helper.make_opsetid("", 13))
    model.ir_version = max(model.ir_version, 4)
    return model


def is_same(got, expected, case):
    if isinstance(expected, list):
        return len(got) == len(expected) and all(is_same(a, b, case) for a, b in zip(got, expected, strict=True))
    if expected is None or got is None:
        return expected is got
    got, expected = np.asarray(got), np.asarray(expected)
    if got.shape != expected.shape or expected.dtype.kind in "OUS":
        return np.array_equal(got, expected)
    return np.allclose(got, expected, rtol=case.rtol, atol=case.atol, equal_nan=True)


def gives_expected(file, case):
    try:
        session = ort.InferenceSession(str(file), providers=["CPUExecutionProvider"])
        for inputs, outputs in case.data_sets:
            values = [np.asarray(value) if isinstance(value, np.generic) else value for value in inputs]
            feed = dict(zip((value.name for value in case.model.graph.input), values, strict=False))
            if not is_same(session.run(None, feed | SIDE_INPUT)[:-1], list(outputs), case):
                return False
    except Exception:  # the runtime has an exception type for each cause
        return False
    return True


def verdict_on(case, equant, opset, folder):
    source, imported = folder / "source.onnx", folder / "imported.onnx"
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    try:
        onnx.save(with_layer(onnx.version_converter.convert_version(model, opset) if opset else model), source)
    except Exception:  # so has the converter
        return "not runnable"
    if not gives_expected(source, case):
        return "not runnable"
    done = subprocess.run([equant, "transform", source, "-o", imported], capture_output=True, text=True, check=False)
    verdict = "refused" if done.returncode else "kept" if gives_expected(imported, case) else "changed"
    if verdict != "kept":
        print(case.name, verdict, done.stderr.rpartition("error: ")[2].strip() if done.returncode else "")
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("equant")
    parser.add_argument("--opset", type=int)
    arguments = parser.parse_args()
    ort.set_default_logger_severity(4)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        cases = collect_testcases(None)
        counts = Counter(verdict_on(case, arguments.equant, arguments.opset, Path(folder)) for case in cases)
    print(f"ONNX {onnx.__version__}, ONNX Runtime {ort.__version__}, {len(cases)} cases: {dict(counts)}")


if __name__ == "__main__":
    main()
