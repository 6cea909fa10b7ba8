"""The CSV format. The header says which table a file is."""

from dataclasses import replace

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, Written, one_by_one
from gcm_studio.formats.parsing.table import ParsedTable, find_header
from gcm_studio.formats.pose.deeplabcut.reading import DEEPLABCUT
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.class_columns import with_a_class, with_named_classes
from gcm_studio.formats.tables.columns import columns_of, field_columns
from gcm_studio.formats.tables.csv_boxes import holds_boxes, read_boxes
from gcm_studio.formats.tables.csv_shapes import read_shapes
from gcm_studio.formats.tables.headers import COORDINATES
from gcm_studio.formats.tables.imagej_results import is_imagej_results, read_imagej_results
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.formats.tables.wide_tables import WIDE

_EXPECTED = (
    "it has no coordinates, or no header names the columns. Expected shape,x,y or "
    "shape,landmark,x,y or id,x1,y1,x2,y2,x3,y3 or "
    "shape,point,position or image,class,xmin,ymin,xmax,ymax or image,class,cx,cy,w,h. "
    "Otherwise say which column is which (--column ROLE=HEADER)"
)


def _recognises(source: Source) -> bool:
    header = find_header(source)
    if DEEPLABCUT.recognises(source):
        return False
    if not header or not COORDINATES & header.columns.keys() or "x3" in header.columns:
        return False
    return not {"xmin", "xcentre"} & header.columns.keys() or not WIDE.recognises(source)


def _read(source: Source) -> Contents:
    header = find_header(source)
    if header is None or COORDINATES.isdisjoint(header.columns):
        if source.text.lstrip().lower().startswith("[individuals]"):
            raise source.error("it is a Morphologika file. That format, usually 3D, is not read")
        raise source.error(_EXPECTED if source.text.strip() else "the file is empty")
    table = ParsedTable(source, header)
    if table.has("x3"):
        raise table.header_error("numbered x and y columns are read by --format wide, in pairs")
    if not len(table):
        raise table.header_error("there are no rows below the header")
    if is_imagej_results(table):
        return read_imagej_results(table)
    if holds_boxes(table):
        contents = read_boxes(with_a_class(with_named_classes(table)))
    else:
        contents = read_shapes(table)
    warnings = list(contents.warnings)
    if table.has("sd") or (table.has("uncertainty") and table.has("position")):
        kind = "is a consensus" if table.has("sd") else "holds proposals"
        warnings.append(f"{source.path.name} {kind}. It was read as the marks of one annotator.")
    return replace(contents, warnings=warnings)


def _write(contents: Contents) -> Written:
    delimiter = "\t" if contents.path.suffix.lower() == ".tsv" else ","
    columns = columns_of(contents)
    return Written(table_bytes({**columns, **field_columns(contents, columns)}, delimiter))


CSV = Format(
    name="csv",
    title="CSV table",
    suffixes=(".csv", ".tsv", ".txt"),
    recognises=_recognises,
    read=one_by_one(_read),
    write=_write,
    subjects=("curves", "landmarks", "proposals", "boxes"),
    holds=("names", "fields", "occlusion"),
)
