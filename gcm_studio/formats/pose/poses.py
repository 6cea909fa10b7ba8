"""The landmarks of one specimen on one image, as pose formats hold them, made into `Contents`."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.formats.contents import Contents, Instance, ItemEntry, MarkEntry
from gcm_studio.formats.shapes.point_rows import check_landmarks, point_or_none, unusable
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.name_matching import path_parts
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

INDIVIDUAL = "individual"  # the field that holds a track's name


@dataclass(frozen=True, eq=False)
class SpecimenPose:
    image: str  # as the file names it, or a video's frame
    landmarks: Sequence[str]
    points: Floats  # (k, 2), NaN where absent
    confidences: Floats | None = None  # (k), NaN where there is none
    annotator: str = ""
    track: str = ""
    score: float | None = None
    corners: Corners | None = None
    label: str = ""
    line: int | None = None
    path: str = ""  # of the image, where that is more than its name

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.points).all())


def frame_name(video: str, number: int | str) -> str:
    return f"{video} frame {number}"


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def contents_of(source: Source, poses: Sequence[SpecimenPose], *, several: bool) -> Contents:
    """With `several`, each pose is a specimen on its image. Otherwise it is the image's own."""
    check_landmarks([len(pose.landmarks) for pose in poses], source.path)
    # A frame on which a model found nothing keeps one pose, so that it counts as missed.
    seen = {pose.image for pose in poses if not pose.is_empty}
    missed = {p.image: p for p in poses if p.image not in seen and p.confidences is not None}
    placed = [pose for pose in poses if not pose.is_empty or missed.get(pose.image) is pose]
    items: dict[str, ItemEntry] = {}
    marks: list[MarkEntry] = []
    untracked: Counter[str] = Counter()
    for pose in cancellable(placed):
        name, instance, image_name = pose.image, None, _image_name(pose)
        if several:
            items.setdefault(name, ItemEntry(name, image_name=image_name, y_up=False))
            untracked[name] += not pose.track
            name = f"{name} {pose.track or f'#{untracked[name]}'}"
            instance = Instance(pose.image, pose.corners, pose.label, pose.track, pose.score)
        fields = {INDIVIDUAL: pose.track} if pose.track else {}
        entry = ItemEntry(name, image_name=image_name, y_up=False, fields=fields, instance=instance)
        items.setdefault(name, entry)
        marks += _marks(source, pose, name)
    warnings = []
    if bare := list(dict.fromkeys(pose.image for pose in poses if pose.image not in items)):
        warnings.append(
            f"{source.path.name}: skipped {counted(len(bare), 'frame')} with no point: "
            f"{listed(bare, 3)}."
        )
    return Contents(
        path=source.path, items=list(items.values()), marks=marks, in_pixels=True, warnings=warnings
    )


def _image_name(pose: SpecimenPose) -> str:
    """The path of its image. A video's frame has none."""
    has_suffix = path_parts(pose.image)[-1] != pose.image.rpartition("/")[2]
    return pose.path or (pose.image if has_suffix else "")


def _marks(source: Source, pose: SpecimenPose, item: str) -> list[MarkEntry]:
    if (faulty := unusable(pose.points)).size:
        place = f"{quoted(pose.landmarks[faulty[0]])} of {quoted(item)}"
        raise source.error(f"{place} needs a usable x and y, or neither", pose.line)
    given = [math.nan] * len(pose.points) if pose.confidences is None else pose.confidences.tolist()
    points = map(point_or_none, pose.points.tolist())
    return [
        MarkEntry(
            item,
            landmark,
            point,
            pose.annotator,
            line=pose.line,
            confidence=finite_or_none(confidence) if point else None,
        )
        for landmark, point, confidence in zip(pose.landmarks, points, given, strict=True)
    ]
