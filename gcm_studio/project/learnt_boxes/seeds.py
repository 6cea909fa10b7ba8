"""The finished images that boxes are learnt from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.errors import InputError, StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import as_array
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.images.loading import image_window
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.text import counted, quoted

MOST_SEEDS = 20
_GLANCE = 256  # pixels, of the copy that shows whether an image can be decoded


@dataclass(frozen=True, eq=False)
class SeedBoxes:
    item: str
    size: tuple[int, int]  # of its file
    boxes: Floats  # (n, 4) in that file's pixels
    labels: tuple[str, ...]


def finished_images(study: Study) -> list[str]:
    """The items with an image that someone has finished, or whose boxes were imported."""
    return [item for item in study.items if study.items[item].image and _finished(study, item)]


def _finished(study: Study, item: str) -> bool:
    data, left_out = study.data(item), study.catalogue.left_out
    if any(done.repeat == 1 and done.annotator not in left_out for done in data.finished):
        return True
    counting = (box for box in data.boxes if box.repeat == 1 and box.annotator not in left_out)
    return any(box.origin == "imported" for box in counting)


def seed_boxes(study: Study, chosen: Sequence[str] | None) -> tuple[list[SeedBoxes], list[str]]:
    """The seeds that are learnt from, and sentences on those that are not. Raises StudioError."""
    items = finished_images(study) if chosen is None else list(dict.fromkeys(chosen))
    if not items:
        raise StudioError("No image is finished. Draw all boxes on a few, and finish them first.")
    for item in items:
        if not study.items[item].image or not box_truth(study, item).scored:
            lacking = "boxes" if study.items[item].image else "image"
            raise StudioError(f"The seed {quoted(study.items[item].name)} has no {lacking}.")
    seeds, notes = [], []
    for item in _by_usefulness(study, items):
        try:
            seeds.append(_read(study, item))
        except InputError as error:
            notes.append(f"The seed {quoted(study.items[item].name)} is not used: {error.cause}.")
        if len(seeds) == MOST_SEEDS < len(items):
            notes.append(f"It learnt from {MOST_SEEDS} of {counted(len(items), 'seed')}.")
            break
    if not seeds:
        raise StudioError("None of the seeds' images can be read. Relink them first.")
    if not any(seed.labels for seed in seeds):
        raise StudioError("The seeds have no boxes to learn from.")
    return seeds, notes


def _by_usefulness(study: Study, items: list[str]) -> list[str]:
    """Where there are too many, each next one is that with the classes seen least so far."""
    if len(items) <= MOST_SEEDS:
        return items
    golden = (5**0.5 - 1) / 2  # ties go to items that are spread through the project
    spread = np.argsort(np.arange(len(items)) * golden % 1).tolist()
    left = {items[k]: {box.label for box in box_truth(study, items[k]).boxes} for k in spread}
    seen: Counter[str] = Counter()
    order = []
    for _ in range(MOST_SEEDS):
        order.append(max(left, key=lambda item: sum(0.5 ** seen[k] for k in sorted(left[item]))))
        seen.update(left.pop(order[-1]))
    return [*order, *left]


def _read(study: Study, item: str) -> SeedBoxes:
    """Crowds, and boxes with less than a pixel in the image, are no examples of an object."""
    working_image(study, item, _GLANCE)
    window = image_window(study, item)
    frame, (width, height) = window.frame, window.size
    true = [b for b in box_truth(study, item).boxes if not b.crowd and b.label in study.classes]
    corners = frame.to_pixels(as_array(box.corners for box in true).reshape(-1, 2, 2))
    corners = np.sort(corners, axis=1).clip(0, [width, height])
    kept = np.flatnonzero((corners[:, 1] - corners[:, 0] >= 1).all(axis=1))
    labels = tuple(true[row].label for row in kept.tolist())
    return SeedBoxes(item, (width, height), corners[kept].reshape(-1, 4), labels)
