"""Times the loss-checked search: against depth, and beside PPQ's where PPQ is installed.

    equalization_speed.py EQUANT MODEL.onnx FEEDS

FEEDS is a folder of at least 200 .npz feeds. Needs numpy and onnx; PPQ 0.6.6 needs torch 1.13 and onnx 1.14.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"

import numpy as np  # noqa: E402
import onnx  # noqa: E402
from onnx import helper, numpy_helper  # noqa: E402

SAMPLES = 200


def equant_seconds(equant, model, data, folder):
    """The whole process, best of three: 3 rounds, per tensor, all samples in every trial."""
    options = ["--equalize", "ssd", "--per-tensor", "--samples", str(SAMPLES), "--equalize-samples", str(SAMPLES)]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        command = [equant, "transform", model, "--data", data, "-o", folder / "out.onnx", *options]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def ppq_seconds(model, feeds):
    """PPQ's SSD pass alone, in batches of 25."""
    import torch
    from ppq import QuantizationSettingFactory, TargetPlatform
    from ppq.api import quantize_onnx_model
    from ppq.quantization.optim import SSDEqualizationPass

    inputs = np.concatenate(
        [next(iter(np.load(file).values())) for file in sorted(Path(feeds).glob("*.npz"))[:SAMPLES]]
    )
    batches = list(torch.from_numpy(inputs).split(25))
    setting = QuantizationSettingFactory.default_setting()
    setting.ssd_equalization = True
    setting.quantize_activation_setting.calib_algorithm = "minmax"
    spent, optimize = [], SSDEqualizationPass.optimize

    def timed(*arguments, **options):
        start = time.perf_counter()
        optimize(*arguments, **options)
        spent.append(time.perf_counter() - start)

    SSDEqualizationPass.optimize = timed
    shape = list(batches[0].shape)
    quantize_onnx_model(
        model, batches, len(batches), shape, TargetPlatform.PPL_DSP_INT8, setting=setting, device="cpu", verbose=0
    )
    return spent[0]


def save_chain(depth, file):
    """Convolutions with Relu between them, and channels of very unequal size."""
    random = np.random.default_rng(0)
    nodes, weights, previous = [], [], np.ones(16)
    for layer in range(depth):
        sizes = np.exp(random.normal(size=16))
        values = random.normal(size=(16, 16, 3, 3)) / 8.5 * sizes[:, None, None, None] / previous[None, :, None, None]
        weights.append(numpy_helper.from_array(values.astype(np.float32), f"w{layer}"))
        nodes.append(helper.make_node("Conv", [f"x{layer}", f"w{layer}"], [f"y{layer}"], pads=[1] * 4))
        nodes.append(helper.make_node("Relu", [f"y{layer}"], [f"x{layer + 1}"]))
        previous = sizes
    ends = [helper.make_tensor_value_info(f"x{at}", onnx.TensorProto.FLOAT, [1, 16, 12, 12]) for at in (0, depth)]
    graph = helper.make_graph(nodes, "chain", ends[:1], ends[1:], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), file)


def main(equant, model, feeds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "x.npy", np.random.default_rng(1).normal(size=(SAMPLES, 16, 12, 12)).astype(np.float32))
        for depth in (12, 24):
            save_chain(depth, str(folder / "chain.onnx"))
            print(f"{depth} layers: {equant_seconds(equant, folder / 'chain.onnx', folder / 'x.npy', folder):.2f} s")
        ours = equant_seconds(equant, model, feeds, folder)
    print(f"Equant: {ours:.2f} s", flush=True)
    try:
        theirs = ppq_seconds(model, feeds)
    except ImportError:
        return
    print(f"PPQ: {theirs:.1f} s, {theirs / ours:.0f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
