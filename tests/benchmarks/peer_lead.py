"""Measures how far Equant is ahead of the peers' best setting, on the models that other_models.py has written.

    peer_lead.py EQUANT WORK MODEL... [-- OPTIONS FOR equant quantize]

The peers' figures are kept in WORK/MODEL/peers.json; with "-" for EQUANT, only those are measured. The best setting is
picked on the evaluation samples themselves. Needs what peers.py needs.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from peers import feeds_in
from zoo_accuracy import worst_snr

SETTINGS = ["ort-minmax", "ort-minmax-layers", "ort-percentile-layers", "nncf-mixed"]
TRANSFORMERS = {"dinov2-small", "detr", "wav2vec2"}


def snr_of(command, folder):
    """The command gets the output's path. None if it fails, or its export does not run."""
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "out.onnx")
        if subprocess.run([*command, export], capture_output=True, check=False).returncode != 0:
            return None
        try:
            sessions = [onnxruntime.InferenceSession(str(file)) for file in (folder / "model.onnx", export)]
            return float(worst_snr([s.run(None, feed) for s in sessions] for feed in feeds_in(folder / "evaluation")))
        except (errors.Fail, errors.InvalidArgument, errors.InvalidGraph, errors.RuntimeException):
            return None


def best_peer(folder):
    record = folder / "peers.json"
    figures = json.loads(record.read_text()) if record.exists() else {}
    for setting in SETTINGS + (["nncf-transformer"] if folder.name in TRANSFORMERS else []):
        if setting not in figures:
            peer = [sys.executable, Path(__file__).with_name("peers.py"), setting]
            figures[setting] = snr_of([*peer, folder / "model.onnx", folder / "calibration"], folder)
            record.write_text(json.dumps(figures))
    return max((snr, setting) for setting, snr in figures.items() if snr is not None)


def main(equant, work, *rest):
    onnxruntime.set_default_logger_severity(3)
    cut = rest.index("--") if "--" in rest else len(rest)
    leads = []
    for folder in (Path(work, name) for name in rest[:cut]):
        peer, setting = best_peer(folder)
        line = f"{folder.name:20} {setting:22} {peer:5.1f} dB"
        if equant != "-":
            command = [equant, "quantize", folder / "model.onnx", "--data", folder / "calibration", *rest[cut + 1 :]]
            ours = snr_of([*command, "-o"], folder)
            leads.append(-99 if ours is None else ours - peer)
            line += "  Equant fails" if ours is None else f"  Equant {ours:5.1f} dB  lead {leads[-1]:+.1f}"
        print(line, flush=True)
    if leads:
        print(f"lead: median {statistics.median(leads):+.1f} dB, worst {min(leads):+.1f} dB")


if __name__ == "__main__":
    main(*sys.argv[1:])
