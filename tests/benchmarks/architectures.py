"""Exports twenty architectures with random weights, and runs the plain command on each.

    architectures.py EQUANT WORK [NAME ...]

It prints each export's size over its source's, and its SNR on fresh samples, which for a text model are four times as
long as the calibration samples. Needs what results.py needs, and torch, timm, transformers and onnxscript.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from results import session_of, worst_snr

VOCABULARY = 4000
ENCODER = {"hidden_size": 256, "num_hidden_layers": 4, "num_attention_heads": 4, "intermediate_size": 768}
DECODER = ENCODER | {"num_key_value_heads": 2, "use_cache": False}
TEXT = {
    "bert": ENCODER,
    "albert": ENCODER | {"num_hidden_layers": 6},
    "deberta-v2": ENCODER | {"relative_attention": True, "position_buckets": 64, "pos_att_type": ["p2c", "c2p"]},
    "mpnet": ENCODER,
    "roformer": ENCODER,
    "modernbert": ENCODER | {"pad_token_id": 0},
    "gpt2": {"n_embd": 256, "n_layer": 4, "n_head": 4, "use_cache": False},
    "bloom": {"hidden_size": 256, "n_layer": 4, "n_head": 4, "use_cache": False},
    "llama": DECODER | {"tie_word_embeddings": True},
    "gemma2": DECODER | {"head_dim": 64},
    "mixtral": DECODER | {"num_local_experts": 4, "intermediate_size": 256, "experts_implementation": "batched_mm"},
}
IMAGES = {
    "mobilenetv4_conv_small": 128,
    "efficientnet_b0": 128,
    "ghostnet_100": 128,
    "convnextv2_atto": 128,
    "mobilevit_xs": 128,
    "swin_tiny_patch4_window7_224": 224,
    "levit_128s": 224,
    "xcit_nano_12_p16_224": 224,
    "resmlp_12_224": 224,
}


class FirstOutput(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, x):
        return self.model(x)[0]


def text_model(name):
    config = transformers.AutoConfig.for_model(name, vocab_size=VOCABULARY, **TEXT[name])
    kind = transformers.AutoModelForCausalLM if "use_cache" in TEXT[name] else transformers.AutoModel
    experts = {key: value for key, value in TEXT[name].items() if key == "experts_implementation"}
    return FirstOutput(kind.from_config(config, attn_implementation="eager", **experts))


def image_model(name):
    """Some steps in training mode give its normalizations their statistics."""
    model = timm.create_model(name)
    with torch.no_grad():
        for module in model.modules():
            module.momentum = None
        for parameter in model.parameters():
            if not parameter.any():
                parameter.normal_(0, 0.02)
        for _ in range(2):
            model(torch.randn(8, 3, IMAGES[name], IMAGES[name]))
    return model


def sample(name, random, length):
    if name in TEXT:
        return {"x": random.integers(3, VOCABULARY, (1, length))}
    return {"x": random.standard_normal((1, 3, IMAGES[name], IMAGES[name]), np.float32)}


def export(name, folder, random):
    torch.manual_seed(0)
    model = (text_model if name in TEXT else image_model)(name).eval()
    example = (torch.from_numpy(sample(name, random, 24)["x"]),)
    (folder / "calibration").mkdir(parents=True, exist_ok=True)
    for index in range(24):
        np.savez(folder / "calibration" / f"{index}.npz", **sample(name, random, 16 + index))
    axes = {"dynamic_shapes": ({1: torch.export.Dim.DYNAMIC},)} if name in TEXT else {}
    torch.onnx.export(
        model, example, folder / "model.onnx", input_names=["x"], external_data=False, verbose=False, **axes
    )


def main(equant, work, *names):
    for name in names or [*TEXT, *IMAGES]:
        folder, random = Path(work, name), np.random.default_rng(0)
        source, result = folder / "model.onnx", folder / "equant.onnx"
        if not source.exists():
            export(name, folder, random)
        result.unlink(missing_ok=True)
        command = [equant, "quantize", source, "--data", folder / "calibration", "-o", result]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        (folder / "equant.txt").write_text(done.stdout + done.stderr)
        if not result.exists():
            print(f"| {name} | fails: {done.stderr.splitlines()[-1]} |", flush=True)
            continue
        feeds = [sample(name, np.random.default_rng(seed), 160) for seed in range(1, 5)]
        exact = session_of(source)
        snr = worst_snr([exact.run(None, feed) for feed in feeds], session_of(result), feeds)
        share = result.stat().st_size / source.stat().st_size
        print(f"| {name} | {share:.2f} | {snr:.1f} dB | {done.stdout.splitlines()[0]} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
