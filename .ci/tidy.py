"""Runs clang-tidy on every source file, or on those below the folders given. Build first.

Most of clang-tidy's time goes into library headers, so the files of one folder are checked as one bundle. A bundle
that passed is not checked again until it, a header that it includes, or the configuration changes.
"""

import re
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import BUILD, CORES, ROOT, Flags, sources_below, stamp_of, text_of, with_headers

TIDY = "clang-tidy-19"
# libstdc++ 12's stable_sort calls a function that it deprecates. The compiler still reports our own uses.
QUIET_LIBRARY = "-Wno-deprecated-declarations"
ENTRY_POINT = re.compile(r"^(int main|EQUANT_FUZZER)\(", re.MULTILINE)


def check(flags: Flags, sources: list[Path]) -> bool:
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    stamp = stamp_of([version, *flags], [ROOT / ".clang-tidy", *with_headers(sources)])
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
    bundles: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    for source, flags in sources_below(folders):
        # Two programs' entry points cannot share a bundle.
        bundles[source if ENTRY_POINT.search(text_of(source)) else source.parent, flags].append(source)
    (BUILD / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(CORES) as pool:
        results = [pool.submit(check, flags, sorted(sources)) for (_, flags), sources in bundles.items()]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
