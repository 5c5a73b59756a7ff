"""Measures Equant's time and memory as ratios to a float pass and to ONNX Runtime's quantizer, all in one run.

    speed.py EQUANT FOLDER [FOLDER ...]

Each FOLDER holds model.onnx and calibration, a folder of .npz feeds. Needs numpy, onnx, onnxruntime and GNU time.
"""

import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import onnxruntime as ort
from measuring import run
from peers import feeds_in

PEERS = Path(__file__).with_name("peers.py")
# The percentile calibration keeps every activation of every sample, which can bring a machine down.
PEER_MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 2 // 3


def seconds_of(session, feeds):
    start = time.perf_counter()
    for feed in feeds:
        session.run(None, feed)
    return time.perf_counter() - start


class Floor:
    """One float pass on all cores, with the model loaded and the samples in memory."""

    def __init__(self, model, feeds):
        self.session, self.feeds = ort.InferenceSession(str(model)), feeds
        self.seconds()

    def seconds(self):
        return seconds_of(self.session, self.feeds)

    def against(self, command, seconds_in=lambda done: done.seconds, times=5):
        """A shared machine's speed drifts, so each run is held against the passes just before and after it."""
        passes, runs = [self.seconds()], []
        for _ in range(times):
            runs.append(run(*command))
            passes.append(self.seconds())
        ratios = [seconds_in(done) / statistics.mean(passes[i : i + 2]) for i, done in enumerate(runs)]
        spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if times > 1 else ""
        middle = sorted(runs, key=seconds_in)[times // 2]
        return middle, f"{statistics.median(ratios):.2f}× the floor{spread}"


def ten_times(samples, folder):
    folder.mkdir()
    for copy in range(10):
        for file in samples.glob("*.npz"):
            (folder / f"{copy}-{file.name}").symlink_to(file.resolve())
    return folder


def measure(equant, folder, scratch):
    model, samples = folder / "model.onnx", folder / "calibration"
    feeds = feeds_in(samples)
    floor = Floor(model, feeds)
    yield "Floor", f"{floor.seconds():.2f} s"

    def quantize(data, *flags):
        return equant, "quantize", model, "--data", data, "-o", scratch / "ours.onnx", *flags

    collect = equant, "collect", model, "--data", samples, "-o", scratch / "statistics"
    yield "Statistics", floor.against(collect, lambda done: float(re.search(r"in ([\d.]+) s", done.output)[1]))[1]

    fast, ratio = floor.against(quantize(samples, "--preset", "fast"))
    yield "fast", f"{ratio}, {fast.peak_bytes / 1e9:.2f} GB"
    percentile = sys.executable, PEERS, "ort-percentile-default", model, samples, scratch / "percentile.onnx"
    peer = run(*percentile, memory_limit=PEER_MEMORY)
    bound = "" if peer.finished else " (stopped at the memory limit: lower bounds)"
    yield "ONNX Runtime's percentile calibration", f"{peer.seconds:.1f} s, {peer.peak_bytes / 1e9:.1f} GB{bound}"
    yield (
        "fast against it",
        f"{peer.seconds / fast.seconds:.1f}× faster, 1/{peer.peak_bytes / fast.peak_bytes:.0f} of the memory{bound}",
    )

    report = quantize(samples, "--preset", "fast", "--report", scratch / "report.json")
    yield "Errors of all layers", floor.against(report, lambda done: done.seconds_from("each layer's error"), 3)[1]

    many = run(*quantize(ten_times(samples, scratch / "many"), "--preset", "fast"))
    yield "Ten times the samples", f"{many.peak_bytes / fast.peak_bytes:.2f}× the memory"

    balanced, ratio = floor.against(quantize(samples), times=1)
    yield "balanced", f"{ratio}, {balanced.peak_bytes / 1e9:.2f} GB"


def main(equant, *folders):
    for folder in map(Path, folders):
        with tempfile.TemporaryDirectory() as scratch:
            for work, result in measure(equant, folder, Path(scratch)):
                print(f"{folder.name}: {work}: {result}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
