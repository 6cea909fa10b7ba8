"""Boxes from a few finished images: AP50, time, memory, and actions against drawing by hand.

python -m benchmarks.learnt_boxes [--only SET] [--no-models] [--seeds N] [--images N]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.real_sets import data_folder
from benchmarks.timing import peak_megabytes
from gcm_studio import Project
from gcm_studio.geometry.boxes import as_array, iou
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.learnt_boxes.finding import SEED_COUNT, ImageBoxes, learn_boxes
from gcm_studio.project.models.availability import prepare
from gcm_studio.project.models.catalogue import FEATURES
from gcm_studio.project.models.features import DinoFeatures
from gcm_studio.project.open_project import OpenProject
from gcm_studio.vision.features import FeatureExtractor, GradientFeatures


def actions(study: Study, item: str, found: ImageBoxes, confidence: float, least: float) -> int:
    """One for each box to delete or draw, and one to finish. A box of IoU `least` is kept."""
    true, shown = box_truth(study, item).boxes, found.scores >= confidence
    same = np.equal.outer(np.array([box.label for box in true], str), np.array(found.labels, str))
    right = same & (iou(as_array(box.corners for box in true)[:, None], found.corners) >= least)
    right = right[:, shown]
    kept = int(right[linear_sum_assignment(right, maximize=True)].sum())
    return len(true) + int(shown.sum()) - 2 * kept + 1


def spaced(items: list[str], count: int) -> list[str]:
    steps = np.linspace(0, len(items) - 1, min(count, len(items))).astype(int)
    return [items[step] for step in steps]


def measure(study: Study, features: FeatureExtractor, seed_count: int, images: int) -> None:
    items = sorted(study.items, key=lambda item: study.items[item].name)
    seeds = spaced(items, seed_count)
    others = spaced([item for item in items if item not in seeds], images)
    began = time.perf_counter()
    learnt = learn_boxes(study, seeds, features)
    learning = time.perf_counter() - began
    found = dict(learnt.find_all(study, others))
    pace = (time.perf_counter() - began - learning) / len(others)
    scored = summarise_map(study.with_runs([learnt.run_of("five", found)]), "five", "voc12", 0.5)
    each = ", ".join(f"{name} {ap:.2f}" for name, ap in scored.per_class.items() if ap is not None)
    print(f"  AP50 {scored.map:.3f} ({each}) on {len(others)} images with {learnt.method}")
    print(f"  learning {learning:.1f} s, {pace:.2f} s an image, peak {peak_megabytes():.0f} MB")
    by_hand = sum(len(box_truth(study, item).boxes) + 1 for item in others)
    for least in (0.5, 0.7):
        needed = sum(actions(study, i, found[i], learnt.confidence, least) for i in others)
        saved = 1 - needed / by_hand
        print(f"  at IoU {least}: {needed:,} actions, {by_hand:,} by hand, {saved:.0%} saved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", help="the name of one set")
    parser.add_argument("--no-models", action="store_true")
    parser.add_argument("--seeds", type=int, default=SEED_COUNT)
    parser.add_argument("--images", type=int, default=10_000, help="the most that are searched")
    options = parser.parse_args()
    folders = sorted((data_folder() / "photos" / "boxes").glob(options.only))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("GCM_STUDIO_HOME", scratch)  # an empty cache
        prepared = prepare([FEATURES], wanted=not options.no_models)
        features = DinoFeatures() if prepared.usable else GradientFeatures()
        for folder in folders:
            print(folder.name, prepared.remark)
            project = Project(Path(scratch) / f"{folder.name}.gcm")
            project.import_files(folder / "images")
            project.import_files(folder / "boxes.csv")
            with OpenProject.open(project.folder) as opened:
                measure(opened.study, features, options.seeds, options.images)


if __name__ == "__main__":
    main()
