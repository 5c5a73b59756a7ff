"""Quantizes a folder of models, and judges each export from outside with ONNX Runtime's Python package.

    zoo_accuracy.py EQUANT ZOO DATA [MODEL ...] [-- OPTIONS FOR equant quantize]

ZOO holds NAME/model.onnx. DATA holds NAME/calibration and NAME/evaluation, folders of .npz feeds, and for a classifier
NAME/evaluation.csv with rows of file,label. Needs numpy and onnxruntime.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime


def worst_snr(runs):
    """Each run is the expected outputs and the actual ones, for one sample."""
    signal = noise = 0
    for expected, got in runs:
        signal += np.array([np.square(a, dtype=float).sum() for a in expected])
        noise += np.array([np.square(a - b, dtype=float).sum() for a, b in zip(expected, got, strict=True)])
    return (10 * np.log10(signal / np.maximum(noise, signal * 1e-20))).min()


def judge(model, export, data):
    """The worst output's SNR in dB, and both models' top-1 where there are labels."""
    sessions = [onnxruntime.InferenceSession(str(file)) for file in (model, export)]
    table = data / "evaluation.csv"
    labels = dict(csv.reader(table.read_text().splitlines())) if table.exists() else {}
    runs, right = [], []
    for file in sorted((data / "evaluation").glob("*.npz")):
        feed = dict(np.load(file))
        expected, got = (session.run(None, feed) for session in sessions)
        runs.append((expected, got))
        if labels:
            right.append([outputs[0].argmax() == int(labels[file.name]) for outputs in (expected, got)])
    snr = worst_snr(runs)
    return f"{snr:.1f} dB" + (", top-1 {:.2f}% in float and {:.2f}%".format(*100 * np.mean(right, 0)) if right else "")


def main(equant, zoo, data, *rest):
    onnxruntime.set_default_logger_severity(3)
    cut = rest.index("--") if "--" in rest else len(rest)
    for name in rest[:cut] or sorted(folder.name for folder in Path(data).iterdir()):
        model, samples = Path(zoo, name, "model.onnx"), Path(data, name)
        with tempfile.TemporaryDirectory() as folder:
            export = Path(folder, "out.onnx")
            command = [equant, "quantize", model, "--data", samples / "calibration", "-o", export, *rest[cut + 1 :]]
            subprocess.run(command, check=True, capture_output=True)
            print(f"{name:22} {judge(model, export, samples)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
