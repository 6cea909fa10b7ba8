"""Pascal VOC: one XML file per image. Coordinates are kept as written, with no shift of a pixel."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import file_names, lost_flags, one_set, stems
from gcm_studio.formats.boxes.box_list import BoxList, FoundBox, sized_image
from gcm_studio.formats.contents import AnnotatorRepeat, BoxTable, Contents, ItemEntry
from gcm_studio.formats.format import Format, Written
from gcm_studio.formats.images.names import image_of
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.model.name_matching import path_parts
from gcm_studio.text import counted, listed, quoted

_TITLE = "VOC files"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def _add_file(found: BoxList, source: Source) -> None:
    root = parse_xml(source, "annotation", "Pascal VOC")
    stated = text_of(root, "filename")
    # Its folders count where the file lies in folders of the same names.
    parts = tuple(path_parts(stated))
    is_in_place = source.path.with_suffix("").absolute().parts[-len(parts) :] == parts
    name = stated if is_in_place else image_of(source.path.stem, stated)
    sides = ("width", "height")
    width, height = (number(source, text_of(root, f"size/{s}") or "0", f"the {s}") for s in sides)
    found.add_image(sized_image(name, width, height), AnnotatorRepeat())
    for place, each in enumerate(root.findall("object"), start=1):
        box = each.find("bndbox")  # its own: those of its parts lie a level deeper
        if box is None:
            found.skip("object with no bndbox")
            continue
        xmin, ymin, xmax, ymax = (
            number(source, box.findtext(corner), f"{corner} of object {place}")
            for corner in CORNERS
        )
        score = text_of(each, "score") or text_of(each, "confidence")
        found.boxes.append(
            FoundBox(
                source,
                image=name,
                label=text_of(each, "name"),
                corners=(xmin, ymin, xmax, ymax),
                difficult=is_set(each.findtext("difficult")),
                score=number(source, score, f"the score of object {place}") if score else None,
            )
        )


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    found = BoxList()
    for source in sources:
        _add_file(found, source)
    yield found.contents(sources[0].path.parent)


def _add(parent: Element, **children: str | float) -> None:
    for tag, value in children.items():
        if not isinstance(value, str):
            value = np.format_float_positional(value, trim="-")
        if _NOT_IN_XML.search(value):
            raise StudioError(f"XML cannot hold the name {quoted(value)}.")
        SubElement(parent, tag).text = value


def _document(image: ItemEntry, place: list[str]) -> Element:
    root = Element("annotation")
    _add(root, filename=image.name if place[1:] else re.split(r"[/\\]", image.name)[-1])
    _add(SubElement(root, "size"), width=image.width or 0, height=image.height or 0, depth=3)
    _add(root, segmented=0)
    return root


def _add_object(root: Element, boxes: BoxTable, row: int) -> None:
    each = SubElement(root, "object")
    _add(each, name=boxes.classes[boxes.class_index[row]].name, pose="Unspecified", truncated=0)
    _add(each, difficult=int(boxes.difficult is not None and boxes.difficult[row]))
    if boxes.scores is not None:
        _add(each, confidence=boxes.scores[row])
    _add(SubElement(each, "bndbox"), **dict(zip(CORNERS, boxes.corners[row], strict=True)))


def _write(contents: Contents) -> Written:
    boxes = one_set(contents, _TITLE)
    places = stems(boxes.images)
    roots = list(map(_document, boxes.images, places))
    for row in range(len(boxes)):
        _add_object(roots[boxes.image_index[row]], boxes, row)
    files = {}
    for name, root in zip(file_names(boxes.images, places, ".xml"), roots, strict=True):
        indent(root)
        files[name] = f"{tostring(root, encoding='unicode')}\n".encode()
    warnings = lost_flags(boxes, _TITLE, "crowd")
    if unsized := [image.name for image in boxes.images if not image.width]:
        warnings.append(
            f"The size of {counted(len(unsized), 'image')} is not known, "
            f"and is written as 0: {listed(unsized)}."
        )
    return Written(files, warnings)


VOC = Format(
    name="voc",
    title="Pascal VOC XML",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "annotation",
    read=_read,
    write=_write,
    subjects=("boxes",),
    file_per_image=True,
)
