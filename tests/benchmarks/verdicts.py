"""Checks that goals which Equant calls met hold on fresh samples, and that a busy machine changes little.

    verdicts.py EQUANT goals FOLDER...
    verdicts.py EQUANT busy FOLDER...

The folders are as for results.py. For goals, each needs several hundred evaluation samples.
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import feeds_in
from results import session_of, typical_seconds, worst_snr

GOALS_MET = 40
BUSY_PROCESSES = 6


def quantize(equant, folder, data, export, *flags):
    report = export.with_suffix(".json")
    export.unlink(missing_ok=True)
    command = [equant, "quantize", folder / "model.onnx", "--data", data, "-o", export, "--report", report, *flags]
    subprocess.run(command, capture_output=True, check=False)
    return json.loads(report.read_text())


def goals(equant, folders, scratch):
    """The smallest model that meets a goal has the least to spare, so its verdict is the hardest."""
    met = failed = 0
    plain = {}
    for seed, (count, folder) in enumerate(itertools.cycle(itertools.product((8, 16, 32, 100), folders))):
        chance, data, export = random.Random(seed), scratch / str(seed), scratch / "goal.onnx"
        data.mkdir()
        for file in chance.sample(sorted((folder / "calibration").iterdir()), count):
            (data / file.name).symlink_to(file.resolve())
        feeds = feeds_in(folder / "evaluation", 1000)
        source = session_of(folder / "model.onnx")
        expected = [source.run(None, feed) for feed in feeds]
        if folder not in plain:
            quantize(equant, folder, folder / "calibration", export, "--activations", "int8")
            plain[folder] = worst_snr(expected, session_of(export), feeds)
        goal = round(plain[folder] + chance.uniform(-12, 3), 1)
        flags = "--min-snr", str(goal), "--optimize", "size", "--seed", str(seed)
        is_met = quantize(equant, folder, data, export, *flags)["goalMet"]
        fresh = worst_snr(expected, session_of(export), feeds)
        met += is_met
        failed += is_met and fresh < goal
        print(f"{folder.name}, {count} samples: goal {goal} dB, met {is_met}, fresh {fresh:.1f} dB", flush=True)
        if met == GOALS_MET:
            return print(f"Of {seed + 1} goals, {met} were called met, and {failed} of those fail on fresh samples")


def busy(equant, folders, scratch):
    for folder in folders:
        quantize(equant, folder, folder / "calibration", scratch / "idle.onnx")
        others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(BUSY_PROCESSES)]
        try:
            report = quantize(equant, folder, folder / "calibration", scratch / "busy.onnx")
        finally:
            for other in others:
                other.kill()
        models = {"source": folder / "model.onnx", "idle": scratch / "idle.onnx", "busy": scratch / "busy.onnx"}
        sessions = {name: session_of(model) for name, model in models.items()}
        seconds = typical_seconds(sessions, feeds_in(folder / "evaluation", 1)[0])
        idle, loaded = (seconds[name] / seconds["source"] for name in ("idle", "busy"))
        latency = report["evaluation"]["latency"]
        printed = latency["quantizedMs"] / latency["floatMs"]
        print(f"{folder.name}: idle {idle:.2f}, busy {loaded:.2f}, printed {printed:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        {"goals": goals, "busy": busy}[sys.argv[2]](sys.argv[1], list(map(Path, sys.argv[3:])), Path(work))
