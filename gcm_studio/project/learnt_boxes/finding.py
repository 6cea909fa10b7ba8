"""Learns a detector from finished images, runs it on the others, and makes a run of the result."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gcm_studio.errors import InputError, StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.images.pool import in_parallel, one_blas_thread
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.learnt_boxes.resolution import ImageSides
from gcm_studio.project.learnt_boxes.seeds import SeedBoxes, finished_images, seed_boxes
from gcm_studio.project.models.features import item_features
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.text import listed
from gcm_studio.vision.features import FeatureExtractor

if TYPE_CHECKING:
    from gcm_studio.vision.boxes.examples import BoxedImage
    from gcm_studio.vision.boxes.model import BoxModel

__all__ = [
    "LEARNT_RUN",
    "SEED_COUNT",
    "ImageBoxes",
    "LearntBoxes",
    "finished_images",
    "learn_boxes",
    "propagate_boxes",
]

LEARNT_RUN = "learnt"
SEED_COUNT = 5  # that are suggested


@dataclass(frozen=True, eq=False)
class ImageBoxes:
    """The boxes that were found on one image, by falling score."""

    corners: Floats = field(default_factory=lambda: np.empty((0, 4)))  # in the item's coordinates
    labels: tuple[str, ...] = ()  # class ids
    scores: Floats = field(default_factory=lambda: np.empty(0))  # the chance of being right
    uncertainty: float = 0.0  # the expected number of boxes to add or delete
    flag: str = ""  # why the image has none, as a clause


@dataclass(frozen=True, eq=False)
class LearntBoxes:
    seeds: tuple[str, ...]
    labels: tuple[str, ...]  # the ids of the classes that they show
    notes: list[str]
    features: FeatureExtractor
    sides: ImageSides
    model: "BoxModel"

    @property
    def method(self) -> str:
        return "DINOv2 features" if self.features.pretrained else "built-in features"

    @property
    def confidence(self) -> float:
        return self.model.left_out.confidence

    @property
    def left_out(self) -> dict[str, float | None]:
        """AP50 by class. It is None for a class that too few seeds show."""
        return dict(zip(self.labels, self.model.left_out.average_precision, strict=True))

    def find(self, study: Study, item: str) -> ImageBoxes:
        """It is thread-safe. An image that cannot be read is flagged; a model's failure raises."""
        if not study.items[item].image:
            return ImageBoxes(flag="it has no image")
        try:
            image = working_image(study, item, self.sides.working)
            grid = item_features(study, item, self.features, self.sides.features)
        except InputError as error:
            return ImageBoxes(flag=f"the image cannot be read: {error.cause}")
        with one_blas_thread():
            found = self.model.predict(image.pixels, grid.vectors)
        corners = np.sort(image.frame.to_item(found.boxes.reshape(-1, 2, 2)), axis=1)
        labels = tuple(self.labels[label] for label in found.labels.tolist())
        uncertainty = self.model.left_out.corrections(found.scores)
        return ImageBoxes(corners.reshape(-1, 4).round(2), labels, found.scores, uncertainty)

    def find_all(
        self, study: Study, items: Sequence[str] | None = None, progress: Progress = no_progress
    ) -> Iterator[tuple[str, ImageBoxes]]:
        """Each item but the seeds, as it is finished."""
        wanted = [i for i in (study.items if items is None else items) if i not in self.seeds]
        return in_parallel(partial(self.find, study), wanted, progress)

    def run_of(self, name: str, received: Mapping[str, ImageBoxes]) -> Detections:
        items = tuple(sorted(received))
        images = [received[item] for item in items]
        numbers = {label: number for number, label in enumerate(self.labels)}
        return Detections(
            name=name,
            method=self.method,
            options=json.dumps({"features": self.features.name, "side": self.sides.features}),
            items=items,
            labels=self.labels,
            item_index=np.repeat(np.arange(len(items)), [len(one.labels) for one in images]),
            label_index=np.array([numbers[k] for one in images for k in one.labels], np.int64),
            corners=np.concatenate([np.empty((0, 4)), *(one.corners for one in images)]),
            scores=np.concatenate([np.empty(0), *(one.scores for one in images)]),
            listed=tuple(item for item in items if not received[item].flag),
            seeds=self.seeds,
            confidence=self.confidence,
            left_out_labels=self.labels,
            left_out_ap=np.array([-1.0 if ap is None else ap for ap in self.left_out.values()]),
            uncertainty=np.array([one.uncertainty for one in images], np.float64),
            flags=tuple(one.flag for one in images),
        )


def learn_boxes(
    study: Study,
    seeds: Sequence[str] | None,
    features: FeatureExtractor,
    progress: Progress = no_progress,
) -> LearntBoxes:
    """From the true boxes of `seeds`, or of the finished images. Raises StudioError."""
    from gcm_studio.vision.boxes.anchors import sizes, small_size
    from gcm_studio.vision.boxes.model import BoxModel

    chosen, notes = seed_boxes(study, seeds)
    shown = {label for seed in chosen for label in seed.labels}
    labels = tuple(label for label in study.classes if label in shown)
    shares = np.concatenate([sizes(seed.boxes) / max(seed.size) for seed in chosen])
    numbers = np.array([labels.index(label) for seed in chosen for label in seed.labels])
    sides = ImageSides.for_objects(small_size(shares, numbers))
    if not sides.resolved:
        notes.append("The smallest objects are too small for their images. Cut those into tiles.")
    if unseen := [study.classes[label].name for label in study.classes if label not in shown]:
        notes.append(f"Not proposed, since no seed shows one: {listed(unseen)}.")
    read = partial(_boxed_image, study, features, sides, labels)
    images = dict(in_parallel(read, chosen, part_of(progress, 0, 0.4)))
    with one_blas_thread():
        model = BoxModel([images[seed] for seed in chosen], part_of(progress, 0.4, 1))
    return LearntBoxes(tuple(seed.item for seed in chosen), labels, notes, features, sides, model)


def propagate_boxes(
    study: Study,
    seeds: Sequence[str] | None,
    name: str,
    features: FeatureExtractor,
    progress: Progress = no_progress,
    items: Sequence[str] | None = None,
) -> tuple[Detections, list[str]]:
    """The run on `items`, or on all, and what the user should know about it."""
    learnt = learn_boxes(study, seeds, features, part_of(progress, 0, 0.2))
    found = dict(learnt.find_all(study, items, part_of(progress, 0.2, 1)))
    if not found:
        raise StudioError("Every image is a seed, so there is none to propose boxes on.")
    flags = sorted(f"{study.items[i].name}: {one.flag}." for i, one in found.items() if one.flag)
    return learnt.run_of(name, found), [*learnt.notes, *flags]


def _boxed_image(
    study: Study,
    features: FeatureExtractor,
    sides: ImageSides,
    labels: Sequence[str],
    seed: SeedBoxes,
) -> "BoxedImage":
    from gcm_studio.vision.boxes.examples import BoxedImage

    image = working_image(study, seed.item, sides.working)
    grid = item_features(study, seed.item, features, sides.features)
    boxes = seed.boxes * np.tile(np.divide(image.pixels.shape[1::-1], seed.size), 2)
    numbers = np.array([labels.index(label) for label in seed.labels], np.int64)
    return BoxedImage(image.pixels, grid.vectors, boxes, numbers)
