"""An export's landmarks by image, as the writers of pose formats need them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, ItemEntry, MarkEntry
from gcm_studio.formats.pose.poses import INDIVIDUAL, SpecimenPose


@dataclass(frozen=True)
class PosedImage:
    entry: ItemEntry
    poses: list[SpecimenPose] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.entry.file_name or self.entry.image_name or self.entry.name


@dataclass(frozen=True)
class PosedImages:
    landmarks: Sequence[str]
    images: Sequence[PosedImage]
    annotator: str  # or the run's name
    warnings: Sequence[str]

    @property
    def poses(self) -> list[SpecimenPose]:
        return [pose for image in self.images for pose in image.poses]


def posed_images(contents: Contents, title: str) -> PosedImages:
    """The landmarks of one annotator, consensus or run."""
    repeats = {(mark.annotator, mark.repeat) for mark in contents.marks}
    if len(repeats) > 1:
        raise StudioError(
            f"{title} cannot tell annotators or repeats apart. "
            "Export the consensus, or one annotator's (--annotator)."
        )
    names, entries = contents.protocol, {entry.name: entry for entry in contents.items}
    specimens: defaultdict[str, dict[str, MarkEntry]] = defaultdict(dict)
    for mark in contents.marks:
        specimens[mark.item][mark.landmark] = mark
    images: dict[str, PosedImage] = {}
    for specimen, given in specimens.items():
        entry, own = entries[specimen], entries[specimen].instance
        image = entries.get(own.image, entry) if own else entry
        marks = [given.get(name) or MarkEntry(specimen, name, None) for name in names]
        points = np.array([mark.point or (np.nan, np.nan) for mark in marks], dtype=np.float64)
        rated = [mark.confidence for mark in marks]
        pose = SpecimenPose(
            own.image if own else entry.name,
            names,
            points,
            np.array(rated, dtype=np.float64) if contents.is_predicted else None,
            track=(own and own.track) or entry.fields.get(INDIVIDUAL, ""),
            score=own.score if own else None,
            corners=own.corners if own else None,
            label=own.label if own else "",
        )
        images.setdefault(image.file_name or pose.image, PosedImage(image)).poses.append(pose)
    warnings = []
    if occluded := sum(mark.occluded for mark in contents.marks):
        warnings.append(
            f"{title} has no flag for occluded points, so {occluded:,} are written as visible."
        )
    annotator = contents.run_name or next((name for name, _ in repeats), "") or "consensus"
    return PosedImages(names, list(images.values()), annotator, warnings)


def boxes_left_out(posed: PosedImages, title: str) -> list[str]:
    has_boxes = any(pose.corners for pose in posed.poses)
    return [f"{title} cannot hold the specimens' boxes or classes."] * has_boxes


def confidences_left_out(posed: PosedImages, title: str) -> list[str]:
    rated = (pose.confidences for pose in posed.poses if pose.confidences is not None)
    lost = [f"{title} cannot hold confidences."] * any(np.isfinite(own).any() for own in rated)
    return lost + scores_left_out(posed, title)


def scores_left_out(posed: PosedImages, title: str) -> list[str]:
    has_scores = any(pose.score is not None for pose in posed.poses)
    return [f"{title} cannot hold the specimens' scores."] * has_scores
