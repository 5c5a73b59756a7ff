"""Compiles every source file alone, or those below the folders given. Build first.

The build compiles a folder as one unit, which hides a missing include. To be quick, files that include the same slow
library headers share them precompiled. No file gets a header that it does not include.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import CORES, Flags, sources_below, stamp_of, text_of, with_headers

COMPILER = ("clang++-19", "-w")
SLOW_HEADERS = ("filesystem", "functional", "chrono", "fmt/format.h", "nlohmann/json.hpp", "QWidget", "QTest")


def check(flags: Flags, headers: str, stamps: dict[Path, Path]) -> bool:
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        if len(stamps) > 1:
            shared = Path(folder) / "shared.h"
            shared.write_text(headers)
            precompile = ["-fpch-instantiate-templates", "-xc++-header", str(shared), "-o", f"{shared}.pch"]
            subprocess.run([*COMPILER, *flags, *precompile], check=True)
            flags = (*flags, "-include-pch", f"{shared}.pch")
        for source, stamp in stamps.items():
            if subprocess.run([*COMPILER, *flags, "-fsyntax-only", str(source)], check=False).returncode == 0:
                stamp.touch()
            else:
                passed = False
    return passed


def main(folders: list[str]) -> int:
    groups: dict[tuple[Flags, str], dict[Path, Path]] = defaultdict(dict)
    for source, flags in sources_below(folders):
        files = with_headers([source])
        stamp = stamp_of([*COMPILER, *flags], files)
        if not stamp.exists():
            lines = [f"#include <{name}>\n" for name in SLOW_HEADERS]
            headers = "".join(line for line in lines if any(line in text_of(file) for file in files))
            groups[flags, headers][source] = stamp
    largest_first = sorted(groups, key=lambda key: -len(groups[key]))
    with ThreadPoolExecutor(CORES) as pool:
        results = [pool.submit(check, *key, groups[key]) for key in largest_first]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
