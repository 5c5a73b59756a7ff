"""Scores the same made-up detections with Equant and with pycocotools, and compares the figures and the times.

scoring_speed.py SCORE_BOXES [PHOTOS]     SCORE_BOXES is the program of that name, which ./run build score_boxes makes
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

CLASSES, OBJECTS, DETECTIONS = 80, 7, 100


def made_up(photos):
    random = np.random.default_rng(0)
    annotations, rows = [], []
    for photo in range(photos):
        boxes = np.hstack([random.uniform(0, 400, (OBJECTS, 2)), random.uniform(10, 200, (OBJECTS, 2))]).round(2)
        kinds = random.integers(0, CLASSES, OBJECTS)
        for box, kind in zip(boxes.tolist(), kinds.tolist(), strict=True):
            entry = {"id": len(annotations) + 1, "image_id": photo, "category_id": kind, "bbox": box}
            annotations.append(entry | {"area": box[2] * box[3], "iscrowd": int(random.random() < 0.05)})
        for source in random.integers(0, OBJECTS, DETECTIONS):
            spread = random.uniform(0.02, 0.5)
            x, y, width, height = boxes[source] + spread * random.uniform(-1, 1, 4) * np.tile(boxes[source, 2:], 2)
            kind = kinds[source] if random.random() < 0.15 else random.integers(CLASSES)
            score = round(random.random() * (1 - spread) * (1 if kind == kinds[source] else 0.5), 3)
            rows.append([photo, x, y, x + width, y + height, score, kind])
    images = [{"id": i, "file_name": f"{i}.jpg", "width": 640, "height": 640} for i in range(photos)]
    categories = [{"id": i, "name": f"class {i}"} for i in range(CLASSES)]
    return {"images": images, "categories": categories, "annotations": annotations}, np.array(rows, np.float32)


def by_pycocotools(labels, rows):
    rows = rows.astype(np.float64)
    rows[:, 3:5] -= rows[:, 1:3]
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(str(labels))
        judge = COCOeval(truth, truth.loadRes(rows), "bbox")
        # Only what Equant computes too: all sizes together, and 100 detections.
        judge.params.areaRng, judge.params.areaRngLbl, judge.params.maxDets = [[0, 1e10]], ["all"], [100]
        start = time.perf_counter()
        judge.evaluate()
        judge.accumulate()
    precision = judge.eval["precision"]
    return 100 * precision[precision > -1].mean(), time.perf_counter() - start


def main():
    photos = int(sys.argv[2]) if len(sys.argv) > 2 else 5000
    labels, rows = made_up(photos)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "labels.json").write_text(json.dumps(labels))
        np.save(folder / "found.npy", rows)
        command = [sys.argv[1], folder / "labels.json", folder / "found.npy", str(photos)]
        figure, seconds = map(float, subprocess.check_output(command, text=True).split())
        expected, their_seconds = by_pycocotools(folder / "labels.json", rows)
    print(f"mAP {figure:.4f} against {expected:.4f}; {seconds:.2f} s against {their_seconds:.1f} s")
    print(f"time ratio {seconds / their_seconds:.3f}")


if __name__ == "__main__":
    main()
