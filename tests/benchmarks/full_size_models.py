"""Downloads the full-size models by name, exports them to ONNX, and writes their samples.

    full_size_models.py WORK IMAGES TEXT [MODEL ...]

IMAGES is a folder of ImageNet photos with a labels.csv of file,label. TEXT is a folder of English .txt or .md files, or
one such file. Each model gets WORK/NAME/{model.onnx,calibration,evaluation}, and a classifier also evaluation.csv.
Needs numpy, pillow, torch, timm, transformers and onnx.
"""

import csv
import random
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image

MODELS = {
    "resnet18": "timm/resnet18.a1_in1k",
    "resnet50": "timm/resnet50.a1_in1k",
    "mobilenetv2": "timm/mobilenetv2_100.ra_in1k",
    "vit-base": "google/vit-base-patch16-224",
    "minilm": "Xenova/all-MiniLM-L6-v2",
}
CALIBRATION_SAMPLES = 128
MOST_SAMPLES = 1000
SIDE = 224


def export_classifier(repository, file):
    """Returns the mean and deviation that the model wants, for pixels in 0..1."""
    import timm
    import torch
    import transformers

    if repository.startswith("timm/"):
        model = timm.create_model(f"hf_hub:{repository}", pretrained=True)
        mean, deviation = model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
    else:
        model = transformers.AutoModelForImageClassification.from_pretrained(repository, attn_implementation="eager")
        mean = deviation = (0.5, 0.5, 0.5)
    example = torch.zeros(1, 3, SIDE, SIDE)
    names = {"input_names": ["image"], "output_names": ["logits"]}
    torch.onnx.export(model.eval(), (example,), str(file), opset_version=17, dynamo=False, **names)
    return np.array(mean), np.array(deviation)


def pixels_of(file, mean, deviation):
    image = Image.open(file).convert("RGB")
    scale = 256 / min(image.size)
    image = image.resize([round(side * scale) for side in image.size], Image.BICUBIC)
    left, top = ((side - SIDE) // 2 for side in image.size)
    pixels = np.asarray(image.crop((left, top, left + SIDE, top + SIDE))) / 255
    return np.ascontiguousarray(((pixels - mean) / deviation).transpose(2, 0, 1)[None], dtype=np.float32)


def sentences_in(text):
    files = [text] if text.is_file() else sorted([*text.rglob("*.txt"), *text.rglob("*.md")])
    words = " ".join(" ".join(file.read_text(errors="replace") for file in files).split())
    prose = re.compile(r"[A-Z][A-Za-z0-9 ,;:'()-]{30,400}[.?!]")
    return sorted({sentence for sentence in re.split(r"(?<=[.?!]) ", words) if prose.fullmatch(sentence)})


def write_samples(folder, items, feed_of):
    """Shuffles the items, and returns those for evaluation by their file names."""
    random.Random(0).shuffle(items)
    evaluated = {}
    for index, item in enumerate(items[:MOST_SAMPLES]):
        part = folder / ("calibration" if index < CALIBRATION_SAMPLES else "evaluation")
        part.mkdir(exist_ok=True)
        np.savez(part / f"{index:05}.npz", **feed_of(item))
        if index >= CALIBRATION_SAMPLES:
            evaluated[f"{index:05}.npz"] = item
    return evaluated


def prepare_classifier(repository, folder, images):
    mean, deviation = export_classifier(repository, folder / "model.onnx")
    rows = list(csv.DictReader((images / "labels.csv").read_text().splitlines()))
    evaluated = write_samples(folder, rows, lambda row: {"image": pixels_of(images / row["file"], mean, deviation)})
    labels = "".join(f"{name},{row['label']}\n" for name, row in evaluated.items())
    (folder / "evaluation.csv").write_text("file,label\n" + labels)


def prepare_embedder(repository, folder, text):
    from tokenizers import Tokenizer

    shutil.copyfile(hf_hub_download(repository, "onnx/model.onnx"), folder / "model.onnx")
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.no_padding()

    def feed_of(sentence):
        tokens = tokenizer.encode(sentence)
        lists = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        return {name: np.array([values], dtype=np.int64) for name, values in lists.items()}

    write_samples(folder, sentences_in(text), feed_of)


def main(work, images, text, *names):
    for name in names or MODELS:
        folder = Path(work, name)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            if name == "minilm":
                prepare_embedder(MODELS[name], folder, Path(text))
            else:
                prepare_classifier(MODELS[name], folder, Path(images))
            print(f"{name}: ready")
        except OSError as error:
            shutil.rmtree(folder)
            print(f"{name}: could not be had: {str(error).splitlines()[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
