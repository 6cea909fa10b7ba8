"""What the numbers of YOLO's lines are: a box, polygon or pose, then a score, then a track's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcm_studio.formats.boxes.class_names import keypoint_shape
from gcm_studio.geometry.arrays import Floats

_VISIBLE = 2.0  # a keypoint's flag, and the largest number that is no track's id
_OVERHANG = 0.02  # how far rounding may put a box past the image's edge


@dataclass(frozen=True)
class LineLayout:
    keypoint: int = 0  # how many numbers each point of a pose has; 0 if long lines are polygons
    tracked: bool = False  # lines end in an id, except in frames where nothing was followed

    def parts(self, values: Floats) -> tuple[Floats, Floats, float]:
        """A line's x, y, width and height, the numbers of its polygon or pose, and its score."""
        if self.tracked and _ends_in_id(values):
            values = values[:-1]
        step = self.keypoint or 2
        has_score = (len(values) - 4) % step == 1
        values, score = (values[:-1], values[-1]) if has_score else (values, np.nan)
        if len(values) == 4 or self.keypoint:
            return values[:4], values[4:], score
        points = values.reshape(-1, 2)
        low, high = points.min(axis=0), points.max(axis=0)
        return np.hstack([(low + high) / 2, high - low]), values, score


def corners_of_centres(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:4] / 2, boxes[:, :2] + boxes[:, 2:4] / 2])


def share_outside(boxes: Floats) -> float:
    return float((np.abs(corners_of_centres(boxes) - 0.5) > 0.5 + _OVERHANG).any(axis=1).mean())


def run_folders(folder: Path) -> tuple[str, ...]:
    """The folders from `runs` on, if YOLO saved these labels, as in runs/detect/predict/labels."""
    parts = folder.resolve().parts[-4:]
    return parts if parts[0] == "runs" and parts[-1] == "labels" else ()


def layout_of(folder: Path, lines: Sequence[Floats]) -> LineLayout:
    long = [values for values in lines if len(values) > 4]
    if not long:
        return LineLayout()
    count, width = keypoint_shape(folder)
    if width and any(len(values) > 5 and len(values) >= 4 + count * width for values in long):
        after = [values[4 + count * width :] for values in long]
        tracked = any(len(own) == 2 or (own >= _VISIBLE).any() for own in after)
        return LineLayout(width, tracked and any(map(_ends_in_id, long)))
    is_flagged = any(_VISIBLE in values[6:-1:3] for values in long)
    ends_in_flag = all(len(values) % 3 == 1 and values[-1] <= _VISIBLE for values in long)
    if is_flagged or "pose" in run_folders(folder) or (ends_in_flag and _has_only_flags(long)):
        after = [values[4 + (len(values) - 4) // 3 * 3 :] for values in long]
        return LineLayout(3, any(len(own) == 2 or (own >= _VISIBLE).any() for own in after))
    return LineLayout(0, _are_tracked(folder, long))


def _has_only_flags(long: Sequence[Floats]) -> bool:
    return all(np.isin(values[6::3], (0, 1, 2)).all() for values in long) and any(
        values[-1] == _VISIBLE for values in long
    )


def _ends_in_id(values: Floats) -> bool:
    return len(values) > 4 and float(values[-1]).is_integer() and not 0 <= values[-1] < 1


def _are_tracked(folder: Path, long: Sequence[Floats]) -> bool:
    """An id of 1 alone may also be a full score, or a polygon's last point on the bottom edge."""
    with_id = [values for values in long if _ends_in_id(values)]
    if any(values[-1] != 1 for values in with_id):
        return True
    if with_id and any(part.startswith("track") for part in run_folders(folder)):
        return True
    sixes = [values for values in long if len(values) > 5]
    are_boxes = all(len(values) == 6 and _ends_in_id(values) for values in sixes)
    return bool(sixes) and are_boxes and not share_outside(np.array(sixes))
