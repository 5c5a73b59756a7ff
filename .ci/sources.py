"""The build's source files and their flags, and a memory of the checks that they have passed."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "equant" / "passed"
CORES = len(os.sched_getaffinity(0))
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)

Flags = tuple[str, ...]


def clang_flags(command: str) -> Flags:
    """The flags that decide what the code means, without the compiler, its files and its precompiled header."""
    flags: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-I", "-D", "-std=", "-m", "-fPIC", "-fopenmp-simd")):
            flags.append(word)
    return tuple(flags)


def sources_below(folders: list[str]) -> list[tuple[Path, Flags]]:
    """All of them if no folder is given."""
    found = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(BUILD) and any(source.is_relative_to(ROOT / name) for name in folders or ["."]):
            found.append((source, clang_flags(entry["command"])))
    return found


@cache
def text_of(file: Path) -> str:
    return file.read_text()


def with_headers(sources: list[Path]) -> list[Path]:
    found, pending = set(), list(sources)
    while pending:
        file = pending.pop()
        if file not in found and file.is_file():
            found.add(file)
            pending += [ROOT / name for name in INCLUDE.findall(text_of(file))]
            if "<equant/equant.h>" in text_of(file):
                pending.append(ROOT / "core" / "api" / "equant" / "equant.h")
    return sorted(found)


def stamp_of(words: Iterable[str], files: Iterable[Path]) -> Path:
    """The file that exists once a check with these words has passed on these files."""
    digest = hashlib.sha256(" ".join(words).replace(str(ROOT), "").encode())
    for file in [ROOT / "dependencies.txt", *files]:
        digest.update(text_of(file).encode())
    PASSED.mkdir(parents=True, exist_ok=True)
    return PASSED / digest.hexdigest()
