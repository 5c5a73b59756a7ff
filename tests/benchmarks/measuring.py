"""Wall time and peak memory of a command, and when each line of its progress appeared."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass

OUT_OF_MEMORY = ("MemoryError", "bad_alloc", "Failed to allocate", "Could not allocate")


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    output: str
    progress: list
    finished: bool

    def seconds_from(self, activity):
        return self.seconds - next(moment for moment, line in self.progress if activity in line)


def run(*command, memory_limit=None):
    """A command that runs into memory_limit is left unfinished, and its figures are lower bounds."""
    limited = ["prlimit", f"--data={memory_limit}"] if memory_limit else []
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would start with this process's memory as its peak, so GNU time starts the command.
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *limited, *map(os.fspath, command)]
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=subprocess.PIPE, text=True) as child:
            progress = [(time.perf_counter() - start, line) for line in child.stderr]
        seconds = time.perf_counter() - start
        out_of_memory = any(word in line for _, line in progress for word in OUT_OF_MEMORY)
        if child.returncode not in (0, 3) and not (memory_limit and out_of_memory):
            raise RuntimeError(f"{command} failed: {progress[-3:]}")
        output.seek(0)
        return Run(seconds, 1024 * int(peak.read().split()[-1]), output.read(), progress, child.returncode == 0)


def quickest(times, *command):
    return min((run(*command) for _ in range(times)), key=lambda done: done.seconds)
