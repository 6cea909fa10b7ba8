"""dlib's XML, which ML-morph trains on and predicts in: images, their boxes, and parts in those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.table import normalised
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.pose.poses import Pose, contents_of
from gcm_studio.formats.shapes.point_rows import check_landmarks, landmark_name
from gcm_studio.formats.source import Source
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

_NOT_PRESENT = 0x7FFFFFFF  # in both x and y


def _part_name(part: Element) -> str:
    return normalised(part.get("name", "")).strip()


def _landmarks(source: Source, root: Element) -> tuple[dict[str, str], bool]:
    """The landmark of each part's name, and whether the parts are only numbered."""
    names = list(dict.fromkeys(map(_part_name, root.iterfind("images/image/box/part"))))
    if not names:
        raise source.error("none of its boxes has parts, and only dlib's landmarks are read")
    if "" in names:
        raise source.error("a part has no name")
    if not all(name.isascii() and name.isdigit() and len(name) < 7 for name in names):
        return {name: name for name in names}, False
    first = min(1, *map(int, names))
    limits.LANDMARKS.check(max(map(int, names)), source.path)
    # A number that no box has keeps its place, so that the later ones keep theirs.
    unused = {*range(first, max(map(int, names)))} - {*map(int, names)}
    every = sorted([*names, *map(str, unused)], key=int)
    return {name: landmark_name(int(name) - first) for name in every}, True


def _pose(
    source: Source, box: Element, image: str, path: str, landmarks: Mapping[str, str]
) -> Pose:
    points = dict.fromkeys(landmarks.values(), (np.nan, np.nan))
    seen = set()
    for part in box.iterfind("part"):
        name = _part_name(part)
        what = f"part {quoted(name)} on {quoted(image)}"
        if landmarks[name] in seen:
            raise source.error(f"{what} is in its box twice")
        seen.add(landmarks[name])
        x, y = (number(source, part.get(axis), f"the {axis} of {what}") for axis in "xy")
        if not x == y == _NOT_PRESENT:
            points[landmarks[name]] = (x, y)
    left, top, width, height = (
        number(source, box.get(side), f"the {side} of a box on {quoted(image)}")
        for side in ("left", "top", "width", "height")
    )
    if min(width, height) < 0:
        raise source.error(f"a box on {quoted(image)} has a negative width or height")
    return Pose(
        image,
        list(points),
        np.array(list(points.values())),
        corners=(left, top, left + width, top + height),
        label=text_of(box, "label"),
        path=path,
    )


def _read(source: Source) -> Contents:
    root = parse_xml(source, "dataset", "dlib's XML")
    landmarks, numbered = _landmarks(source, root)
    boxes = [
        (PureWindowsPath(normalised(image.get("file", ""))), box)
        for image in root.iterfind("images/image")
        for box in image.iterfind("box")
    ]
    check_landmarks([len(landmarks)] * len(boxes), source.path)
    if not all(path.name for path, _ in boxes):
        raise source.error("an image names no file")
    uses = Counter(path.name for path in {path for path, _ in boxes})
    poses, skipped = [], []
    for path, box in cancellable(boxes):
        image = path.name if uses[path.name] == 1 else path.as_posix()
        if is_set(box.get("ignore")):
            skipped.append(image)
        else:
            poses.append(_pose(source, box, image, path.as_posix(), landmarks))
    # ML-morph puts one box around the whole image, from 1, 1.
    has_own_boxes = any(pose.corners and max(pose.corners[:2]) > 1 for pose in poses)
    several = has_own_boxes or len({pose.image for pose in poses}) < len(poses)
    contents = contents_of(source, poses, several=several)
    if not several:  # that box stops a pixel short of each edge
        ends = {p.image: p.corners[2:] for p in poses if p.corners and p.corners[:2] == (1, 1)}
        items = [_with_size(entry, ends.get(entry.name)) for entry in contents.items]
        contents = replace(contents, items=items)
    warnings = list(contents.warnings)
    if skipped:
        warnings.append(
            f"{source.path.name}: skipped {counted(len(skipped), 'box')} that dlib is "
            f"told to ignore, on {listed(dict.fromkeys(skipped), 3)}."
        )
    return replace(contents, numbered=numbered, warnings=warnings)


def _with_size(entry: ItemEntry, end: tuple[float, float] | None) -> ItemEntry:
    return replace(entry, width=int(end[0]) + 1, height=int(end[1]) + 1) if end else entry


DLIB = Format(
    name="dlib",
    title="dlib XML, for ML-morph",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "dataset",
    read=one_by_one(_read),
)
