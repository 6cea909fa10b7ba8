"""Figures of a run of landmarks: the share within a distance, the verdict, and the bias."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import PercentFormatter

from gcm_studio.project.comparing.differences import Standing
from gcm_studio.project.predictions.bias import Bias
from gcm_studio.project.predictions.errors import ErrorUnit, LandmarkErrors
from gcm_studio.project.predictions.verdict import AnnotatorVerdict
from gcm_studio.report.figure_style import COLOURS
from gcm_studio.report.figures import Chart, short_name
from gcm_studio.report.shape_figures import GREY, MOST_NAMED, as_image, height_for, magnification

_LOOKS = {
    Standing.BETTER: (COLOURS[0], "<"),
    Standing.ALIKE: ("#6b7484", "o"),
    Standing.WORSE: ("#d55e00", ">"),
    Standing.UNKNOWN: (GREY, "x"),
}


def within_chart(errors: LandmarkErrors) -> Chart | None:
    if not errors.units:
        return None
    unit = ErrorUnit.MM if ErrorUnit.MM in errors.units else ErrorUnit.OWN

    def draw(axes: Axes) -> None:
        for landmark in errors.pairs.landmarks:
            axes.plot(*errors.curve(unit, landmark), color=GREY, linewidth=0.6, alpha=0.7)
        limits, shares = errors.curve(unit)
        axes.plot(limits, shares, color=COLOURS[0], linewidth=2.2)
        axes.set(xlim=(0, limits[-1]), ylim=(0, 1.01), xlabel=f"Distance ({errors.label(unit)})")
        axes.set_ylabel("Share within it")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()

    caption = (
        "The share of true landmarks with a prediction within a distance: all, and each (thin)."
    )
    return Chart(caption, 3.2, draw)


def verdict_chart(verdict: AnnotatorVerdict) -> Chart:
    known = [row for row in verdict.by_landmark.values() if row.points]
    rows = [verdict.overall, *sorted(known, key=lambda row: -row.difference.value)[:MOST_NAMED]]

    def draw(axes: Axes) -> None:
        axes.axvline(0, color=GREY, linewidth=1)
        for standing, (colour, marker) in _LOOKS.items():
            own = {n: r.difference for n, r in enumerate(rows) if r.difference.verdict == standing}
            for n, one in own.items():
                if one.interval:
                    axes.hlines(n, *one.interval, color=colour)
            if own:
                values = [one.value for one in own.values()]
                axes.plot(values, list(own), marker, color=colour, label=standing.capitalize())
        axes.set_yticks(range(len(rows)), [short_name(row.name) for row in rows])
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.set_xlabel(f"The run's error less the annotators' ({verdict.unit})")
        axes.grid(axis="x")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(_LOOKS))

    part = f": the worst {MOST_NAMED} of {len(known):,}" if len(known) > MOST_NAMED else ""
    caption = f"Each landmark's difference in mean error, with its 95% interval{part}."
    return Chart(caption, 1.1 + 0.2 * len(rows), draw)


def bias_chart(bias: Bias) -> Chart | None:
    known, magnify = bias.counts > 0, bias.magnify
    shape, ellipses = bias.mean_shape[known], bias.ellipses(magnify)[known]
    if not known.any() or not np.ptp(ellipses, axis=(0, 1)).any():
        return None
    colours = np.where(bias.biased[known], _LOOKS[Standing.WORSE][0], _LOOKS[Standing.ALIKE][0])
    extent = np.vstack([shape, *ellipses])

    def draw(axes: Axes) -> None:
        links = [bias.mean_shape[list(link)] for link in bias.links]
        axes.add_collection(LineCollection(links, colors=GREY, linewidths=0.8))
        styles = ["solid" if one else "dashed" for one in bias.biased[known]]
        outlines = PolyCollection(list(ellipses), facecolors="none", edgecolors=list(colours))
        outlines.set(linestyle=styles, linewidth=0.7, alpha=0.7)
        axes.add_collection(outlines)
        axes.scatter(shape[:, 0], shape[:, 1], s=12, color=COLOURS[0], zorder=3)
        steps = magnify * bias.offsets[known]
        axes.quiver(
            *shape.T, *steps.T, color=colours, angles="xy", scale_units="xy", scale=1, width=0.004
        )
        for k in np.flatnonzero(known).tolist() if len(shape) <= MOST_NAMED else ():
            axes.annotate(
                short_name(bias.names[k]), bias.mean_shape[k], (4, 4), textcoords="offset points"
            )
        as_image(axes, extent, y_up=bias.y_up)

    caption = (
        "The mean shape, with each landmark's mean offset and an ellipse that holds 95% of its "
        f"predictions{magnification(magnify)}. A solid ellipse is of a biased landmark."
    )
    return Chart(caption, height_for(extent), draw)
