"""Adds evaluation samples for the two zoo models whose own are too few for a steady SNR.

    more_samples.py DATA FILES

DATA holds NAME/evaluation, as for zoo_accuracy.py. FILES is a folder of files of many kinds, such as /usr/share. It
writes DATA/ppocr-cls-more and DATA/magika-more, with the same calibration samples. Needs numpy.
"""

import random
import shutil
import sys
from pathlib import Path

import numpy as np
from peers import feeds_in

COUNT = 680
MAGIKA_PADDING = 256


def parts_of_lines(feeds, chance):
    """Stretches of each evaluation line, half of them turned."""
    for index in range(COUNT):
        line = feeds[index % len(feeds)]["x"]
        width = int(np.flatnonzero(line.any((0, 1, 2)))[-1]) + 1
        kept = chance.randint(width * 2 // 3, width)
        left = chance.randint(0, width - kept)
        part = line[..., left : left + kept]
        canvas = np.zeros_like(line)
        canvas[..., :kept] = part[..., ::-1, ::-1] if chance.random() < 0.5 else part
        yield {"x": canvas}


def ends_of_files(folder, chance):
    """The first and last 1,024 bytes, of at most eight files with each ending."""
    files = sorted(file for file in folder.rglob("*") if file.is_file() and 64 < file.stat().st_size < 1e6)
    chance.shuffle(files)
    by_ending = {}
    for file in files:
        by_ending.setdefault(file.suffix, []).append(file)
    for file in [file for group in by_ending.values() for file in group[:8]][:COUNT]:
        content = file.read_bytes().strip()
        padding = [MAGIKA_PADDING] * max(1024 - len(content), 0)
        yield {"bytes": np.array([[*content[:1024], *padding, *padding, *content[-1024:]]], np.int32)}


def main(data, files):
    chance = random.Random(0)
    more = {
        "ppocr-cls": parts_of_lines(feeds_in(Path(data, "ppocr-cls/evaluation")), chance),
        "magika": ends_of_files(Path(files), chance),
    }
    for name, feeds in more.items():
        folder = Path(data, f"{name}-more")
        shutil.copytree(Path(data, name), folder, ignore=shutil.ignore_patterns("*.csv", "peers.json"))
        for index, feed in enumerate(feeds):
            np.savez(folder / f"evaluation/more-{index:05}.npz", **feed)


if __name__ == "__main__":
    main(*sys.argv[1:])
