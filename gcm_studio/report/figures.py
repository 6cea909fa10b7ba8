"""The report's figures, drawn from its tables with no display."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcm_studio.report.figure_style import COLOURS, figure_style
from gcm_studio.report.plain_text import one_line
from gcm_studio.report.tables import ResultTable, Series

_MOST_BARS, _MOST_NAMED, _LONGEST_NAME = 30, 12, 32


@dataclass(frozen=True)
class Chart:
    caption: str
    height: float  # inches
    draw: Callable[[Axes], None]

    def render(self, form: str) -> bytes:
        """As "svg" or "png"."""
        out = io.BytesIO()
        with figure_style():
            figure = Figure(figsize=(7.5, self.height), layout="constrained")
            self.draw(figure.add_subplot())
            unsigned = {"Date": None, "Creator": None} if form == "svg" else None
            figure.savefig(out, format=form, dpi=200, metadata=unsigned)
        return out.getvalue()


def chart_of(table: ResultTable) -> Chart | None:
    """The figure that goes with a table, if it has one and there is something to draw."""
    if not table.size:
        return None
    names, columns = table.columns[0].values, table.columns
    if table.key == "landmarks":
        return _bars("The SD of each landmark", names, columns[1:3], "SD")
    if table.key == "annotators":
        by_title = {column.title: column for column in columns}
        return _bias_and_scatter(names, by_title["Bias"], by_title["Scatter"])
    if table.key == "box-annotators":
        return _bars("Each annotator's agreement with the others", names, columns[1:3], "F1")
    if table.key == "map" or table.key.startswith("gcm"):
        return _bars(
            f"{table.title}. {table.caption.removesuffix('.')}",
            names,
            columns[1:2],
            columns[1].title,
        )
    return None


def short_name(text: str) -> str:
    return one_line(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…")


def _bars(caption: str, names: Sequence[str], columns: Sequence[Series], axis: str) -> Chart | None:
    known = [column for column in columns if not all(map(math.isnan, column.values))]
    rows = np.arange(min(len(names), _MOST_BARS))
    if not known:
        return None

    def draw(axes: Axes) -> None:
        thickness = 0.76 / len(known)
        for k, column in enumerate(known):
            middle = rows + (k - (len(known) - 1) / 2) * thickness
            values = column.values[: len(rows)]
            axes.barh(middle, values, thickness, color=COLOURS[k], label=column.title)
        axes.set_yticks(rows, [short_name(name) for name in names[: len(rows)]])
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.set_xlabel(axis if len(known) > 1 else known[0].title)
        axes.grid(axis="x")
        if len(known) > 1:
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(known))

    part = f": the first {len(rows)} of {len(names):,}" if len(rows) < len(names) else ""
    return Chart(f"{caption}{part}.", 1.0 + 0.22 * len(rows), draw)


def _bias_and_scatter(names: Sequence[str], bias: Series, scatter: Series) -> Chart | None:
    x, y = np.array(bias.values), np.array(scatter.values)
    known = np.flatnonzero(~np.isnan(x + y))
    if not len(known):
        return None

    def draw(axes: Axes) -> None:
        axes.scatter(x[known], y[known], s=26, color=COLOURS[0], alpha=0.7, linewidths=0)
        width, height = 1.25 * x[known].max() or 1.0, 1.1 * y[known].max() or 1.0
        named: list[int] = []
        for k in known[np.argsort(-np.hypot(x, y)[known])][:_MOST_NAMED]:
            crowded = (abs(x[named] - x[k]) < 0.18 * width) & (abs(y[named] - y[k]) < 0.05 * height)
            if not crowded.any():
                named.append(k)
                axes.annotate(
                    short_name(names[k]), (x[k], y[k]), (5, 2), textcoords="offset points"
                )
        axes.set(xlim=(-0.02 * width, width), ylim=(0, height), xlabel="Bias", ylabel="Scatter")
        axes.grid()

    return Chart("Each annotator's bias and scatter. The farthest are named.", 3.6, draw)
