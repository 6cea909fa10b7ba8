"""What DeepLabCut's CSV and HDF5 files share: a row for each frame, and columns for body parts."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.pose.poses import SpecimenPose, contents_of, frame_name
from gcm_studio.formats.shapes.point_rows import THREE_D, check_landmarks
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import quoted

LEVELS = ("scorer", "individuals", "bodyparts", "coords")
AXES = ("x", "y", "z", "likelihood")


@dataclass(frozen=True)
class BodyPart:
    scorer: str
    individual: str
    name: str


PartColumns = dict[BodyPart, dict[str, int]]
"""The places of each body part's columns, by axis."""


def part_columns(
    source: Source, headers: Mapping[int, Sequence[str]], line: int | None = None
) -> PartColumns:
    """`headers` has the cells of `LEVELS` above each column. Those of no axis are passed over."""
    parts: defaultdict[BodyPart, dict[str, int]] = defaultdict(dict)
    for place, (scorer, individual, name, axis) in headers.items():
        if axis.lower() not in AXES:
            continue
        if parts[BodyPart(scorer, individual, name)].setdefault(axis.lower(), place) != place:
            title = f"{individual} {name} {axis}".strip()
            raise source.error(f"two columns are named {quoted(title)}", line)
    for part, axes in parts.items():
        if "z" in axes:
            raise source.error(THREE_D, line)
        if not part.name or not {"x", "y"} <= axes.keys():
            raise source.error(f"{quoted(part.name)} needs a name, an x and a y column", line)
    if not parts:
        raise source.error("the header names no body parts", line)
    return dict(parts)


def frame_path(source: Source, cells: Sequence[str]) -> str:
    """A row's image, whose path newer files split over three cells, or its frame of a video."""
    name = "/".join(filter(None, cells)).replace("\\", "/")
    return frame_name(source.path.stem, name) if name.isdecimal() else name


def frame_contents(
    source: Source,
    parts: PartColumns,
    frames: Sequence[str],
    read_part: Callable[[dict[str, int]], tuple[Floats, Floats]],
    lines: Sequence[int] = (),
) -> Contents:
    """`read_part` gives a body part's points (n, 2) and likelihoods (n), NaN if it has none."""
    check_landmarks([len(parts)] * len(frames), source.path)
    animals: defaultdict[tuple[str, str], list[BodyPart]] = defaultdict(list)
    for part in parts:
        animals[part.scorer, part.individual].append(part)
    by_row: list[list[SpecimenPose]] = [[] for _ in frames]
    for (scorer, individual), own in animals.items():
        read = [read_part(parts[part]) for part in cancellable(own)]
        points, likelihoods = (np.stack(each, axis=1) for each in zip(*read, strict=True))
        points[(points == 0).all(axis=2) & (likelihoods == 0)] = np.nan  # written for a miss
        names = [part.name for part in own]
        is_rated = any("likelihood" in parts[part] for part in own)
        for row, frame in enumerate(cancellable(frames)):
            line = lines[row] if lines else None
            rated = likelihoods[row] if is_rated else None
            by_row[row].append(
                SpecimenPose(frame, names, points[row], rated, scorer, individual, line=line)
            )
    several = len({part.individual for part in parts}) > 1
    contents = contents_of(source, [pose for own in by_row for pose in own], several=several)
    if not any("likelihood" in axes for axes in parts.values()):
        return contents
    sign = "it gives a likelihood for each point"
    return replace(contents, prediction_sign=sign, is_predicted=True)
