"""Measures how Equant scales with a model's size, its depth and the memory budget, on models with random weights.

    scaling.py EQUANT WORK [size | depth | length | inputs | budget ...]

WORK gets the models, among them one of 2.5 GB. Needs numpy, onnx and GNU time.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from measuring import quickest, run
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(0)


def write_model(folder, nodes, weights, shape, samples):
    def value(name):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    graph = helper.make_graph(nodes, folder.name, [value("x0")], [value(nodes[-1].output[0])], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    np.save(folder / "samples.npy", RANDOM.standard_normal((samples, *shape[1:]), dtype=np.float32))


def write_chain(folder, op, weight_shape, layers, shape, samples, **attributes):
    """Layers with a Relu each, and their weights as external data."""
    if (folder / "samples.npy").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    nodes, weights = [], []
    gain = np.float32(np.sqrt(2 / np.prod(weight_shape[1:])))
    with (folder / "weights.data").open("wb") as data:
        for layer in range(layers):
            tensor = numpy_helper.from_array(gain * RANDOM.standard_normal(weight_shape, dtype=np.float32), f"w{layer}")
            onnx.external_data_helper.set_external_data(tensor, "weights.data", data.tell(), len(tensor.raw_data))
            data.write(tensor.raw_data)
            tensor.ClearField("raw_data")
            weights.append(tensor)
            nodes.append(helper.make_node(op, [f"x{layer}", f"w{layer}"], [f"y{layer}"], **attributes))
            nodes.append(helper.make_node("Relu", [f"y{layer}"], [f"x{layer + 1}"]))
    write_model(folder, nodes, weights, shape, samples)
    return folder


def convolutions(work, layers, samples):
    folder = work / f"convolutions-{layers}-{samples}"
    return write_chain(folder, "Conv", (32, 32, 3, 3), layers, (1, 32, 56, 56), samples, pads=[1] * 4)


def quantize(equant, folder, *flags):
    return run(
        equant, "quantize", folder / "model.onnx", "--data", folder / "samples.npy", "-o", folder / "q.onnx", *flags
    )


def size(equant, work):
    folder = write_chain(work / "large", "MatMul", (4096, 4096), 38, (1, 8, 4096), 8)
    model_bytes = (folder / "weights.data").stat().st_size
    inspected = quickest(2, equant, "inspect", folder / "model.onnx")
    print(f"{model_bytes / 1e9:.2f} GB: inspected in {inspected.seconds:.2f} s")
    done = quantize(equant, folder, "--preset", "fast")
    print(f"fast: {done.seconds:.0f} s, {done.peak_bytes / model_bytes:.2f}× its size in memory", flush=True)


def depth(equant, work):
    def seconds(layers):
        folder = convolutions(work, layers, 64)
        return quantize(equant, folder, "--preset", "fast", "--report", folder / "r.json").seconds_from("each layer's")

    print(f"Errors of all layers: four times the depth takes {seconds(64) / seconds(16):.1f} times as long")


def length(equant, work):
    def seconds(layers, preset):
        folder = write_chain(work / f"chain-{layers}", "MatMul", (64, 64), layers, (1, 64), 32)
        return min(quantize(equant, folder, "--preset", preset).seconds for _ in range(2))

    for preset, layers in (("fast", 200), ("balanced", 40)):
        short, long = seconds(layers, preset), seconds(10 * layers, preset)
        print(f"{preset}: {short:.2f} s on {layers} layers, and {long / short:.1f} times that on ten times as many")


def inputs(equant, work):
    def seconds(count):
        folder = work / f"inputs-{count}"
        folder.mkdir(parents=True, exist_ok=True)
        names = [f"x{i}" for i in range(count)]
        nodes = [helper.make_node("MatMul", [name, f"w{name}"], [f"y{name}"]) for name in names]
        weights = [numpy_helper.from_array(RANDOM.standard_normal((16, 16), np.float32), f"w{x}") for x in names]
        ends = [
            [helper.make_tensor_value_info(end + x, TensorProto.FLOAT, [1, 16]) for x in names] for end in ("", "y")
        ]
        graph = helper.make_graph(nodes, "inputs", *ends, weights)
        onnx.save(
            helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "m.onnx"
        )
        np.savez(folder / "samples.npz", **{name: RANDOM.standard_normal((32, 16), np.float32) for name in names})
        flags = "--data", folder / "samples.npz", "--preset", "fast", "-o", folder / "q.onnx"
        return quickest(3, equant, "quantize", folder / "m.onnx", *flags).seconds

    few, many = seconds(200), seconds(2000)
    print(f"fast: {few:.2f} s on 200 inputs and outputs, and {many / few:.1f} times as long on 2,000", flush=True)


def budget(equant, work):
    for samples in (64, 640):
        done = quantize(equant, convolutions(work, 4, samples), "--memory-budget", "32MB")
        print(f"balanced with a budget of 32 MB, on {samples} samples of 0.4 MB: {done.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, depth, length, inputs, budget)}
    for name in sys.argv[3:] or parts:
        parts[name](sys.argv[1], Path(sys.argv[2]))
