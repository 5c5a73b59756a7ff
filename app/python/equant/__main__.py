"""The equant command, as the wheel carries it."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "equant"
    if os.name == "nt":
        # Windows cannot replace a process. Ctrl+C reaches both, and is the command's to handle.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([program.with_suffix(".exe"), *sys.argv[1:]]))
    os.execv(program, ["equant", *sys.argv[1:]])


if __name__ == "__main__":
    main()
