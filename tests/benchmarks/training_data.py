#!/usr/bin/env python3
"""Writes Fashion-MNIST as the .npy files that `equant train` takes, normalized as the demo model expects."""

import argparse
import gzip
from pathlib import Path

import numpy as np


def read_idx(path: Path, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder of Debian's dataset-fashion-mnist")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for prefix, name in (("train", "train"), ("t10k", "test")):
        pixels = read_idx(arguments.source / f"{prefix}-images-idx3-ubyte.gz", 16).reshape(-1, 1, 28, 28)
        labels = read_idx(arguments.source / f"{prefix}-labels-idx1-ubyte.gz", 8)
        np.save(arguments.output / f"{name}.npy", ((pixels / 255 - 0.286) / 0.353).astype(np.float32))
        np.save(arguments.output / f"{name}-labels.npy", labels.astype(np.int64))


if __name__ == "__main__":
    main()
