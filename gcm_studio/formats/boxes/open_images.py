"""Open Images: a table of boxes as fractions of their images."""

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.table import ParsedTable, find_header
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.csv_boxes import is_open_images, read_fractions


def _recognises(source: Source) -> bool:
    header = find_header(source)
    return header is not None and is_open_images(header)


def _read(source: Source) -> Contents:
    header = find_header(source)
    if header is None:
        raise source.error("no header names the columns ImageID,LabelName,XMin,XMax,YMin,YMax")
    return read_fractions(ParsedTable(source, header))


OPEN_IMAGES = Format(
    name="open-images",
    title="Open Images CSV",
    suffixes=(".csv",),
    recognises=_recognises,
    read=one_by_one(_read),
)
