"""Fully marked studies of photographs, real and synthetic, and the choice of their seeds."""

import csv
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.proposals import with_marks, without_marks
from benchmarks.real_sets import data_folder
from gcm_studio.geometry.arrays import Floats
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.importing import import_into
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.open_project import OpenProject
from scripts.make_samples.wings import LANDMARKS


def real_folders(names: Sequence[str] | None) -> list[Path]:
    """Each folder of `photos/landmarks/` holds images/ and marks.csv."""
    root = data_folder() / "photos" / "landmarks"
    return [root / name for name in names] if names else sorted(root.iterdir())


def scratch() -> Path:
    """The empty folder that each measurement is given, which also holds its cache."""
    return Path(os.environ[HOME_VARIABLE])


def _imported(folder: Path) -> Study:
    import_into(scratch() / "set.gcm", [folder / "images", folder / "marks.csv"])
    with OpenProject.open(scratch() / "set.gcm") as project:
        return project.study


def real_study(folder: Path, most: int | None = None) -> Study:
    """The first `most` images, with the consensus of their marks under one annotator's name."""
    study = _imported(folder)
    annotator, truth = study.annotators[0], true_points(study)
    marks = [
        LandmarkMark(item, annotator, landmark, *(() if np.isnan(x) else (x, y)))
        for item in study.items
        for landmark, (x, y) in zip(study.landmarks, truth[item].tolist(), strict=True)
    ]
    return with_marks(without_marks(study), marks).subset(list(study.items)[:most])


def synthetic_study(count: int, suffix: str, write: Callable[[int, Path], Floats]) -> Study:
    """`write(number, path)` saves an image, and returns its true points."""
    images, table = scratch() / "images", scratch() / "marks.csv"
    images.mkdir()
    with table.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["shape", "annotator", "landmark", "x", "y"])
        for number in range(count):
            path = images / f"{number:05}{suffix}"
            for landmark, point in zip(LANDMARKS, write(number, path).tolist(), strict=True):
                rows.writerow([path.name, "exact truth", landmark, *point])
    return _imported(scratch())


def true_points(full: Study) -> dict[str, Floats]:
    """By item, (landmarks, 2), and NaN where one is lacking."""
    truth = landmark_truth(full)
    return dict(zip(truth.items, np.dstack([truth.x, truth.y]), strict=True))


def spans(full: Study) -> dict[str, float]:
    """The greatest distance between an item's landmarks, and at least half of the median one."""
    own = {item: np.nanmax(pdist(points), initial=0) for item, points in true_points(full).items()}
    least = np.median(list(own.values())) / 2
    return {item: float(max(span, least)) for item, span in own.items()}


def equal_steps(full: Study, count: int) -> list[str]:
    items = sorted(full.items, key=lambda item: full.items[item].name)
    return [items[row] for row in np.linspace(0, len(items) - 1, count).astype(int)]
