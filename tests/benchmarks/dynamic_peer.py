"""Compares Equant with ONNX Runtime's quantize_dynamic on text and speech models, from their own files.

dynamic_peer.py EQUANT WORK FOLDER CALIBRATION EVALUATION [FLAGS FOR equant quantize]

FOLDER is a model as Optimum exports it. The data are files of texts, or folders of recordings for Whisper. With "-" for
CALIBRATION, Equant gets no data. Everything is timed on one core, in turn, and judged with ONNX Runtime's Python
package. Needs numpy, onnx, onnxruntime and tokenizers 0.22.
"""

import json
import logging
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.shape_inference import quant_pre_process
from tokenizers import Tokenizer

TIMED_TOKENS, MOST_TOKENS = 64, 128


def session(file):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(str(file), options)


def peer_export(source, output):
    has_vnni = "vnni" in Path("/proc/cpuinfo").read_text()
    start = time.perf_counter()
    quant_pre_process(str(source), str(output), skip_symbolic_shape=True)
    operators = ["MatMul", "Gather", "LSTM", "Attention"]
    quantize_dynamic(
        output, output, operators, per_channel=True, reduce_range=not has_vnni, weight_type=QuantType.QInt8
    )
    return time.perf_counter() - start


def feed_of(model, ids, past=0):
    row = np.array([ids])
    made = {"input_ids": row, "attention_mask": np.ones((1, past + len(ids)), np.int64), "token_type_ids": 0 * row}
    made |= {"position_ids": past + np.arange(len(ids))[None]}
    feed = {}
    for port in model.get_inputs():
        length = 1500 if "encoder" in port.name else past
        shape = [size if isinstance(size, int) else length if axis else 1 for axis, size in enumerate(port.shape)]
        feed[port.name] = made[port.name] if port.name in made else np.random.default_rng(0).random(shape, np.float32)
    return feed


def times_of(models, feed):
    spent = {who: [] for who in models}
    deadline = time.perf_counter() + 4
    while len(spent["float"]) < 8 or time.perf_counter() < deadline:
        for who, model in models.items():
            model.run(None, feed)
            start = time.perf_counter()
            model.run(None, feed)
            spent[who].append(time.perf_counter() - start)
    return {who: np.quantile(times, 0.25) for who, times in spent.items()}


def accuracy_of(models, texts):
    """The SNR; for a classifier also the agreement, and for a language model the perplexity."""
    sums = {who: np.zeros(5) for who in models}
    for ids in texts:
        results = {who: model.run(None, feed_of(model, ids))[0].astype(np.float64) for who, model in models.items()}
        exact = results["float"]
        for who, got in results.items():
            loss = 0
            if got.shape[-1] > 10_000:
                shifted = got[0, :-1] - got[0, :-1].max(1, keepdims=True)
                loss = (np.log(np.exp(shifted).sum(1)) - shifted[np.arange(len(ids) - 1), ids[1:]]).sum()
            sums[who] += [
                (exact**2).sum(),
                ((exact - got) ** 2).sum(),
                exact.argmax() == got.argmax(),
                loss,
                len(ids) - 1,
            ]
    figures = {}
    for who, (signal, noise, same, loss, tokens) in sums.items():
        figures[who] = f"{10 * np.log10(signal / noise):.1f} dB" if noise else "exact"
        figures[who] += f", same class {100 * same / len(texts):.1f}%" if exact.ndim == 2 else ""
        figures[who] += f", perplexity {np.exp(loss / tokens):.2f}" if loss else ""
    return figures


def word_errors(equant, folder, other, data):
    command = [equant, "compare", folder, other, "--data", data, "--json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["task"]["quantized"]


def compare(files, texts):
    models = {who: session(file) for who, file in files.items()}
    names = [port.name for port in models["float"].get_inputs()]
    ids = [token for text in texts for token in text][:TIMED_TOKENS] if texts else [50258]
    cases = {"time": feed_of(models["float"], ids, 0 if texts else 8)}
    if texts and any("past" in name for name in names):
        cases["token"] = feed_of(models["float"], ids[:1], TIMED_TOKENS)
    times = {case: times_of(models, feed) for case, feed in cases.items()}
    figures = accuracy_of(models, texts) if texts else dict.fromkeys(models, "")
    for who, file in files.items():
        ratios = "  ".join(f"{case} {spent[who] / spent['float']:.3f}" for case, spent in times.items())
        print(f"  {who:7} {file.stat().st_size / 1e6:6.1f} MB  {ratios}  {figures[who]}", flush=True)


def main():
    equant, work, folder, calibration, evaluation, *flags = sys.argv[1:]
    logging.disable(logging.CRITICAL)
    folder = Path(folder)
    ours, peer = (Path(work) / f"{folder.name}-{who}" for who in ("equant", "peer"))
    start = time.perf_counter()
    data = [] if calibration == "-" else ["--data", calibration]
    with open(f"{ours}.log", "w") as log:
        subprocess.run([equant, "quantize", folder, *data, "-o", ours, *flags], check=True, stdout=log, stderr=log)
    print(f"{folder.name}: Equant takes {time.perf_counter() - start:.1f} s")

    texts = []
    if Path(evaluation).is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        texts = [tokenizer.encode(line).ids for line in Path(evaluation).read_text().splitlines()]
    shutil.copytree(folder, peer, ignore=shutil.ignore_patterns("*.onnx"), dirs_exist_ok=True)
    for name in ("model.onnx", "encoder_model.onnx", "decoder_model.onnx", "decoder_with_past_model.onnx"):
        if (folder / name).exists():
            print(f" {name}: the peer takes {peer_export(folder / name, peer / name):.1f} s")
            if name != "decoder_model.onnx":
                compare({"float": folder / name, "peer": peer / name, "equant": ours / name}, texts)
    for who, other in [] if texts else [("peer", peer), ("equant", ours)]:
        print(f"  {who:7} WER against float {word_errors(equant, folder, other, evaluation):.2f}")


if __name__ == "__main__":
    main()
