"""Items in groups by a field, or along its numbers, for colouring a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.text import natural_order

_MOST_CODES = 6  # a field with no more numbers than this holds the codes of groups
_NO_NUMBER = frozenset({"", "-", "?", ".", "na", "n/a", "nan"})


@dataclass(frozen=True)
class FieldGroups:
    field: str
    rows: dict[str, NDArray[np.intp]]  # by value, in natural order; "" is last, for no value
    numbers: Floats | None  # for each item, if the field is a quantity; NaN where it has none


def field_groups(study: Study, items: Sequence[str], field: str) -> FieldGroups:
    values = [study.data(item).fields.get(field, "") for item in items]
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        rows.setdefault(value, []).append(row)
    order = sorted(rows, key=lambda value: (not value, natural_order(value)))
    return FieldGroups(field, {value: np.array(rows[value]) for value in order}, _numbers(values))


def _numbers(values: Sequence[str]) -> Floats | None:
    """
    >>> _numbers(["1", "2,5", "3", "4", "5", "6", "7", "NA"]).tolist()
    [1.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, nan]
    >>> _numbers(["1", "2", "1"]), _numbers([*"1234567", "north"])
    (None, None)
    """
    texts = ["nan" if one.casefold() in _NO_NUMBER else one.replace(",", ".") for one in values]
    try:
        numbers = np.array([float(text) for text in texts])
    except ValueError:
        return None
    known = np.unique(numbers[~np.isnan(numbers)])
    return numbers if len(known) > _MOST_CODES and np.isfinite(known).all() else None
