"""Runs clang-tidy on every source file, or on those below the folders given. Build first.

Most of clang-tidy's time goes into library headers, so the files of one folder are checked as one bundle. A bundle
that passed is not checked again until it, a header that it includes, or the configuration changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "equant" / "tidy"
TIDY = "clang-tidy-19"
# libstdc++ 12's stable_sort calls a function that it deprecates. The compiler still reports our own uses.
QUIET_LIBRARY = "-Wno-deprecated-declarations"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
ENTRY_POINT = re.compile(r"^(int main|EQUANT_FUZZER)\(", re.MULTILINE)


def clang_flags(command: str) -> tuple[str, ...]:
    """The flags that decide what the code means, without the compiler, its files and its precompiled header."""
    flags: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-I", "-D", "-std=", "-m", "-fPIC", "-fopenmp-simd")):
            flags.append(word)
    return tuple(flags)


def with_headers(sources: list[Path]) -> list[Path]:
    found, pending = set(), list(sources)
    while pending:
        file = pending.pop()
        if file.is_file() and file not in found:
            found.add(file)
            pending += [ROOT / name for name in INCLUDE.findall(file.read_text())]
            if "<equant/equant.h>" in file.read_text():
                pending.append(ROOT / "core" / "api" / "equant" / "equant.h")
    return sorted(found)


def check(flags: tuple[str, ...], sources: list[Path]) -> bool:
    digest = hashlib.sha256(subprocess.check_output([TIDY, "--version"]))
    digest.update(" ".join(flags).replace(str(ROOT), "").encode())
    for file in [ROOT / ".clang-tidy", ROOT / "dependencies.txt", *with_headers(sources)]:
        digest.update(file.read_bytes())
    stamp = PASSED / digest.hexdigest()
    if stamp.exists():
        return True
    bundle = BUILD / "tidy" / f"{stamp.name[:16]}.cpp"
    bundle.write_text("".join(f'#include "{source}"\n' for source in sources))
    start = time.monotonic()
    command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(bundle), "--", *flags, QUIET_LIBRARY]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    verdict = "ok" if done.returncode == 0 else f"FAILED\n{done.stdout or done.stderr}"
    print(f"clang-tidy {sources[0].parent.relative_to(ROOT)} ({time.monotonic() - start:.0f} s): {verdict}", flush=True)
    if done.returncode == 0:
        stamp.touch()
    return done.returncode == 0


def main(folders: list[str]) -> int:
    bundles: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(BUILD) and any(source.is_relative_to(ROOT / name) for name in folders or ["."]):
            # Two programs' entry points cannot share a bundle.
            place = source if ENTRY_POINT.search(source.read_text()) else source.parent
            bundles[place, clang_flags(entry["command"])].append(source)
    PASSED.mkdir(parents=True, exist_ok=True)
    (BUILD / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = [pool.submit(check, flags, sorted(sources)) for (_, flags), sources in bundles.items()]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
