"""Runs Equant beside ONNX Runtime's quantizer and NNCF on the models of full_size_models.py, and prints a table.

    full_size_accuracy.py EQUANT WORK [MODEL ...] [--only CONTENDER]

Each peer tries several settings. The one with the best SNR on the first evaluation samples is judged on all of them.
Models and results stay in WORK; delete a contender's .json there to measure it again. Needs what peers.py needs.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime as ort

ORT_LAYERS = ["ort-minmax-layers", "ort-percentile-layers"]
CNN = {
    "Equant": [],
    "ONNX Runtime": ["ort-minmax", "ort-percentile", *ORT_LAYERS],
    "NNCF": ["nncf-performance", "nncf-mixed"],
}
TRANSFORMER = {"Equant": [], "ONNX Runtime": ["ort-minmax", *ORT_LAYERS], "NNCF": ["nncf-transformer"]}
# For Equant the list holds its flags, and for a peer the settings to try.
CONTENDERS = {
    "resnet18": CNN | {"Equant, int4 weights": ["--weights", "int4", "--preset", "best"]},
    "resnet50": CNN,
    "mobilenetv2": CNN,
    "minilm": TRANSFORMER
    | {
        "Equant, int4 weights only": ["--weights", "int4", "--activations", "float"],
        "ONNX Runtime, int4 weights only": ["ort-int4-symmetric", "ort-int4-asymmetric"],
    },
    "vit-base": TRANSFORMER,
}
SAMPLES_TO_PICK_ON = 32


def outputs_of(model, files):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Keeps the peers' signed weights from saturating on a CPU without VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = ort.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda file: session.run(None, dict(np.load(file)))[0][0], files))


def float_outputs(folder, files):
    stored = folder / "float.npz"
    if not stored.exists():
        np.savez(stored, *outputs_of(folder / "model.onnx", files))
    arrays = np.load(stored)
    return [arrays[f"arr_{index}"].astype(np.float64) for index in range(len(files))]


def snr_db(expected, got):
    pairs = list(zip(expected, got, strict=False))
    return 10 * np.log10(sum(np.square(a).sum() for a, _ in pairs) / sum(np.square(a - b).sum() for a, b in pairs))


def figures(folder, expected, got):
    result = {"snr": snr_db(expected, got)}
    if not (folder / "evaluation.csv").exists():
        # A sentence's embedding is the mean of its tokens'.
        pairs = [(a.mean(0), b.mean(0)) for a, b in zip(expected, got, strict=True)]
        return result | {"cosine": np.mean([a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs])}
    labels = [int(row["label"]) for row in csv.DictReader((folder / "evaluation.csv").read_text().splitlines())]
    before, after = np.argmax(expected, 1), np.argmax(got, 1)
    shares = {"float_top1": before == labels, "top1": after == labels, "agreement": before == after}
    return result | {name: 100 * hits.mean() for name, hits in shares.items()}


def timed(command):
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        print(f"failed: {command[-4:]}: {done.stderr.strip()[-300:]}", file=sys.stderr)
    return done, time.perf_counter() - start


def quantized_by_peer(folder, settings, files, expected):
    tried = []
    for setting in settings:
        model = folder / f"{setting}.onnx"
        script = Path(__file__).with_name("peers.py")
        done, seconds = timed([sys.executable, script, setting, folder / "model.onnx", folder / "calibration", model])
        if done.returncode == 0:
            snr = snr_db(expected, outputs_of(model, files[:SAMPLES_TO_PICK_ON]))
            print(f"{folder.name} {setting}: {snr:.1f} dB", file=sys.stderr, flush=True)
            tried.append((snr, model, setting, seconds))
    return max(tried)[1:]


def quantized_by_equant(equant, folder, name, flags):
    model = folder / f"{name}.onnx"
    done, seconds = timed(
        [equant, "quantize", folder / "model.onnx", "--data", folder / "calibration", "-o", model, *flags]
    )
    done.check_returncode()
    model.with_suffix(".txt").write_text(done.stdout)
    return model, " ".join(flags) or "default", seconds


def result_of(equant, folder, name, words):
    stored = folder / f"{name}.json"
    if not stored.exists():
        files = sorted((folder / "evaluation").glob("*.npz"))
        expected = float_outputs(folder, files)
        model, setting, seconds = (
            quantized_by_equant(equant, folder, name, words)
            if name.startswith("Equant")
            else quantized_by_peer(folder, words, files, expected)
        )
        result = figures(folder, expected, outputs_of(model, files))
        stored.write_text(json.dumps(result | {"setting": setting, "seconds": seconds}))
    return json.loads(stored.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equant")
    parser.add_argument("work", type=Path)
    parser.add_argument("models", nargs="*", default=CONTENDERS)
    parser.add_argument("--only", action="append")
    arguments = parser.parse_args()
    print("| Model | Quantizer | Setting | SNR (dB) | Agreement | Top-1 | Float top-1 | Cosine |\n" + "|---" * 8 + "|")
    for model in arguments.models:
        folder = arguments.work / model
        for name, words in CONTENDERS[model].items() if folder.exists() else ():
            if arguments.only and name not in arguments.only:
                continue
            result = result_of(arguments.equant, folder, name, words)
            decimals = {"snr": 1, "agreement": 2, "top1": 2, "float_top1": 2, "cosine": 5}
            cells = [f"{result[key]:.{count}f}" if key in result else "" for key, count in decimals.items()]
            print("| " + " | ".join([model, name, result["setting"], *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
