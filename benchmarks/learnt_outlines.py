"""Outlines from two seeds on real photographs: accuracy, flags, cost, and the actions saved."""

import argparse
import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from skimage.measure import approximate_polygon

from benchmarks.real_sets import data_folder
from gcm_studio import Project
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.study import Study
from gcm_studio.project.models.availability import prepare
from gcm_studio.project.models.catalogue import FEATURES, MASKS
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.outlines.batch import Outlining, make_outlines
from gcm_studio.project.outlines.proposing import propose_outlines
from gcm_studio.vision.outlines.regions import coverage, mask_iou

WRONG = 0.9  # an IoU below this
TOLERANCE = 0.005  # of the diagonal: how near a clicked polygon keeps to the true outline
REPAIR = 0.02  # of the diagonal: a corner of it that is further from the proposal is redrawn


def overlap(study: Study, item: str, found: Curve | None, truth: Curve) -> float:
    shape = (study.items[item].height or 0, study.items[item].width or 0)
    if found is None:
        return 0.0
    return mask_iou(coverage(found.vertices, shape) > 0.5, coverage(truth.vertices, shape) > 0.5)


def actions(found: Curve | None, truth: Curve) -> int:
    """Simulated: a click a corner, two more for each stretch that is redrawn, and Enter."""
    corners = approximate_polygon(truth.path, TOLERANCE * truth.diagonal)[:-1]
    if found is None:
        return len(corners) + 1
    off = np.hypot(*(found.at(found.project(corners)) - corners).T) > REPAIR * truth.diagonal
    return int(min(off.sum() + 2 * (off & ~np.roll(off, 1)).sum(), len(corners))) + 1


def measure(folder: Path, scratch: Path, methods: list[str], step: int) -> None:
    project = Project(scratch / f"{folder.name}.gcm")
    project.import_files(folder / "images")
    with OpenProject.open(project.folder) as opened:
        study = opened.study
    masks = make_outlines(study, project.folder, Outlining(masks=folder / "masks")).curves
    masks.sort(key=lambda one: Path(study.items[one.item].name).stem)
    truth = {one.item: one.curve for one in masks[1:-1:step]}
    seeded = study.with_records({one.key: one for one in (masks[0], masks[-1])})
    for method in methods:
        began, found = time.perf_counter(), dict[str, Curve | None]()
        if method == "threshold":
            batch = make_outlines(study.subset(list(truth)), project.folder, Outlining())
            found.update({one.item: one.curve for one in batch.curves})
            flagged = set(batch.warnings | batch.failures)
        else:
            made = propose_outlines(seeded, models=method == "models", items=list(truth))
            found.update({one.item: one.curve for one in made.found})
            flagged = {one.item for one in made.found if one.flag}
        pace = (time.perf_counter() - began) / len(truth)
        scores = {item: overlap(study, item, found.get(item), truth[item]) for item in truth}
        wrong = {item for item, score in scores.items() if score < WRONG}
        by_hand = np.mean([actions(None, curve) for curve in truth.values()])
        needed = np.mean([actions(found.get(item), curve) for item, curve in truth.items()])
        print(
            f"{folder.name}, {method}: IoU {np.mean(list(scores.values())):.3f}, worst "
            f"{min(scores.values()):.2f}; flagged {len(flagged & wrong)} of {len(wrong)} wrong and "
            f"{len(flagged - wrong)} of {len(truth) - len(wrong)} right; {needed:.1f} actions an "
            f"image against {by_hand:.0f} by hand; {pace:.1f} s an image, with learning",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ["threshold", "built-in", "models"]
    parser.add_argument("--methods", nargs="+", choices=known, default=known)
    parser.add_argument("--step", type=int, default=1, help="take every so many images")
    parser.add_argument("--memory", action="store_true", help="trace it, which is slower")
    options = parser.parse_args()
    folders = sorted((data_folder() / "photos" / "outlines").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GCM_STUDIO_HOME"] = scratch  # an empty cache
        if "models" in options.methods and not (ready := prepare([FEATURES, MASKS])).usable:
            print(f"Skipped the models. {ready.remark}")
            options.methods.remove("models")
        if options.memory:
            tracemalloc.start()
        for folder in folders:
            measure(folder, Path(scratch), options.methods, options.step)
    if options.memory:
        print(f"Peak of arrays, without the models: {tracemalloc.get_traced_memory()[1] >> 20} MB")


if __name__ == "__main__":
    main()
