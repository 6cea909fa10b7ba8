"""dlib's XML, which ML-morph trains on and predicts in: images, their boxes, and parts in those."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Format, Written, one_by_one
from gcm_studio.formats.parsing.table import normalised
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.pose.posed_images import PosedImage, confidences_left_out, posed_images
from gcm_studio.formats.pose.poses import SpecimenPose, contents_of
from gcm_studio.formats.shapes.point_rows import check_landmarks, landmark_name
from gcm_studio.formats.source import Source
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

_TITLE = "dlib's XML"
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
) -> SpecimenPose:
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
    return SpecimenPose(
        image,
        list(points),
        np.array(list(points.values())),
        corners=(left, top, left + width, top + height),
        label=text_of(box, "label"),
        path=path,
    )


def image_names(paths: Sequence[str]) -> list[str]:
    """Each image's file name or, where different paths end in it, its path."""
    known = {path: PureWindowsPath(path) for path in paths}
    uses = Counter(path.name for path in set(known.values()))
    return [
        own.name if uses[own.name] == 1 else own.as_posix() for own in map(known.__getitem__, paths)
    ]


def boxed_contents(source: Source, poses: Sequence[SpecimenPose]) -> Contents:
    """A lone box from the corner, which ML-morph puts around a whole image, is no specimen's."""
    has_own_boxes = any(pose.corners and max(pose.corners[:2]) > 1 for pose in poses)
    several = has_own_boxes or len({pose.image for pose in poses}) < len(poses)
    contents = contents_of(source, poses, several=several)
    if several:
        return contents
    # That box stops a pixel short of each edge.
    ends = {p.image: p.corners[2:] for p in poses if p.corners and p.corners[:2] == (1, 1)}
    return replace(contents, items=[_with_size(e, ends.get(e.name)) for e in contents.items])


def _read(source: Source) -> Contents:
    root = parse_xml(source, "dataset", _TITLE)
    landmarks, numbered = _landmarks(source, root)
    boxes = [
        (normalised(image.get("file", "")), box)
        for image in root.iterfind("images/image")
        for box in image.iterfind("box")
    ]
    check_landmarks([len(landmarks)] * len(boxes), source.path)
    images = image_names([path for path, _ in boxes])
    if "" in images:
        raise source.error("an image names no file")
    poses, skipped = [], []
    for image, (path, box) in zip(images, cancellable(boxes), strict=True):
        if is_set(box.get("ignore")):
            skipped.append(image)
        else:
            poses.append(_pose(source, box, image, path, landmarks))
    contents = boxed_contents(source, poses)
    warnings = list(contents.warnings)
    if skipped:
        warnings.append(
            f"{source.path.name}: skipped {counted(len(skipped), 'box')} that dlib is "
            f"told to ignore, on {listed(dict.fromkeys(skipped), 3)}."
        )
    return replace(contents, numbered=numbered, warnings=warnings)


def _with_size(entry: ItemEntry, end: tuple[float, float] | None) -> ItemEntry:
    return replace(entry, width=int(end[0]) + 1, height=int(end[1]) + 1) if end else entry


def _box(pose: SpecimenPose, image: PosedImage) -> dict[str, str]:
    """The specimen's box, or else the image as ML-morph gives it, or else that of the points."""
    width, height = image.entry.width, image.entry.height
    if pose.corners:
        left, top, right, bottom = map(round, pose.corners)
    elif width and height and len(image.poses) == 1:
        left, top, right, bottom = 1, 1, width - 1, height - 1
    else:
        left, top = map(math.floor, np.nanmin(pose.points, axis=0))
        right, bottom = map(math.ceil, np.nanmax(pose.points, axis=0))
    sides = {"top": top, "left": left, "width": right - left, "height": bottom - top}
    return {side: str(value) for side, value in sides.items()}


def _write(contents: Contents) -> Written:
    posed, root = posed_images(contents, _TITLE), Element("dataset")
    for tag in ("name", "comment"):
        SubElement(root, tag)
    images = SubElement(root, "images")
    for image in posed.images:
        element = SubElement(images, "image", file=image.path)
        for pose in (pose for pose in image.poses if not pose.is_empty):
            box = SubElement(element, "box", _box(pose, image))
            for part, (x, y) in enumerate(pose.points.tolist()):
                if not math.isnan(x):
                    SubElement(box, "part", name=str(part), x=str(round(x)), y=str(round(y)))
    warnings = [*posed.warnings, *confidences_left_out(posed, _TITLE)]
    if any(np.nan_to_num(pose.points % 1).any() for pose in posed.poses):
        warnings.append("dlib reads only whole pixels, so the coordinates are rounded.")
    if any(pose.label for pose in posed.poses):  # on which ML-morph's own reader fails
        warnings.append("The boxes' classes are left out.")
    indent(root)
    return Written(tostring(root, "utf-8", xml_declaration=True), warnings)


DLIB = Format(
    name="dlib",
    title="dlib XML, for ML-morph",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "dataset",
    read=one_by_one(_read),
    write=_write,
    subjects=("landmarks",),
    holds=("instances",),
)
