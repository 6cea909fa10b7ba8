"""Runs a pretrained object detector on a project's images."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError, StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.images.cache import cached
from gcm_studio.project.images.loading import cache_kind, image_path, image_window
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.models.availability import check_files, fetch
from gcm_studio.project.models.catalogue import Model, detector_model
from gcm_studio.project.models.files import weights_key
from gcm_studio.project.models.running import run_model
from gcm_studio.tasks import Progress, check_cancelled, no_progress
from gcm_studio.text import counted, listed, plain_name

LEAST_SCORE = 0.05

_SIDE = 1600  # pixels; more than the usual detectors resize an image to
_UNUSED = ("", "N/A")  # the names of gaps in COCO's class numbers


@dataclass(frozen=True, eq=False)
class Detector:
    model: Model
    numbered: Mapping[int, str]  # its classes

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.numbered.values()))


def open_detector(
    name_or_folder: str | Path, progress: Progress = no_progress, download: bool = True
) -> Detector:
    """Raises ModelError if it cannot be had, or is no detector."""
    model = detector_model(name_or_folder)
    if download:
        fetch([model], progress)
    check_files(model)
    names = {number: plain_name(name) for number, name in sorted(run_model(model, "load").items())}
    return Detector(model, {number: name for number, name in names.items() if name not in _UNUSED})


def suggested_classes(study: Study, class_names: Sequence[str]) -> dict[str, str]:
    """The id of the project's class for each name that it has too, whatever the case."""

    def loosely(name: str) -> str:
        return plain_name(name.replace("_", " ")).casefold()

    exact = {label.name: label.id for label in offered_classes(study)}
    loose = {loosely(name): id_ for name, id_ in exact.items()}
    return {name: id_ for name in class_names if (id_ := exact.get(name, loose.get(loosely(name))))}


def detect(
    study: Study,
    detector: Detector,
    classes: Mapping[str, str] | None = None,
    items: Sequence[str] | None = None,
    least_score: float = LEAST_SCORE,
    name: str | None = None,
    progress: Progress = no_progress,
    warn: Callable[[str], object] = lambda _message: None,
) -> Detections:
    """The detector's boxes on the images that can be read, as a run that is not stored yet.

    Args:
        classes: The project's class for each of the detector's that is to be kept. Default: all
            are kept, under the detector's names.
        warn: Takes a message that names the images that cannot be read.
    """
    if not 0 <= least_score <= 1:
        raise StudioError("The least score must be between 0 and 1.")
    chosen = [item for item in (study.items if items is None else items) if study.items[item].image]
    if not chosen:
        raise StudioError("There are no images to run the detector on.")
    found: dict[str, Floats] = {}
    faults: list[InputError] = []
    for done, item in enumerate(chosen):
        check_cancelled()
        progress(done / len(chosen))
        try:
            found[item] = _on_item(study, detector.model, item)
        except InputError as error:
            faults.append(error)
    if not found:
        raise StudioError(f"None of the images can be read. {faults[0]}")
    if faults:
        names = listed(study.items[item].name for item in chosen if item not in found)
        warn(f"{counted(len(faults), 'image')} could not be read: {names}. {faults[0]}")
    label_of = {
        number: label
        for number, own in detector.numbered.items()
        if (label := own if classes is None else classes.get(own))
    }
    rows = np.concatenate(list(found.values()))
    item_index = np.repeat(np.arange(len(found)), [len(one) for one in found.values()])
    has_area = (rows[:, 2:4] > rows[:, :2]).all(axis=1)
    kept = (rows[:, 4] >= least_score) & has_area & np.isin(rows[:, 5], list(label_of))
    each = [label_of[int(number)] for number in rows[kept, 5]]
    labels = {label: place for place, label in enumerate(dict.fromkeys(each))}
    return Detections(
        name=(name or "").strip() or detector.model.title,
        method="detector",
        options=json.dumps({"model": detector.model.name, "least_score": least_score}),
        items=tuple(found),
        labels=tuple(labels),
        item_index=item_index[kept].astype(np.int64),
        label_index=np.array([labels[label] for label in each], np.int64),
        corners=np.ascontiguousarray(rows[kept, :4]),
        scores=rows[kept, 4],
        listed=tuple(found),
    )


def _on_item(study: Study, model: Model, item: str) -> Floats:
    """Rows of corners in the item's coordinates, score and class number."""
    rows = cached(
        image_path(study, item),
        cache_kind(study, item, f"detections {weights_key(model)} 1"),
        lambda: run_model(model, "detections", working_image(study, item, _SIDE).pixels),
    ).astype(np.float64)
    window = image_window(study, item)
    corners = window.frame.to_item(rows[:, :4].reshape(-1, 2, 2).clip(0, 1) * window.size)
    return np.column_stack([corners.min(axis=1), corners.max(axis=1), rows[:, 4:]])
