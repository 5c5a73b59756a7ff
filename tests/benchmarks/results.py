"""Prints the tables of docs/results.md: the plain command beside ONNX Runtime's quantizer and NNCF, on one core.

    results.py EQUANT FOLDER... [-- FLAGS FOR equant quantize]

Each FOLDER holds model.onnx, and the folders of .npz feeds calibration and evaluation. full_size_models.py and
other_models.py write such folders. The peers' exports are kept in FOLDER/peers; with "-" for EQUANT, only those are
made. Needs what peers.py needs.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from peers import feeds_in

SETTINGS = ["ort-minmax", "ort-minmax-layers", "ort-percentile-layers", "ort-dynamic", "nncf-mixed"]
EVALUATION_SAMPLES = 128
TIMING_SECONDS = 3
FEWEST_ROUNDS = 12
RUNTIME_ERRORS = (
    errors.Fail,
    errors.InvalidArgument,
    errors.InvalidGraph,
    errors.RuntimeException,
    errors.NotImplemented,
)


def session_of(model, threads=1, avoids_overflow=False):
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.x64quantprecision", str(int(avoids_overflow)))
    return ort.InferenceSession(str(model), options)


def worst_snr(expected, session, feeds):
    signal = noise = 0
    for wanted, feed in zip(expected, feeds, strict=True):
        got = session.run(None, feed)
        signal += np.array([np.square(a, dtype=float).sum() for a in wanted])
        noise += np.array([np.square(a - b, dtype=float).sum() for a, b in zip(wanted, got, strict=True)])
    return float((10 * np.log10(signal / np.maximum(noise, signal * 1e-20))).min())


def typical_seconds(sessions, feed):
    """The models take turns, so that a change in the machine's load reaches all of them."""
    times, end = defaultdict(list), time.monotonic() + TIMING_SECONDS
    while time.monotonic() < end or len(times["source"]) < FEWEST_ROUNDS:
        for name, session in sessions.items():
            for _ in range(2):  # Only the second run finds the caches warm.
                start = time.thread_time()
                session.run(None, feed)
            times[name].append(time.thread_time() - start)
    return {name: statistics.quantiles(values, n=4)[0] for name, values in times.items()}


def peer_exports(folder):
    """The float model as the peer simplifies it, and each export that a peer can make of that."""
    peers = folder / "peers"
    peers.mkdir(exist_ok=True)
    has_attention = sum(node.op_type == "Softmax" for node in onnx.load(folder / "model.onnx").graph.node) > 3
    exports = {}
    for setting in ["simplified", *SETTINGS, *(["nncf-transformer"] if has_attention else [])]:
        export, log = peers / f"{setting}.onnx", peers / f"{setting}.txt"
        if not log.exists():
            source = exports.get("simplified", folder / "model.onnx")
            command = [sys.executable, Path(__file__).with_name("peers.py"), setting, source, folder / "calibration"]
            log.write_bytes(subprocess.run([*command, export], capture_output=True, check=False).stderr)
        if export.exists():
            exports[setting] = export
    return exports


def measure(equant, folder, flags):
    """Each contender's time over float's and its SNR, and then Equant's exit status."""
    exports = peer_exports(folder) | {"equant": folder / "equant.onnx"}
    exports["equant"].unlink(missing_ok=True)
    command = [equant, "quantize", folder / "model.onnx", "--data", folder / "calibration", "-o", exports["equant"]]
    done = subprocess.run([*command, *flags], capture_output=True, check=False)
    (folder / "equant.txt").write_bytes(done.stdout + done.stderr)

    feeds = feeds_in(folder / "evaluation", EVALUATION_SAMPLES)
    sessions, snrs = {"source": session_of(folder / "model.onnx")}, {}
    expected = [sessions["source"].run(None, feed) for feed in feeds]
    for name, export in exports.items():
        try:
            # Without VNNI the peers' fast kernels overflow, so they get the accuracy of the slow ones.
            if name != "simplified":
                snrs[name] = worst_snr(expected, session_of(export, 0, name != "equant"), feeds)
            sessions[name] = session_of(export)
        except RUNTIME_ERRORS as error:
            print(f"{folder.name}: {name} does not run: {error!s:.80}", file=sys.stderr)
    seconds = typical_seconds(sessions, feeds[0])
    in_float = min(seconds["source"], seconds.get("simplified", np.inf))
    # A setting that leaves most of the weights in float has not quantized the model.
    most_bytes = (exports["equant"].stat().st_size + (folder / "model.onnx").stat().st_size) / 2
    is_quantized = {name: name != "ort-dynamic" or exports[name].stat().st_size < most_bytes for name in snrs}
    row = {name: (seconds[name] / in_float, snr) for name, snr in snrs.items() if is_quantized[name] and snr < 150}
    return row, done.returncode


def main(equant, *rest):
    ort.set_default_logger_severity(4)
    cut = rest.index("--") if "--" in rest else len(rest)
    print("| Model | Equant | Size | Fastest peer | Most accurate peer |\n|---|---|---|---|---|")
    times, leads, beaten = [], [], []
    for folder in map(Path, rest[:cut]):
        if equant == "-":
            peer_exports(folder)
            continue
        peers, status = measure(equant, folder, rest[cut + 1 :])
        ours = peers.pop("equant")
        best = [min(peers.values()), max(peers.values(), key=lambda cell: cell[1])] if peers else []
        cells = [f"{ratio:.2f} ({snr:.1f})" for ratio, snr in [ours, *best]] + ["", ""]
        size = (folder / "equant.onnx").stat().st_size / (folder / "model.onnx").stat().st_size
        line = folder.name, cells[0] + "*" * (status != 0), f"{size:.2f}", *cells[1:3]
        print("|", " | ".join(line), "|", flush=True)
        (folder / "peers.txt").write_text(str(peers))
        times.append(ours[0])
        leads += [ours[1] - cell[1] for cell in best[1:]]
        beaten += [
            f"{folder.name} by {name}" for name, cell in peers.items() if cell[0] < ours[0] and cell[1] > ours[1]
        ]
    if leads:
        print(f"\nMean time {statistics.geometric_mean(times):.2f}; median lead {statistics.median(leads):.1f} dB")
        print("Beaten in both time and accuracy:", ", ".join(beaten) or "none")


if __name__ == "__main__":
    main(*sys.argv[1:])
