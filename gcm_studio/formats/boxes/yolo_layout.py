"""What the numbers of YOLO's lines are: a box, polygon or pose, then a score, then a track's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.pose.yolo_keypoints import KeypointDescription
from gcm_studio.geometry.arrays import Floats

_VISIBLE = 2.0  # a keypoint's flag, and the largest number that is no track's id
_OVERHANG = 0.02  # how far rounding may put a box past the image's edge
_SAMPLE = 50  # lines, by which poses are told from polygons
_MOST_VALUES = 1000  # of a line, likewise
_CHANCE = 1e-3
_SLACK = 0.15  # of a box's longer side: how far its keypoints may lie outside it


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


def layout_of(folder: Path, lines: Sequence[Floats], stated: KeypointDescription) -> LineLayout:
    long = [values for values in lines if len(values) > 4]
    if not long:
        return LineLayout()
    count, width = stated.count, stated.width
    if width and any(len(values) > 5 and len(values) >= 4 + count * width for values in long):
        after = [values[4 + count * width :] for values in long]
        tracked = any(len(own) == 2 or (own >= _VISIBLE).any() for own in after)
        return LineLayout(width, tracked and any(map(_ends_in_id, long)))
    is_flagged = any(_VISIBLE in values[6:-1:3] for values in long)
    ends_in_flag = all(len(values) % 3 == 1 and values[-1] <= _VISIBLE for values in long)
    after = [values[4 + (len(values) - 4) // 3 * 3 :] for values in long]
    triples = LineLayout(3, any(len(own) == 2 or (own >= _VISIBLE).any() for own in after))
    if is_flagged or (ends_in_flag and _has_only_flags(long)):
        return triples
    tracked = _are_tracked(folder, long)
    found = _pose_by_values(folder, long, [triples, LineLayout(2, tracked)], len(stated.names))
    return found or (triples if "pose" in run_folders(folder) else LineLayout(0, tracked))


def _pose_by_values(
    folder: Path, long: Sequence[Floats], layouts: Sequence[LineLayout], named: int
) -> LineLayout | None:
    """The layout under which every line has as many keypoints, and they lie in their box."""
    shares = {}
    for layout in layouts:
        if layout.tracked and not any(map(_ends_in_id, long)):
            continue
        parts = [layout.parts(values)[:2] for values in long[:: len(long) // _SAMPLE + 1]]
        (length, *others) = {len(shape) for _, shape in parts}
        if others or length % layout.keypoint or length < 2 * layout.keypoint:
            continue
        poses = [(box, shape, _placed(shape, layout.keypoint)) for box, shape in parts]
        poses = [pose for pose in poses if len(pose[2])]
        share = float(np.mean([_share_inside(box, points) for box, _, points in poses] or [0]))
        if share >= 0.8 and length == named * layout.keypoint:
            return layout
        is_likely = share >= 0.8 and 2 * sum(_is_no_polygon(*pose) for pose in poses) > len(poses)
        if is_likely or "pose" in run_folders(folder):
            shares[layout] = share
    if len(shares) > 1 and min(shares.values()) > max(0.8, max(shares.values()) - 0.02):
        # Confidences pass for coordinates only if each happens to fall within its box's span.
        spans = [
            (values[2:4] + 2 * _SLACK * values[2:4].max()).clip(0, 1).mean() for values in long
        ]
        if np.prod(spans[:_SAMPLE]) ** ((len(long[0]) - 4) // 3) < _CHANCE:
            return next(layout for layout in shares if layout.keypoint == 2)
        raise InputError(
            "its keypoints may have 2 numbers each or 3. Put the data.yaml with their kpt_shape "
            "beside it, or a keypoints.txt with one name on each line",
            file=folder,
        )
    return max(shares, key=shares.__getitem__, default=None)


def _placed(shape: Floats, width: int) -> Floats:
    points = shape.reshape(-1, width)[:, :2]
    return np.asarray(points[points.any(axis=1)])


def _share_inside(box: Floats, points: Floats) -> float:
    reach = box[2:] / 2 + _SLACK * box[2:].max()
    return float((np.abs(points - box[:2]) <= reach).all(axis=1).mean())


def _is_no_polygon(box: Floats, shape: Floats, points: Floats) -> bool:
    """As vertices, the box's centre and size would make an outline cross itself, or jut far out."""
    if share_outside(box[None]):
        return False
    low, high = points.min(axis=0), points.max(axis=0)
    extent = (high - low).max()
    is_centred = np.abs((low + high) / 2 - box[:2]).max() <= 0.2 * extent
    if is_centred and len(points) > 2 and extent >= box[2:].max() / 2:
        values = np.hstack([box, shape])[:_MOST_VALUES]
        if _crosses_itself(values[: len(values) // 2 * 2].reshape(-1, 2)):
            return True
    low, high = np.minimum(low, box[:2]), np.maximum(high, box[:2])
    return bool(np.hypot(*(box[2:] - box[2:].clip(low, high))) > np.hypot(*(high - low)))


def _crosses_itself(vertices: Floats) -> bool:
    """Two edges cross if each has the other's ends on both of its sides."""
    steps, offsets = np.diff(vertices, axis=0), vertices[None] - vertices[:-1, None]
    sides = steps[:, None, 0] * offsets[..., 1] - steps[:, None, 1] * offsets[..., 0]
    straddles = sides[:, :-1] * sides[:, 1:] < 0
    return bool((straddles & straddles.T).any())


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
