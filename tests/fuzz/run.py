"""Runs each fuzzer of a build folder. Its corpus stays there, and so does any input that crashes it.

Usage: run.py FOLDER [SECONDS [READER...]]

With 0 seconds, each only reads its corpus.
"""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def npy(kind: str, shape: str, data: bytes, fortran: bool = False) -> bytes:
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def safetensors(header: bytes, length: int) -> bytes:
    return struct.pack("<Q", len(header)) + header + bytes(length)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    """A protobuf message, from pairs of field number and value."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def models() -> list[bytes]:
    value = message((1, b"x"), (2, message((1, message((1, 1), (2, message((1, message((1, 2))))))))))
    outside = message((1, b"location"), (2, b"weights"))
    stored = [
        [(2, 1), (9, bytes(8))],
        [(2, 3), (5, 1), (5, 2)],
        [(2, 8), (6, b"a"), (6, b"b")],
        [(13, outside), (14, 1)],
    ]
    body = message((1, b"then"), (20, 5), (6, message((1, message((1, b"x"), (2, b"z"), (4, b"Relu"))))))
    node = message((1, b"x"), (1, b"w"), (2, b"y"), (4, b"If"), (5, body))
    graphs = [message((1, node), (5, message((1, 2), (8, b"w"), *data)), (11, value), (12, value)) for data in stored]
    return [message((1, 8), (7, graph), (8, message((2, 17)))) for graph in graphs]


def tokenizers() -> list[bytes]:
    words = {"[UNK]": 0, "a": 1, "b": 2, "ab": 3, "##b": 4, "[CLS]": 5}
    first, second = ({"Sequence": {"id": name, "type_id": kind}} for kind, name in enumerate("AB"))
    special = {"SpecialToken": {"id": "[CLS]", "type_id": 0}}
    template = {"single": [special, first], "pair": [first, second], "special_tokens": {"[CLS]": {"ids": [5]}}}
    replace = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
    character_map = {"type": "Precompiled", "precompiled_charsmap": "CAAAAAAEAABhAQAAYgA="}
    split = {"type": "Split", "pattern": {"Regex": "\\p{L}+"}, "behavior": "Isolated", "invert": False}
    files = [
        {
            "added_tokens": [{"id": 5, "content": "[CLS]", "special": True, "lstrip": True, "normalized": False}],
            "normalizer": {"type": "BertNormalizer", "lowercase": True},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "TemplateProcessing", **template},
            "truncation": {"max_length": 8, "strategy": "LongestFirst", "direction": "Right"},
            "padding": {"strategy": {"Fixed": 9}, "pad_id": 0, "pad_to_multiple_of": 2},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": words},
        },
        {
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, {"type": "ByteLevel"}]},
            "post_processor": {"type": "RobertaProcessing", "cls": ["a", 1], "sep": ["b", 2]},
            "model": {"type": "BPE", "vocab": words, "merges": ["a b"], "byte_fallback": True, "unk_token": "[UNK]"},
        },
        {
            "normalizer": {"type": "Sequence", "normalizers": [character_map, {"type": "NFKC"}, replace]},
            "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
            "model": {"type": "Unigram", "unk_id": 0, "vocab": [[word, -1.5] for word in words]},
        },
    ]
    return [json.dumps(file).encode() for file in files]


def coco() -> bytes:
    images = [{"id": number, "file_name": name, "width": 8} for number, name in enumerate(["a.jpg", "b.jpg"])]
    boxes = [{"image_id": 1, "category_id": 3, "bbox": [1, 2, 3.5, 4], "iscrowd": 1, "keypoints": [1, 2, 2]}]
    boxes += [boxes[0] | {"segmentation": outline} for outline in ([[1, 1, 9, 2, 4, 8]], {"counts": "52T1"})]
    return json.dumps({"images": images, "annotations": boxes, "categories": [{"id": 3, "name": "c"}]}).encode()


SEEDS = {
    "json": [
        (ROOT / "tests/data/version-1.target.json").read_bytes(),
        '{"newestOpset": 1, /* a */ "formats": ["é\\"",], // b\n}'.encode("utf-16"),
    ],
    "labels": [
        b'Title\r\nfile;label;size\r\na.jpg;1,0;4\r\n"x\\b c.png";2;5\r\n7;0;6\r\n',
        "a.jpg\tdog\nb c.png\tcat\n7.jpg\t猫\n".encode("utf-16"),
        b"label\n1\n0\n2\n",
    ],
    "model": models(),
    "npy": [
        npy("<f4", "1, 2, 1, 3", bytes(24)),
        npy(">f2", "1, 3, 2", bytes(12), fortran=True),
        npy("<U2", "2,", bytes(16)),
        npy("|b1", "2, 1, 1", bytes(2)),
    ],
    "safetensors": [safetensors(b'{"a":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]},"__metadata__":{}}', 12)],
    "sentence_piece": [b"\x0a\x08\x0a\x01a\x15\x00\x00\x80\xbf\x12\x02\x18\x01\x1a\x02\x12\x00"],
    "texts": [
        b"\x00one\r\n\ntwo",
        b'\x01text;label\n"a;b";1\nc;0\n',
        b'\x02{"premise": "a", "label": 1}\n"b"\n',
        b"\x00-DOCSTART- O\n\nAnn NNP B-PER\nran VBD O\n\n# id = 2\nOslo NNP B-LOC\n",
        b"\x01query,positive,negative\na,b,c\n",
        b"\x82en\tde\none\teins\n",
        b'\x02{"tokens": ["a"], "ner_tags": [0]}\n{"query": "a", "pos": ["b"]}\n{"messages": [{"content": "a"}]}',
        b'\x02{"data": [{"paragraphs": [{"context": "a", "qas": [{"question": "b", "answers": [{"text": "a"}]}]}]}]}',
    ],
    "tokenizer": tokenizers(),
    "truths": [
        b"\x00" + coco(),
        b"\x01a.jpg\tone two\nb\tthree\n",
        b"\x020 0.5 0.5 0.2 0.1\n3 0.1 0.1 0.2 0.1 0.3 0.4\n",
        b"\x03<annotation><size><width>9</width></size><object><name>c</name><difficult>1</difficult><bndbox>"
        b"<xmin>1</xmin><ymin>2</ymin><xmax>3</xmax><ymax>4</ymax></bndbox></object></annotation>",
    ],
}


def fuzz(folder: Path, reader: str, seconds: str) -> bool:
    corpus = folder / "corpus" / reader
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[reader]):
        (corpus / f"seed-{number}").write_bytes(seed)
    limit = "-runs=0" if seconds == "0" else f"-max_total_time={seconds}"
    flags = [limit, "-timeout=5", "-max_len=4096", f"-artifact_prefix={folder}/{reader}-"]
    # Protobuf's library is not instrumented, so it does not keep the marks on its containers up to date.
    environment = {"ASAN_OPTIONS": "detect_container_overflow=0", **os.environ}
    command = [folder / f"fuzz_{reader}", *flags, corpus]
    done = subprocess.run(command, cwd=corpus, env=environment, stderr=subprocess.PIPE, check=False)
    log = done.stderr.decode(errors="replace").splitlines()
    shown = log[-60:] if done.returncode else [line for line in log if "DONE" in line]
    print(f"{reader}:", *shown, sep="\n  ", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    duration = sys.argv[2] if len(sys.argv) > 2 else "30"
    passed = [fuzz(Path(sys.argv[1]).resolve(), reader, duration) for reader in sys.argv[3:] or SEEDS]
    sys.exit(0 if all(passed) else 1)
