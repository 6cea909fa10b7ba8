"""Rows of coordinates in text files, and the landmarks that only their order names."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import MarkEntry, PointSet
from gcm_studio.formats.parsing.numbers import LARGEST, NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

THREE_D = "the points are 3D, and only 2D points can be read"
SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]{3,}[!?])")  # as #DIV/0!, which is not a comment
_FEWEST_IN_A_LOOP = 8  # vertices
_BLOCK_OF_LINES = re.compile(r".{1,10000}[^\n]*\n?", re.DOTALL)
_SEPARATOR = r'\s*;\s*|\s*,\s+|\s+|","'


@dataclass(frozen=True, slots=True)
class TextRow:
    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        """
        >>> [TextRow(1, text).cells for text in ("1,5 2,5", "1.5, 2.5", "1,2", '"1,5";2')]
        [['1,5', '2,5'], ['1.5', '2.5'], ['1', '2'], ['1,5', '2']]
        """
        text = self.text.strip(",;")
        cells = re.split(
            _SEPARATOR, text, flags=re.ASCII
        )  # a no-break space may separate thousands
        if len(cells) == 1:
            cells = text.split() if text.split()[1:] else text.split(",")
        return [cell.strip().strip('"') for cell in cells]


def rows_of(source: Source) -> Iterator[TextRow]:
    """The lines that hold something, without `#` comments."""
    # In blocks, since only the first few lines of a large table are asked for.
    blocks = (block[0].splitlines() for block in _BLOCK_OF_LINES.finditer(source.text))
    for line, text in enumerate(cancellable(chain.from_iterable(blocks)), start=1):
        text = text.strip()
        is_comment = text.startswith(("#", "```")) and not SPREADSHEET_ERROR.match(text)
        if text.strip(" \t,;\xa0\x1a") and not is_comment:
            yield TextRow(line, text)


def read_points(source: Source, rows: Sequence[TextRow], item: str) -> Floats:
    """The points (n, 2) of one item, with NaN for those written as missing."""

    def error(index: int, cause: str) -> Exception:
        return source.error(f"{cause} (in {quoted(item)})", rows[index].line)

    cells = [row.cells for row in cancellable(rows)]
    width = 3 if cells and all(len(own) == 3 for own in cells) else 2
    for index, own in enumerate(cells):
        if len(own) != width:
            raise error(index, f"expected x and y, but found {quoted(rows[index].text)}")
    try:
        flat = read_numbers([cell for own in cells for cell in own], comma_is_decimal=True)
    except NumberError as fault:
        raise error(fault.index // width, f"a coordinate {fault}") from fault
    values = flat.reshape(-1, width)
    if np.nan_to_num(values[:, 2:]).any():
        raise error(0, THREE_D)
    points = np.ascontiguousarray(values[:, :2])
    if (faulty := unusable(points)).size:
        raise error(faulty[0], f"{quoted(rows[faulty[0]].text)} is not a usable point")
    return points


def unusable(points: Floats) -> np.ndarray:
    """The rows that are neither a point nor wholly absent."""
    return np.flatnonzero(~(np.abs(points) < LARGEST).all(axis=1) & ~np.isnan(points).all(axis=1))


def ends_meet(vertices: Floats) -> bool:
    """Whether a trace of several points ends within about a step of its start."""
    steps = np.hypot(*np.diff(vertices, axis=0, append=vertices[:1]).T)
    return len(steps) >= _FEWEST_IN_A_LOOP and bool(steps[-1] <= 1.5 * steps[:-1].max())


def point_or_none(place: Sequence[float]) -> tuple[float, float] | None:
    x, y = place
    return None if math.isnan(x) else (x, y)


def landmark_name(index: int) -> str:
    return f"LM{index + 1}"


def check_landmarks(counts: Sequence[int], file: Path) -> None:
    """Check the specimens' landmark counts against the limits, before any mark is made."""
    limits.LANDMARKS.check(max(counts, default=0), file)
    limits.MARKS.check(sum(counts), file)


def numbered_marks(sets: Sequence[PointSet], file: Path) -> list[MarkEntry]:
    check_landmarks([len(each.points) for each in sets], file)
    return [
        MarkEntry(each.item, landmark_name(index), point_or_none(place), line=each.line)
        for each in cancellable(sets)
        for index, place in enumerate(each.points.tolist())
    ]


def renamed_warning(source: Source, given: Sequence[str], kept: Sequence[str]) -> list[str]:
    if later := [new for old, new in zip(given, kept, strict=True) if new != old]:
        return [f"{source.path.name} uses names twice. The later specimens are {listed(later)}."]
    return []


def commonest(counts: Iterable[int]) -> int:
    """The most frequent count: the largest if several tie, and 0 if there is none."""
    uses = Counter(counts)
    return max(uses, key=lambda number: (uses[number], number), default=0)


def odd_counts(counts: dict[str, int], noun: str) -> str:
    """A warning that names the specimens whose count is not the commonest, or else "".

    >>> odd_counts({"a": 3, "b": 3, "c": 2}, "landmark")
    'Most specimens have 3 landmarks, but not c (2).'
    """
    expected = commonest(counts.values())
    odd = [f"{item} ({number})" for item, number in counts.items() if number != expected]
    return f"Most specimens have {counted(expected, noun)}, but not {listed(odd)}." if odd else ""
