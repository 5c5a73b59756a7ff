"""Times Equant's exports on one core, beside the float model and the export of ONNX Runtime's static quantizer.

    export_speed.py EQUANT WORK ZOO DATA [MODEL ...]

ZOO and DATA are as for zoo_accuracy.py. The exports stay in WORK. Each cell is the time over the float model's, and the
worst output's SNR. Needs numpy, onnx, onnxruntime and sympy.
"""

import logging
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import onnx
import onnxruntime as ort
from onnxruntime.quantization.shape_inference import quant_pre_process
from peers import feeds_in, upgraded, with_onnx_runtime
from zoo_accuracy import worst_snr

PEER_SAMPLES = 32
EVALUATION_SAMPLES = 128
TIMING_SECONDS = 1.5
FEWEST_ROUNDS = 12


def on_one_core(model):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    return ort.InferenceSession(str(model), options)


def snr_of(session, feeds, expected):
    return worst_snr(zip(expected, (session.run(None, feed) for feed in feeds), strict=True))


def typical_seconds(sessions, feed):
    """The models take turns, so that a change in the machine's load reaches all of them."""
    times, end = defaultdict(list), time.monotonic() + TIMING_SECONDS
    while time.monotonic() < end or len(times["source"]) < FEWEST_ROUNDS:
        for name, session in sessions.items():
            for _ in range(2):  # Only the second run finds the caches warm.
                start = time.perf_counter()
                session.run(None, feed)
            times[name].append(time.perf_counter() - start)
    return {name: statistics.quantiles(values, n=4)[0] for name, values in times.items()}


def with_constant_weights(model, output):
    """Old files list their weights as inputs too, which keeps the runtime from its fast kernels."""
    loaded = onnx.load(model)
    weights = {tensor.name for tensor in loaded.graph.initializer}
    for value in [value for value in loaded.graph.input if value.name in weights]:
        loaded.graph.input.remove(value)
    loaded.ir_version = max(loaded.ir_version, 7)
    onnx.save(loaded, output)
    return str(output)


def peer_sessions(model, samples, work):
    """The float model as the peer simplifies it, and the peer's export if it can make one that loads."""
    simplified, export = work / "simplified.onnx", work / "peer.onnx"
    constant = with_constant_weights(model, work / "constant.onnx")
    quant_pre_process(upgraded(constant, constant), str(simplified), skip_symbolic_shape=True)
    sessions = {"simplified": on_one_core(simplified)}
    try:
        with_onnx_runtime(simplified, feeds_in(samples)[:PEER_SAMPLES], export, "MinMax")
        sessions["peer"] = on_one_core(export)
    except Exception as error:
        print(f"{work.name}: the peer fails: {error!s:.80}", file=sys.stderr)
    return sessions


def measure(equant, model, data, work):
    feeds = feeds_in(data / "evaluation")[:EVALUATION_SAMPLES]
    sessions = {"source": on_one_core(model)} | peer_sessions(model, data / "calibration", work)
    expected = [sessions["source"].run(None, feed) for feed in feeds]
    snrs, runs = {}, {"default": [], "speed": ["--optimize", "speed"]}
    if "peer" in sessions:
        snrs["peer"] = snr_of(sessions["peer"], feeds, expected)
        runs["goal"] = [*runs["speed"], f"--min-snr={max(snrs['peer'], 0.1):.1f}"]
    for name, flags in runs.items():
        export = work / f"{name}.onnx"
        command = [equant, "quantize", model, "--data", data / "calibration", "-o", export, *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        (work / f"{name}.txt").write_text(done.stdout + done.stderr)
        sessions[name] = on_one_core(export)
        snrs[name] = snr_of(sessions[name], feeds, expected)
    seconds = typical_seconds(sessions, feeds[0])
    in_float = min(seconds["source"], seconds["simplified"])
    return {name: (seconds[name] / in_float, snr) for name, snr in snrs.items()}


def main(equant, work, zoo, data, *names):
    ort.set_default_logger_severity(4)
    logging.disable()
    ratios = defaultdict(list)
    for name in names or sorted(folder.name for folder in Path(data).iterdir()):
        Path(work, name).mkdir(parents=True, exist_ok=True)
        row = measure(equant, Path(zoo, name, "model.onnx"), Path(data, name), Path(work, name))
        print(f"{name:20}", *(f"{who} {ratio:.2f} ({snr:.1f} dB)" for who, (ratio, snr) in row.items()), flush=True)
        for who, (ratio, _) in row.items():
            ratios[who].append(ratio)
    print("geometric mean", *(f"{who} {statistics.geometric_mean(values):.2f}" for who, values in ratios.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
