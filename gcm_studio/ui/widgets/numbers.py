"""How many digits a figure is shown with."""

import numpy as np
from numpy.typing import ArrayLike


def number_style(values: ArrayLike, digits: int = 3) -> str:
    """A format that gives the largest of some values `digits` significant digits, or more.

    >>> number_style([0.0123, 0.004]).format(0.004), number_style(1234.5).format(1234.5)
    ('0.0040', '1,234')
    """
    largest = np.nanmax(np.abs(values), initial=0.0) or 1.0
    return f"{{:,.{np.clip(digits - 1 - int(np.floor(np.log10(largest) + 1e-9)), 0, 9)}f}}"


def length_text(length: float, scale: float | None, on_image: bool = False) -> str:
    """A length on one item, in millimetres if the item has a scale.

    >>> length_text(5.0, 0.1), length_text(5.0, None)
    ('0.500 mm', '5.00 units')
    """
    shown = length * (scale or 1.0)
    unit = "mm" if scale else "px" if on_image else "units"
    return f"{number_style(shown).format(shown)} {unit}"
