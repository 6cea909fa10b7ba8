"""The n-th line of a plot: a colour and a symbol, so that colour is never the only cue."""

from typing import Any

from numpy.typing import ArrayLike

from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.widgets.plots.plot import plot_pen

_CHARACTERS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "star": "★", "+": "✚"}


def series_symbol(index: int) -> str:
    """By its name in pyqtgraph."""
    return list(_CHARACTERS)[index % len(_CHARACTERS)]


def series_character(index: int) -> str:
    return _CHARACTERS[series_symbol(index)]


def plot_series(
    plot: Any, index: int, x: ArrayLike, y: ArrayLike, *, width: float = 1.2, size: int = 7
) -> Any:
    """Returns the `pyqtgraph.PlotDataItem`."""
    return plot.plot(
        x,
        y,
        pen=plot_pen(series_colour(index), width),
        antialias=True,
        symbol=series_symbol(index),
        symbolSize=size,
        symbolBrush=series_colour(index),
        symbolPen=None,
    )
