"""Numbers as users and spreadsheets write them."""

import re
from collections.abc import Sequence, Set

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import quoted

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."})
LARGEST = 1e15
MILLIMETRES_IN = {"nm": 1e-6, "um": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1e3, "in": 25.4}

_GROUPED_BY = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
    for mark, other in (",.", ".,")
}
_TYPOGRAPHIC = str.maketrans("−－．", "--.")  # a true minus, and what East Asian keyboards type
_SPACED = re.compile(r"[+-]?\d{1,3}([\s'’]\d{3})+([.,]\d*)?")


class NumberError(ValueError):
    """The cell at `index` is at fault. The message can follow the name of its column."""

    def __init__(self, index: int, cell: str, cause: str) -> None:
        super().__init__(f"is {quoted(cell)}, which {cause}")
        self.index = index


def read_numbers(
    cells: Sequence[str], *, comma_is_decimal: bool = False, nearby: Set[str] = frozenset()
) -> Floats:
    """The values of cells from one file, with NaN for the missing ones.

    What 1,234 means is learnt from the other cells, or from the decimal marks `nearby` in their
    file, or else from `comma_is_decimal`.

    >>> read_numbers(["1,234", "0,5", "NA"]).tolist(), read_numbers(["1,234", "0.5"]).tolist()
    ([1.234, 0.5, nan], [1234.0, 0.5])
    """
    joined = "".join(cells)
    may_group = "," in joined or "_" in joined or ("." in joined and nearby == {","})
    if not may_group:
        try:
            return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            pass  # some cell needs a closer look
    decimals = decimal_marks(cells) or nearby
    if not decimals and ("," not in joined or comma_is_decimal):
        decimals = {"," if "," in joined else "."}
    return np.array(
        [_number(index, cell, decimals) for index, cell in enumerate(cancellable(cells))]
    )


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks (comma, point) that some cell uses where they cannot separate thousands."""
    joined = "".join(cells)
    present = (mark for mark in ",." if mark in joined)
    return {mark for mark in present if any(_shows_decimal(mark, cell) for cell in cells)}


def refuse_ambiguous_points(cells: Sequence[str]) -> None:
    """Refuse points that may separate thousands, in a file that shows no decimal mark.

    Beside whole numbers, 1.200 is as likely to be 1200. Raises NumberError.
    """
    index = next((index for index, cell in enumerate(cells) if "." in cell[1:]), None)
    if index is not None and any(cell.lstrip("-").isdecimal() for cell in cells):
        cause = "may hold a decimal point or thousands; save numbers with no thousands mark"
        raise NumberError(index, cells[index], f"{cause}, and with commas between the cells")


def _shows_decimal(mark: str, cell: str) -> bool:
    return mark in cell and cell != mark and not _GROUPED_BY[mark].fullmatch(cell)


def _number(index: int, cell: str, decimals: Set[str]) -> float:
    if cell.lower() in MISSING:
        return np.nan
    text = cell.translate(_TYPOGRAPHIC)
    if _SPACED.fullmatch(text):
        text = re.sub(r"[\s'’]", "", text)
    for mark, other in (",.", ".,"):
        if not _GROUPED_BY[mark].fullmatch(text):
            continue
        if other in text or decimals == {other}:
            text = text.replace(mark, "")
        elif mark == "," and decimals != {mark}:
            cause = "may hold a decimal comma or thousands; save numbers with a decimal point"
            raise NumberError(index, cell, cause)
        break
    try:
        return float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        raise NumberError(index, cell, "is not a number") from None
