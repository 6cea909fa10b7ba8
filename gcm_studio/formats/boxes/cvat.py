"""CVAT's XML, for images or for video: all of a task in one file."""

from xml.etree.ElementTree import Element

from gcm_studio.formats.boxes.box_list import (
    ROTATED,
    BoxList,
    FoundBox,
    rotated_bounds,
    sized_image,
)
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, ItemEntry
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.source import Source
from gcm_studio.text import distinct, quoted


def _add_shape(found: BoxList, source: Source, image: str, label: str, shape: Element) -> None:
    if shape.tag != "box":
        found.skip(shape.tag)
        return
    xmin, ymin, xmax, ymax = (
        number(source, shape.get(key), f"{key} of a box on {quoted(image)}")
        for key in ("xtl", "ytl", "xbr", "ybr")
    )
    corners = (xmin, ymin, xmax, ymax)
    if angle := number(source, shape.get("rotation", "0"), f"a rotation on {quoted(image)}"):
        corners = rotated_bounds(corners, angle, about=((xmin + xmax) / 2, (ymin + ymax) / 2))
        found.note(ROTATED, image)
    flags = {each.get("name", "").lower() for each in shape if is_set(each.text)}
    crowd = not flags.isdisjoint({"crowd", "iscrowd", "is_crowd"})
    found.boxes.append(FoundBox(source, image, label.strip(), corners, "difficult" in flags, crowd))


def _image(source: Source, name: str, width: str | None, height: str | None) -> ItemEntry:
    sides = (number(source, side or "0", f"the size of {quoted(name)}") for side in (width, height))
    return sized_image(name, *sides)


def _add_tracks(found: BoxList, source: Source, root: Element) -> None:
    """Add the boxes of video tracks. Frames get the names that CVAT gives their images."""
    tracks = root.findall("track")
    if len({track.get("task_id") for track in tracks}) > 1:
        raise source.error("it holds the tracks of several videos; export one task at a time")
    size = [root.findtext(f"meta//original_size/{side}") for side in ("width", "height")]
    for track in tracks:
        for shape in track:
            if "frame" in shape.attrib and not is_set(shape.get("outside")):
                name = f"frame_{int(number(source, shape.get('frame'), 'a frame number')):06}"
                found.add_image(_image(source, name, *size), AnnotatorRepeat())
                _add_shape(found, source, name, track.get("label", ""), shape)


def _read(source: Source) -> Contents:
    root = parse_xml(source, "annotations", "CVAT XML")
    found = BoxList()
    images = root.findall("image")
    names = [image.get("name", "").strip() for image in images]
    if "" in names:
        raise source.error(f"image {names.index('') + 1:,} has no name")
    for name, image in zip(distinct(names), images, strict=True):
        found.add_image(
            _image(source, name, image.get("width"), image.get("height")), AnnotatorRepeat()
        )
        for shape in image:
            _add_shape(found, source, name, shape.get("label", ""), shape)
    _add_tracks(found, source, root)
    if not found.images:
        raise source.error("it lists no images and no tracks")
    declared = [
        name
        for label in root.findall("meta/*/labels/label")
        if (name := text_of(label, "name")) and text_of(label, "type") in ("", "any", "rectangle")
    ]
    return found.contents(source.path, declared)


CVAT = Format(
    name="cvat",
    title="CVAT XML",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "annotations",
    read=one_by_one(_read),
)
