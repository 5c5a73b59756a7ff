"""What data loaders, data sets and generators give, as arrays or as texts."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def batches_of(source: Any) -> Iterator[Any]:
    """A `datasets.Dataset` has a shape too, but gives a sample at a time."""
    is_one_batch = isinstance(source, Mapping) or (hasattr(source, "shape") and not hasattr(source, "features"))
    return iter([source] if is_one_batch else source)


def is_text(row: Any) -> bool:
    values = list(row.values()) if isinstance(row, Mapping) else [row]
    are_plain = all(isinstance(value, str | int | float | None) for value in values)
    return are_plain and any(isinstance(value, str) for value in values)


def save_texts(rows: Iterable[Any], file: Path) -> Path:
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row if isinstance(row, str) else dict(row)) + "\n" for row in rows)
    return file


def array_of(value: Any) -> NDArray[Any]:
    if hasattr(value, "getbands"):  # an image of Pillow's
        value = value.convert("RGB")
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    # NumPy's own files have no such type, and float32 holds each of its values.
    if "bfloat16" in str(getattr(value, "dtype", "")):
        value = value.float() if hasattr(value, "float") else np.asarray(value).astype(np.float32)
    try:
        return np.asarray(value)
    except ValueError:  # lists of unequal lengths, such as the outlines beside a photo
        return np.asarray(None)


def arrays_in(batch: Any) -> Iterator[tuple[str, bytes]]:
    """Each array of numbers, as NumPy saves it, with its name if it has one."""
    if isinstance(batch, tuple | list) and not all(isinstance(value, int | float) for value in batch):
        for value in batch:
            yield from arrays_in(value)
        return
    for name, value in batch.items() if isinstance(batch, Mapping) else [("", batch)]:
        array = array_of(value)
        if array.dtype.kind in "biuf":
            saved = io.BytesIO()
            np.save(saved, array)
            yield str(name), saved.getvalue()
