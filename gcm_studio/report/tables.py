"""A table of results, the same in the window, the terminal, the report, CSV and LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.analysis.landmarks import Spot
from gcm_studio.report.plain_text import aligned, latex

UNDEFINED = "–"
COUNT, SHARE = "{:,.0f}", "{:.3f}"

_LATEX_SYMBOLS = str.maketrans({"σ": r"$\sigma$", "×": r"$\times$"})


PROBABILITY = "{:.3f}"


@dataclass(frozen=True)
class Series:
    """One column. Its title is never a user's text."""

    title: str
    values: Sequence[Any]
    style: str = ""  # a format for numbers, where NaN is undefined; none for text
    meaning: str = ""
    csv_title: str = ""  # where the CSV header, which programs read, differs from the title
    csv_values: Sequence[Any] = ()  # likewise

    def text(self, row: int) -> str:
        return number(self.values[row], self.style) if self.style else str(self.values[row])


@dataclass(frozen=True)
class ResultTable:
    key: str  # names its files
    title: str
    caption: str  # with no rows, it says why
    columns: Sequence[Series] = ()
    spots: Sequence[Spot | None] = ()  # where each row's marks differ most

    @property
    def size(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def main_figures(self) -> Floats:
        """The first column of numbers that has any."""
        numbers = (np.array(c.values, dtype=np.float64) for c in self.columns if c.style)
        return next((one for one in numbers if not np.isnan(one).all()), np.zeros(self.size))

    def cells(self, most: int | None = None) -> list[list[str]]:
        return [[column.text(row) for column in self.columns] for row in range(self.size)[:most]]


def number(value: float, style: str) -> str:
    return UNDEFINED if math.isnan(value) else style.format(value)


def style_for(values: Sequence[float], sign: str = "") -> str:
    """The format that gives the middle value three significant digits.

    >>> style_for([0.01234, math.nan]).format(0.01234)
    '0.0123'
    """
    sizes = sorted(abs(value) for value in values if abs(value) > 0)
    middle = sizes[len(sizes) // 2] if sizes else 1.0
    places = min(max(2 - math.floor(math.log10(middle)), 0), 6)
    return f"{{:{sign},.{places}f}}"


def measure(
    title: str, values: Sequence[float], meaning: str = "", sign: str = "", csv_title: str = ""
) -> Series:
    """A column of lengths or the like, whose size is not known beforehand."""
    return Series(title, values, style_for(values, sign), meaning, csv_title)


def table_text(table: ResultTable, most: int) -> str:
    lines = [table.title, table.caption]
    if table.size:
        lines += aligned([[column.title for column in table.columns], *table.cells(most)])
    if table.size > most:
        lines.append(f"… and {table.size - most:,} more rows, which --json gives.")
    return "\n".join(lines)


def table_csv(table: ResultTable) -> bytes:
    return table_bytes({c.csv_title or c.title: c.csv_values or c.values for c in table.columns})


def table_latex(table: ResultTable) -> bytes:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(latex(cell).translate(_LATEX_SYMBOLS) for cell in cells) + r" \\"

    sides = "".join("r" if column.style else "l" for column in table.columns)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", line([c.title for c in table.columns])]
    lines += [r"\hline", *map(line, table.cells()), r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines).encode()
