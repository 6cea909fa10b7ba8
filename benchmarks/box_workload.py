"""Simulated labels and detections of the size of COCO's validation set, as COCO files.

python -m benchmarks.box_workload FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np

from gcm_studio.geometry.arrays import Floats

IMAGES, CLASSES, DETECTIONS = 5000, 80, 100  # the last for each image
WIDTH, HEIGHT = 640, 480
CLASS_SHARES = np.r_[0.3, np.full(CLASSES - 1, 0.7 / (CLASSES - 1))]

random = np.random.default_rng(0)


def anywhere(count: int) -> Floats:
    """Rows of x, y, width and height, from 10 to 300 pixels a side."""
    sizes = 10 * 30 ** random.random((count, 1)) * random.uniform(0.7, 1, (count, 2))
    return np.c_[random.random((count, 2)) * ([WIDTH, HEIGHT] - sizes), sizes].round(2)


def one_image(image: int) -> tuple[list[dict[str, object]], list[dict[str, object]]]:
    """1 to 14 true boxes. Each draws five detections, scored by their fit; the rest is clutter."""
    true = anywhere(int(random.integers(1, 15)))
    true_classes = 1 + random.choice(CLASSES, len(true), p=CLASS_SHARES)
    boxes, scores = anywhere(DETECTIONS), random.uniform(0.001, 0.2, DETECTIONS)
    classes = 1 + random.choice(CLASSES, DETECTIONS, p=CLASS_SHARES)
    near = np.repeat(np.arange(len(true)), 5)
    misfit = random.uniform(0.02, 0.6, len(near))
    shifts = random.uniform(-1, 1, (len(near), 4)) * misfit[:, None] * np.tile(true[near, 2:], 2)
    boxes[: len(near)] = (true[near] + shifts).clip(0).round(2)
    scores[: len(near)] = (1 - misfit) ** 4 * random.uniform(0.5, 1, len(near))
    right = np.flatnonzero(random.random(len(near)) < 0.9)
    classes[right] = true_classes[near[right]]
    labels = [
        {"category_id": label, "bbox": box, "area": box[2] * box[3]}
        | {"image_id": image, "iscrowd": int(random.random() < 0.01)}
        for label, box in zip(true_classes.tolist(), true.tolist(), strict=True)
    ]
    rows = zip(classes.tolist(), boxes.tolist(), scores.round(5).tolist(), strict=True)
    detections = [
        {"image_id": image, "category_id": label, "bbox": box, "score": score}
        for label, box, score in rows
    ]
    return labels, detections


def write_workload(folder: Path) -> None:
    """Write truth.json and detections.json."""
    images, labels, detections = [], [], []
    for image in range(1, IMAGES + 1):
        images.append({"id": image, "file_name": f"{image}.jpg", "width": WIDTH, "height": HEIGHT})
        true, found = one_image(image)
        labels += true
        detections += found
    truth = {
        "images": images,
        "categories": [{"id": n, "name": f"class {n}"} for n in range(1, CLASSES + 1)],
        "annotations": [{"id": n, **label} for n, label in enumerate(labels, 1)],
    }
    (folder / "truth.json").write_text(json.dumps(truth), "utf-8")
    (folder / "detections.json").write_text(json.dumps(detections), "utf-8")


if __name__ == "__main__":
    write_workload(Path(sys.argv[1]))
