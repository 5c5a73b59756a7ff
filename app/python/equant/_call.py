"""Hands one call to the library: its files, its keywords, its arrays and its evaluator's answers."""

import ctypes
import json
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol

from ._batches import arrays_in, batches_of, is_text, save_texts
from ._library import Error, send
from ._progress import Listener, Progress, listening

WAIT_SECONDS = 0.1


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


File = str | os.PathLike[str]
Model = File | ModelProto
Data = File | Iterable[Any]
Option = None | bool | int | float | File | Sequence[Any] | Mapping[str, Any]


@contextmanager
def blaming(culprit: str, code: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise Error(f"{culprit} failed with {type(error).__name__}: {error}", code) from error


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def names_files(data: object) -> bool:
    items = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else [data]
    return len(items) > 0 and all(map(is_path, items))


def plain(value: Any) -> Any:
    return os.fspath(value) if is_path(value) else value.tolist()


class Call:
    """Its scratch folder lasts as long as it does, so that a result can still open its samples in the studio."""

    def __init__(
        self,
        command: str,
        models: list[Model],
        options: dict[str, Option],
        data: dict[str, Data | None],
        evaluator: Callable[[str], float] | str | None = None,
    ) -> None:
        with blaming("Preparing the arguments", "wrong-usage"):
            self.scratch = Path(tempfile.mkdtemp(prefix="equant-"))
            weakref.finalize(self, shutil.rmtree, self.scratch, ignore_errors=True)
            self.files = [self.file_of(model, position) for position, model in enumerate(models)]
        self.command = command
        self.recipe = self.scratch / "recipe.json"
        self.evaluator = evaluator if callable(evaluator) else None
        self.keywords: dict[str, Any] = {**options, **data, **({"evaluator": evaluator} if is_path(evaluator) else {})}
        self.sources: dict[str, Any] = {}
        for keyword, source in data.items():
            if source is not None and not names_files(source):
                self.keywords[keyword] = str(self.place_for(keyword, source))

    def place_for(self, keyword: str, source: Any) -> Path:
        """Texts go into a file at once. Arrays wait until the library can sort them."""
        with blaming("Reading the data", "data-failed"):
            batches = batches_of(source)
            first = list(islice(batches, 1))
            if first and is_text(first[0]):
                return save_texts(chain(first, batches), self.scratch / f"{keyword}.jsonl")
        self.sources[str(self.scratch / keyword)] = chain(first, batches)
        return self.scratch / keyword

    def file_of(self, model: Model, position: int) -> Path:
        if isinstance(model, str | os.PathLike):
            return Path(model).absolute()
        file = self.scratch / f"model-{position + 1}.onnx"
        file.write_bytes(model.SerializeToString())
        return file

    def run(self, progress: Progress) -> dict[str, Any]:
        call = {"command": self.command, "files": self.files, "keywords": self.keywords, "recipeFile": self.recipe}
        with blaming("Reading the options", "wrong-usage"):
            text = json.dumps({**call, "spools": [*self.sources], "evaluates": bool(self.evaluator)}, default=plain)
        job = ctypes.c_void_p()
        try:
            send("equantStart", ctypes.byref(job), text.encode())
            with listening(progress) as show:
                self.feed(job, show)
                send("equantRun", job)
                return self.wait(job, show)
        finally:
            send("equantEnd", job)
            self.sources, self.evaluator = {}, None

    def feed(self, job: ctypes.c_void_p, show: Listener) -> None:
        for folder, source in self.sources.items():
            show(0, "Reading the samples")
            with blaming("Reading the data", "data-failed"):
                for batch in source:
                    for name, saved in [*arrays_in(batch), ("", b"")]:
                        send("equantFeed", job, os.fsencode(folder), name.encode(), saved, len(saved))

    def wait(self, job: ctypes.c_void_p, show: Listener) -> dict[str, Any]:
        while (event := send("equantWait", job, WAIT_SECONDS))["event"] != "done":
            if event["event"] == "progress":
                show(event["done"], event["activity"])
            elif event["event"] == "warning":
                warnings.warn(event["text"], stacklevel=4)
            elif self.evaluator:
                with blaming("The evaluator", "evaluator-failed"):
                    send("equantAnswer", job, float(self.evaluator(event["model"])))
        show(1, "")
        result: dict[str, Any] = event["result"]
        return result
