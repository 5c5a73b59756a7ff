"""Builds a tiny random model of each family and each kind of rotation, and holds Equant's graph against Transformers.

    checkpoint_conformance.py EQUANT

It compares the logits of a prompt that is longer than any window, and of the tokens after it. Needs numpy, onnxruntime,
torch and transformers.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers

PROMPT, STEPS = 40, 4
SIZES = {"vocab_size": 200, "hidden_size": 128, "intermediate_size": 96, "num_hidden_layers": 3, "pad_token_id": 0}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 128, "initializer_range": 0.1}
TRAINED = {"original_max_position_embeddings": 32}
FACTORS = {"short_factor": [1 + i / 8 for i in range(8)], "long_factor": [2.0 + i for i in range(8)]}
LLAMA3 = {"rope_type": "llama3", "factor": 4.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0} | TRAINED
GEMMA = {"head_dim": 48, "query_pre_attn_scalar": 20, "sliding_window": 8}
CASES = {
    "llama, tied": ("llama", {"tie_word_embeddings": True, "rope_theta": 1e5}),
    "llama 3, biases": ("llama", {"rope_scaling": LLAMA3, "attention_bias": True, "mlp_bias": True}),
    "llama, linear": ("llama", {"rope_scaling": {"rope_type": "linear", "factor": 3.0}}),
    "mistral": ("mistral", {"sliding_window": 8, "head_dim": 32}),
    "qwen 2, window": ("qwen2", {"use_sliding_window": True, "sliding_window": 8, "max_window_layers": 1}),
    "qwen 3, yarn": ("qwen3", {"head_dim": 64, "rope_scaling": {"rope_type": "yarn", "factor": 4.0} | TRAINED}),
    "gemma": ("gemma", {"head_dim": 48}),
    "gemma 2": ("gemma2", GEMMA | {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 3.0}),
    "gemma 3": (
        "gemma3_text",
        GEMMA | {"num_hidden_layers": 7, "rope_scaling": {"rope_type": "linear", "factor": 8.0}},
    ),
    "phi-3": ("phi3", {"sliding_window": 8}),
    "phi-3, long": ("phi3", TRAINED | {"partial_rotary_factor": 0.5, "rope_scaling": {"type": "longrope"} | FACTORS}),
}


def logits_of(folder, tokens):
    session = onnxruntime.InferenceSession(str(folder / "model.onnx"))
    past = [port for port in session.get_inputs() if port.name.startswith("past")]
    cache = {port.name: np.zeros((1, port.shape[1], 0, port.shape[3]), np.float32) for port in past}
    rows = []
    for start, end in [(0, PROMPT), *((i, i + 1) for i in range(PROMPT, PROMPT + STEPS))]:
        feed = {"input_ids": tokens[:, start:end], "attention_mask": np.ones((1, end), np.int64)}
        logits, *present = session.run(None, feed | cache)
        cache = dict(zip(cache, present, strict=True))
        rows.append(logits)
    return np.concatenate(rows, 1)


def check(equant, work, family, settings, dtype):
    """The SNR with the config.json that Transformers writes, and with one of only the keys that were given."""
    torch.manual_seed(0)
    given = json.dumps(SIZES | settings | {"model_type": family})
    config = transformers.AutoConfig.for_model(**json.loads(given))
    model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    tokens = torch.randint(1, 200, (1, PROMPT + STEPS))
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.copy_((parameter + 0.2 * torch.randn_like(parameter) * (parameter.ndim == 1)).to(dtype))
        expected = model(tokens).logits.numpy()
    model.to(dtype).save_pretrained(work / "checkpoint", max_shard_size="300KB")
    for name in ("written", "given"):
        subprocess.run([equant, "transform", work / "checkpoint", "-o", work / name], check=True, capture_output=True)
        yield 10 * np.log10(
            np.square(expected).sum() / np.square(expected - logits_of(work / name, tokens.numpy())).sum()
        )
        (work / "checkpoint/config.json").write_text(
            json.dumps({"rms_norm_eps": config.rms_norm_eps} | json.loads(given))
        )


if __name__ == "__main__":
    for index, (case, description) in enumerate(CASES.items()):
        with tempfile.TemporaryDirectory() as scratch:
            kind = (torch.float32, torch.float16, torch.bfloat16)[index % 3]
            print(f"{case:18}", *(f"{snr:4.0f} dB" for snr in check(sys.argv[1], Path(scratch), *description, kind)))
