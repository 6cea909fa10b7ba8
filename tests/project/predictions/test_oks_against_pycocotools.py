"""OKS mAP of imported COCO files, against pycocotools on the same files."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from gcm_studio import Project
from gcm_studio.metrics.predictions.oks import COCO_SIGMAS

PARTS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
NAMES = ["nose", *(f"{side}_{part}" for part in PARTS for side in ("left", "right"))]


def simulated(seed, classes, with_boxes):
    """Crowds, unlabelled people, all sizes, equal scores, and an image past the limit of 20."""
    rng = np.random.default_rng(seed)
    ids = rng.permutation(8) + 1
    people, results = [], []

    def predict(image, label, points, size):
        placed = points + rng.normal(size=points.shape) * size * rng.choice([0.01, 0.04, 0.1])
        row = {"image_id": image, "category_id": label, "score": round(rng.uniform(0.1, 1), 1)}
        row["keypoints"] = np.column_stack([placed, np.ones(17)]).ravel().tolist()
        box = {"bbox": [*placed.min(axis=0), size, size]} if with_boxes else {}
        results.append(row | box)

    for number, image in enumerate(ids.tolist()):
        for _ in range(4 if number else 0):
            size, label = float(rng.choice([25, 60, 150])), int(rng.integers(classes)) + 1
            corner = rng.uniform(300, 500, 2)
            points = corner + rng.uniform(0, size, (17, 2))
            seen = (rng.random(17) < 0.8) * (rng.random() < 0.8)
            keypoints = np.column_stack([points, np.full(17, 2)]) * seen[:, None]
            people.append(
                {
                    "id": len(people) + 1,
                    "image_id": image,
                    "category_id": label,
                    "bbox": [*corner, size, size],
                    "area": 0.7 * size**2,
                    "iscrowd": int(rng.random() < 0.15),
                    "num_keypoints": int(seen.sum()),
                    "keypoints": keypoints.ravel().tolist(),
                }
            )
            for _ in range({1: 0, 2: 12}.get(number, rng.integers(3))):
                predict(image, label, points, size)
        if number != 1:  # nothing at all is found on that image
            predict(image, 1, rng.uniform(600, 700, (17, 2)), 100)
    truth = {
        "images": [
            {"id": id, "file_name": f"{chr(110 - id)}.jpg", "width": 900, "height": 900}
            for id in ids.tolist()
        ],
        "annotations": people,
        "categories": [
            {"id": n + 1, "name": f"kind {n}", "keypoints": NAMES} for n in range(classes)
        ],
    }
    return truth, results


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("seed", "classes", "with_boxes", "sigma"),
    [(1, 2, False, None), pytest.param(2, 1, True, 0.04, marks=pytest.mark.slow)],
)
def test_all_ten_figures_equal_those_of_pycocotools(tmp_path, seed, classes, with_boxes, sigma):
    files = tmp_path / "truth.json", tmp_path / "results.json"
    for path, content in zip(files, simulated(seed, classes, with_boxes), strict=True):
        path.write_text(json.dumps(content))
    truth = COCO(str(files[0]))
    truth.dataset["info"] = {}
    reference = COCOeval(truth, truth.loadRes(str(files[1])), "keypoints")
    assert [COCO_SIGMAS[name] for name in NAMES] == pytest.approx(reference.params.kpt_oks_sigmas)
    if sigma:
        reference.params.kpt_oks_sigmas = np.full(17, sigma)
    reference.evaluate()
    reference.accumulate()
    reference.summarize()

    project = Project(tmp_path / "project")
    project.import_files(files[0])
    project.import_files(files[1], run="model")
    found = project.landmark_error(sigmas=sigma)

    assert 0 < found["oks_map"] < 1
    assert list(found["oks"].values()) == pytest.approx(reference.stats.tolist(), abs=1e-9)
    assert found["sigmas"]["source"] == ("given" if sigma else "coco")
