#!/usr/bin/env python3
"""Times a training step of Equant beside PyTorch's fake-quantized step, on one model and the same cores.

PyTorch runs the ONNX model's own layers with learned 8-bit scales at the same places, cross-entropy and Adam, in
whichever memory format is faster, on batches that are ready in memory. Equant's time is that of its whole Train step,
with loading and validation, divided by its steps. Needs numpy, onnx and torch.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn import functional

BATCH = 32
HELD_OUT = 1024


class FakeQuantized:
    """A convolutional ONNX model in PyTorch, with quantizers where Equant's `ort` target puts them."""

    def __init__(self, path: Path, learns_scales: bool) -> None:
        self.graph = onnx.load(path).graph
        self.learns_scales = learns_scales
        self.parameters = {
            tensor.name: torch.tensor(numpy_helper.to_array(tensor), requires_grad=True)
            for tensor in self.graph.initializer
        }
        self.zero_points: dict[str, torch.Tensor] = {}
        self.before_relu = {node.input[0] for node in self.graph.node if node.op_type == "Relu"}

    def quantized(self, name: str, value: torch.Tensor, per_channel: bool) -> torch.Tensor:
        if name not in self.zero_points:
            largest = value.detach().abs().flatten(1).amax(1) if per_channel else value.detach().abs().max().reshape(1)
            self.parameters[name + "/scale"] = (largest / 127 + 1e-8).requires_grad_(self.learns_scales)
            self.zero_points[name] = torch.zeros_like(
                largest, dtype=torch.float32 if self.learns_scales else torch.int32
            )
        scale, zero = self.parameters[name + "/scale"], self.zero_points[name]
        if self.learns_scales and per_channel:
            return torch._fake_quantize_learnable_per_channel_affine(value, scale, zero, 0, -128, 127, 1.0)
        if self.learns_scales:
            return torch._fake_quantize_learnable_per_tensor_affine(value, scale, zero, -128, 127, 1.0)
        if per_channel:
            return torch.fake_quantize_per_channel_affine(value, scale, zero, 0, -128, 127)
        return torch.fake_quantize_per_tensor_affine(value, scale, zero, -128, 127)

    def run_node(self, node: onnx.NodeProto, inputs: list[torch.Tensor]) -> torch.Tensor:
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        if node.op_type in ("Conv", "Gemm"):
            inputs[1] = self.quantized(node.input[1], inputs[1], per_channel=True)
        match node.op_type:
            case "Conv":
                strides, pads, groups = attributes["strides"], attributes["pads"][:2], attributes["group"]
                return functional.conv2d(*inputs, stride=strides, padding=pads, groups=groups)
            case "Gemm":
                return functional.linear(*inputs)
            case "Relu":
                return functional.relu(inputs[0])
            case "Add":
                return inputs[0] + inputs[1]
            case "GlobalAveragePool":
                return inputs[0].mean((2, 3), keepdim=True)
            case "Flatten":
                return inputs[0].flatten(1)
        raise SystemExit(f"This benchmark has no PyTorch form of {node.op_type}.")

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        first, last = self.graph.input[0].name, self.graph.output[0].name
        values = self.parameters | {first: self.quantized(first, images, per_channel=False)}
        for node in self.graph.node:
            name = node.output[0]
            values[name] = self.run_node(node, [values[source] for source in node.input])
            if name != last and name not in self.before_relu and node.op_type != "Flatten":
                values[name] = self.quantized(name, values[name], per_channel=False)
        return values[last]


def time_pytorch(model: FakeQuantized, images: torch.Tensor, labels: torch.Tensor, steps: int) -> float:
    warm_up = 5
    model(images[:BATCH])
    optimizer = torch.optim.Adam([p for p in model.parameters.values() if p.requires_grad], lr=1e-7)
    for step in range(warm_up + steps):
        if step == warm_up:
            start = time.perf_counter()
        rows = slice(step * BATCH, (step + 1) * BATCH)
        optimizer.zero_grad()
        functional.cross_entropy(model(images[rows]), labels[rows]).backward()
        optimizer.step()
    return (time.perf_counter() - start) / steps


def time_equant(arguments: argparse.Namespace, samples: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "images.npy", np.load(arguments.data / "train.npy", mmap_mode="r")[:samples])
        np.save(folder / "labels.npy", np.load(arguments.data / "train-labels.npy")[:samples])
        command = [arguments.equant, "train", arguments.model, "--preset", "fast", "--epochs", "3"]
        command += ["--data", folder / "images.npy", "--labels", folder / "labels.npy", "-o", folder / "out.onnx"]
        command += ["--threads", str(arguments.threads), "--report", folder / "report.json"]
        subprocess.run(command, check=True, capture_output=True)
        report = json.loads((folder / "report.json").read_text())
    seconds: float = next(step["seconds"] for step in report["steps"] if step["step"] == "train")
    return seconds / (3 * math.ceil((samples - HELD_OUT) / BATCH))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equant", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path, help="the folder that training_data.py wrote")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    samples = 5 * HELD_OUT
    torch.set_num_threads(arguments.threads)
    images = torch.tensor(np.load(arguments.data / "train.npy", mmap_mode="r")[:samples])
    labels = torch.tensor(np.load(arguments.data / "train-labels.npy")[:samples])

    print(f"Milliseconds for a batch of {BATCH} on {arguments.threads} threads")
    print(f"{1000 * time_equant(arguments, samples):7.1f}  Equant, learned scales")
    for learns_scales in (True, False):
        times = []
        for memory_format in (torch.contiguous_format, torch.channels_last):
            model = FakeQuantized(arguments.model, learns_scales)
            for weights in model.parameters.values():
                if weights.dim() == 4:
                    weights.data = weights.data.to(memory_format=memory_format)
            times.append(time_pytorch(model, images.to(memory_format=memory_format), labels, 50))
        print(
            f"{1000 * min(times):7.1f}  PyTorch {torch.__version__}, {'learned' if learns_scales else 'fixed'} scales"
        )


if __name__ == "__main__":
    main()
