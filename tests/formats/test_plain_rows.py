"""A table that is read all at once gives what it gives when read row by row."""

import pytest

from gcm_studio.errors import InputError
from gcm_studio.formats.parsing import table as module
from gcm_studio.formats.parsing.table import ParsedTable, find_header
from gcm_studio.formats.shapes.point_rows import rows_of
from gcm_studio.formats.source import Source

ROWS = "shape,x,y\na,1,2\nb,3,4\nc,5,6\n"
AT_ONCE = [
    ROWS,
    ROWS.rstrip(),
    ROWS + "\n\n",
    ROWS.replace("\n", "\r\n"),
    ROWS.replace(",", ";"),
    ROWS.replace(",", "\t"),
    ROWS.replace(",", " , "),
    "\ufeffMy wings\n\n" + ROWS,
    ROWS + "left wing,\xa07,8\t\n",
    ROWS + "é\u2028f,,\n",
    ROWS + "total,9,12\n",
    ROWS.replace("a,1,2", "unit,px,px"),
]
BY_ROW = [
    ROWS + extra + "\nz,0,0\n"
    for extra in ("", ",,", "# note,,", "shape,x,y", '"d, e",7,8', "d,7", "d,7,8,9", "d,7,8\re,1,1")
]


def outcome(path):
    source = Source(path)
    try:
        table = ParsedTable(source, find_header(source))
    except InputError as error:
        return str(error)
    return table.lines, [table.cells_at(place) for place in range(3)], table.warnings


@pytest.mark.parametrize("text", AT_ONCE + BY_ROW)
def test_both_ways_agree(text, tmp_path, monkeypatch):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    with monkeypatch.context() as patch:
        patch.setattr(ParsedTable, "_read_plain_rows", lambda _: False)
        expected = outcome(path)
    monkeypatch.setattr(module, "_LINES_AT_ONCE", 2)
    if text in AT_ONCE:
        monkeypatch.delattr(ParsedTable, "_rows")
    assert outcome(path) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_lines_keep_their_numbers_in_a_long_file(end, tmp_path):
    text = end.join(f"{n} 1" for n in range(5000))
    (tmp_path / "points.txt").write_bytes(text.encode())
    found = [(row.line, row.text) for row in rows_of(Source(tmp_path / "points.txt"))]
    assert found == [(n, line) for n, line in enumerate(text.splitlines(), 1) if line]
