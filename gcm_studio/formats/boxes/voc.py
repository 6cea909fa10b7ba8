"""Pascal VOC: one XML file per image. Coordinates are kept as written, with no shift of a pixel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

from gcm_studio.formats.boxes.box_list import BoxList, FoundBox, sized_image
from gcm_studio.formats.boxes.voc_writing import write_voc
from gcm_studio.formats.contents import AnnotatorRepeat, Contents
from gcm_studio.formats.extras import Extras
from gcm_studio.formats.format import Format
from gcm_studio.formats.images.names import image_of
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.model.name_matching import path_parts


def _as_extras(element: Element) -> tuple[Extras, ...]:
    for each in element.iter():  # without its layout
        each.text, each.tail = each.text if not len(each) else None, None
    return (Extras("voc", tostring(element, encoding="unicode")),)


def _add_file(found: BoxList, source: Source) -> None:
    root = parse_xml(source, "annotation", "Pascal VOC")
    stated = text_of(root, "filename")
    # Its folders count where the file lies in folders of the same names.
    parts = tuple(path_parts(stated))
    is_in_place = source.path.with_suffix("").absolute().parts[-len(parts) :] == parts
    name = stated if is_in_place else image_of(source.path.stem, stated)
    sides = ("width", "height")
    width, height = (number(source, text_of(root, f"size/{s}") or "0", f"the {s}") for s in sides)
    objects, before = root.findall("object"), len(found.boxes)
    for place, each in enumerate(objects, start=1):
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
                extras=_as_extras(each),
            )
        )
        each.clear()  # what stays holds the box's place
    image = replace(sized_image(name, width, height), extras=_as_extras(root))
    if objects and len(found.boxes) == before:
        found.leave_unmarked(image)
    else:
        found.add_image(image, AnnotatorRepeat())


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    found = BoxList()
    for source in sources:
        _add_file(found, source)
    yield found.contents(sources[0].path.parent)


VOC = Format(
    name="voc",
    title="Pascal VOC XML",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "annotation",
    read=_read,
    write=write_voc,
    subjects=("boxes",),
    file_per_image=True,
)
