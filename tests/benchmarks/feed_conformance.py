"""Compares what Equant feeds a model with what Transformers feeds it, for one photo and one recording.

    feed_conformance.py EQUANT PHOTO RECORDING

One model returns its input, and another the original tool's result. `equant compare` gives their likeness.
The recording has one channel at 16 kHz.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import soundfile
import transformers
from PIL import Image

PROCESSORS = [
    "ViT",
    "ConvNext",
    "CLIP",
    "DeiT",
    "Bit",
    "Siglip",
    "MobileNetV2",
    "MobileViT",
    "Segformer",
    "Detr",
    "DPT",
]
EXTRACTORS = ["Whisper", "Wav2Vec2", "SeamlessM4T", "Speech2Text", "AST"]


def save(file, name, shape, body, constants):
    sizes = ",".join(map(str, shape))
    text = f'<ir_version: 8, opset_import: ["": 17]> g (float[{sizes}] {name}) => (float[{sizes}] y) {{ {body} }}'
    model = onnx.parser.parse_model(text)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(value, key) for key, value in constants.items())
    onnx.save(model, file)


def likeness(equant, tool, name, expected, sample):
    with tempfile.TemporaryDirectory() as text:
        folder = Path(text)
        tool.save_pretrained(folder)
        # Open sizes make Equant take them from the settings.
        shape = [1, 3, "h", "w"] if expected.ndim == 4 else [1, "a", *expected.shape[2:]]
        shape = list(expected.shape) if type(tool).__name__.startswith(("Whisper", "AST")) else shape
        save(folder / "model.onnx", name, shape, f"y = Identity({name})", {})
        save(folder / "tool.onnx", name, shape, "y = Identity(fed)", {"fed": expected.astype(np.float32)})
        (folder / "data").mkdir()
        (folder / "data" / sample.name).symlink_to(sample.resolve())
        command = [equant, "compare", "model.onnx", "tool.onnx", "--data", "data", "--json"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            return run.stderr.strip()
        output = json.loads(run.stdout)["accuracy"]["outputs"][0]
        return output.get("unmeasured") or f"{output['snrDb']:.1f} dB"


def main(equant, photo, recording):
    for kind in PROCESSORS:
        tool = getattr(transformers, f"{kind}ImageProcessorPil")()
        fed = tool(Image.open(photo).convert("RGB"), return_tensors="np")["pixel_values"]
        print(f"{kind:14}", likeness(equant, tool, "pixel_values", fed, photo))
    for kind in EXTRACTORS:
        tool = getattr(transformers, f"{kind}FeatureExtractor")()
        name = tool.model_input_names[0]
        fed = tool(soundfile.read(recording, dtype="float32")[0], sampling_rate=16000, return_tensors="np")[name]
        print(f"{kind:14}", likeness(equant, tool, name, np.asarray(fed), recording))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
