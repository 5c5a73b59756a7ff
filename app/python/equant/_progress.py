"""The line of progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[float, str], object]
Progress = bool | Listener
LINE_WIDTH = 72


@contextmanager
def listening(progress: Progress) -> Iterator[Listener]:
    """With True, one line is redrawn in a terminal or a notebook, and elsewhere each activity gets a line."""
    if callable(progress):
        yield progress
        return
    redraws = progress and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    shown = ""

    def show(done: float, activity: str) -> None:
        nonlocal shown
        line = f"{done:4.0%} {activity}"
        if redraws and line != shown:
            print(f"\r{line:{LINE_WIDTH}.{LINE_WIDTH}}", end="", file=sys.stderr, flush=True)
        elif progress and not redraws and activity and not shown.endswith(activity):
            print(line, file=sys.stderr)
        shown = line

    try:
        yield show
    finally:
        if redraws:
            print(f"\r{'':{LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)
