"""Items in groups by a field, or along its numbers, for colouring a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.text import natural_order

MOST_GROUPS = 84  # after which a colour would come again with the same marker
_MOST_CODES = 6  # a field with no more numbers than this holds the codes of groups
_NO_NUMBER = frozenset({"", "-", "?", ".", "na", "n/a", "nan"})


@dataclass(frozen=True)
class FieldGroups:
    field: str
    rows: dict[str, NDArray[np.intp]]  # by value, in natural order; "" is last, for no value
    numbers: Floats | None  # for each item, if the field is a quantity; NaN where it has none
    series: dict[str, int]  # each value's place among the colours and markers
    span: tuple[float, float] = (0, 1)  # the ends of a quantity's ramp


def field_groups(study: Study, items: Sequence[str], field: str) -> FieldGroups:
    """Colours follow the whole project's values, so a subset leaves them as they were."""
    whole = study.whole or study
    values = [study.data(item).fields.get(field, "") for item in items]
    known = {*values, *(whole.data(item).fields.get(field, "") for item in whole.items)}
    order = sorted(known, key=lambda value: (not value, natural_order(value), value))
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        rows.setdefault(value, []).append(row)
    grouped = {value: np.array(rows[value]) for value in order if value in rows}
    ranked = order if len(known - {""}) <= MOST_GROUPS else grouped
    series = {value: place for place, value in enumerate(ranked)}
    if (numbers := _numbers(order)) is None:
        return FieldGroups(field, grouped, None, series)
    number_of = dict(zip(order, numbers.tolist(), strict=True))
    own = np.array([number_of[value] for value in values])
    span = float(np.nanmin(numbers)), float(np.nanmax(numbers))
    return FieldGroups(field, grouped, own, series, span)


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
