"""Items' scales, and lengths in millimetres. Coordinates are never rescaled."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.geodesic import GcmFigure
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "µm": 0.001, "m": 1000.0, "in": 25.4}
SCALE_UNITS = ("mm/px", "µm/px", "px/mm", "px/µm", "px/cm", "px/in")

_TYPED_SCALE = re.compile(r"(?P<number>.*?)\s*(/\s*(px|pixel)|(px|pixels?)\s*/\s*(?P<per>\w+))")
_SPELLINGS = {"um": "µm", "\N{GREEK SMALL LETTER MU}m": "µm"} | {one: one for one in MILLIMETRES}
_SHORTEST, _LONGEST = 1e-9, 1e9


@dataclass(frozen=True, eq=False)
class LengthUnit:
    """The one unit in which lengths on several items can be shown together."""

    name: str
    factors: Floats  # by item, from its coordinates to this unit
    remark: str = ""  # why it is not mm, where some of the items have a scale

    def of_figure(self, figure: GcmFigure) -> float | None:
        """A gcm figure whose rows are these items: each term takes the scale where it lands."""
        return GcmFigure(figure.sums * self.factors[:, None], figure.counts).value


def length_unit(items: Iterable[Item], otherwise: str = "units") -> LengthUnit:
    """Millimetres if every item has a scale, and otherwise the coordinates' own unit.

    >>> length_unit([Item("a", "a", scale=0.5), Item("b", "b")]).remark
    'Lengths are not in mm, because 1 of the 2 specimens or images has no scale.'
    """
    scales = np.array([item.scale or np.nan for item in items], dtype=np.float64)
    lacking = int(np.isnan(scales).sum())
    if len(scales) and not lacking:
        return LengthUnit("mm", scales)
    remark = (
        f"Lengths are not in mm, because {lacking:,} of the {len(scales):,} specimens or images "
        f"{'has' if lacking == 1 else 'have'} no scale."
    )
    return LengthUnit(otherwise, np.ones(len(scales)), remark if lacking < len(scales) else "")


def typed_millimetres(text: str, unit: str = "mm") -> float:
    """A length as it is typed. A unit in the text counts before `unit`.

    >>> typed_millimetres("2,5 cm"), typed_millimetres("2", "in")
    (25.0, 50.8)
    """
    number = text.strip().lower()
    for spelling in sorted(_SPELLINGS, key=len, reverse=True):
        if number.endswith(spelling):
            number, unit = number.removesuffix(spelling).strip(), _SPELLINGS[spelling]
            break
    try:
        length = float(read_numbers([number])[0]) * MILLIMETRES[unit]
    except NumberError as error:
        raise StudioError(f"The length {error}.") from error
    if math.isnan(length):
        raise StudioError("Type the real length between the two points.")
    if not _SHORTEST <= length <= _LONGEST:
        raise StudioError("The length must be above zero, and at most 1,000 km.")
    return length


def typed_scale(text: str, unit: str) -> float:
    """Millimetres a pixel, from a number in one of `SCALE_UNITS`. A typed unit counts first.

    >>> typed_scale("2,5", "µm/px"), typed_scale("200", "px/mm"), typed_scale("4 px/cm", "mm/px")
    (0.0025, 0.005, 2.5)
    """
    typed = _TYPED_SCALE.fullmatch(text.strip().lower())
    number, inverse = (typed["number"], False) if typed else (text, unit.startswith("px"))
    length = unit.replace("px", "").strip("/")
    if typed and typed["per"] in _SPELLINGS:
        inverse, length = True, _SPELLINGS[typed["per"]]
    if number.strip()[-1:].isalpha():  # its own unit of length
        inverse = False
    try:
        millimetres = typed_millimetres(number, length)
    except StudioError as error:
        raise StudioError("Type the scale as a number above zero, such as 0.0125.") from error
    return MILLIMETRES[length] ** 2 / millimetres if inverse else millimetres


def scale_between(start: Floats, end: Floats, millimetres: float) -> float:
    """Millimetres a unit, from two points that lie a known length apart."""
    span = math.dist(start, end)
    if not span:
        raise StudioError("The two points are in the same place. Drag them apart.")
    return millimetres / span


def set_scale(items: Iterable[Item], scale: float | None, *, shown: str = "") -> Change:
    """Set the items' scale, or remove it with None. `shown` is the item that undo returns to."""
    changed = tuple(replace(item, scale=scale) for item in items if item.scale != scale)
    which = changed[0].name if len(changed) == 1 else f"{len(changed):,} specimens or images"
    return Change(f"{'set' if scale else 'remove'} the scale of {which}", changed, item=shown)
