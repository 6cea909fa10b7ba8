"""Figures of shape space: the PCA scatter, the overlay, and deformation grids."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.shape_space.deformation import deformation_grid, magnified
from gcm_studio.project.items.field_groups import FieldGroups, field_groups
from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.report.figure_style import GROUP_COLOURS
from gcm_studio.report.figures import Chart, short_name
from gcm_studio.storage.atomic import replace_file
from gcm_studio.text import counted

_MARKERS = "os^Dv*P"
GREY, _INK = "#9aa3b4", "#1c2230"
_MOST_GROUPS = 20  # in a legend
_MOST_VECTORS = 20_000  # dots: more are one embedded image in an SVG, which editors can still open
MOST_NAMED = 40  # landmarks


def save_shape_figure(
    path: Path,
    space: ShapeSpace,
    kind: str = "scatter",
    axes: tuple[int, int] = (0, 1),
    field: str = "",
    reference: Floats | None = None,
    target: Floats | None = None,
    magnify: float = 1.0,
    repeats: bool = True,
) -> None:
    """Write a "scatter", "overlay" or "grid". A grid with no target shows the ends of the axes."""
    form = path.suffix.lower().removeprefix(".")
    if form not in ("svg", "png"):
        raise StudioError(f"A figure is saved as SVG or PNG, so {path.name} must end in one.")
    if kind == "scatter":
        chart = scatter_chart(space, axes, field, repeats=repeats)
    elif kind == "overlay":
        chart = overlay_chart(space, field)
    elif target is None:
        chart = extremes_chart(space, axes, magnify)
    else:
        chart = grid_chart(space, space.mean if reference is None else reference, target, magnify)
    try:
        replace_file(path, chart.render(form))
    except OSError as error:
        raise StudioError(f"{path} cannot be written: {error.strerror or error}.") from error


def scatter_chart(
    space: ShapeSpace,
    components: tuple[int, int] = (0, 1),
    field: str = "",
    *,
    repeats: bool = True,
) -> Chart:
    scores, own = space.scores[:, components], space.repeats
    groups = field_groups(space.study, space.items, field)
    has_repeats, estimated = repeats and len(own.row) > 0, space.estimated.any(axis=1)
    size = 26 if len(scores) < 500 else 10

    def draw(axes: Axes) -> None:
        axes.axhline(0, color="#e6e9ef", zorder=0)
        axes.axvline(0, color="#e6e9ef", zorder=0)
        keys = _draw_groups(axes, scores[:, None], groups, size)
        title = short_name(field) if keys else None
        if has_repeats:
            ends = own.scores[:, components]
            spokes = list(np.stack([scores[own.row], ends], axis=1))
            axes.add_collection(LineCollection(spokes, colors=GREY, linewidths=0.6, zorder=0.5))
            keys.append((_dots(axes, ends, 5, _INK, zorder=0.6), "Repeats"))
        if estimated.any():
            rings = _dots(
                axes, scores[estimated], 3 * size, "none", edgecolors=_INK, linewidths=0.6
            )
            keys.append((rings, "With estimated points"))
        _legend(axes, keys, title)
        axes.set(xlabel=space.axis_label(components[0]), ylabel=space.axis_label(components[1]))
        axes.set_aspect("equal", adjustable="datalim")

    caption = f"Principal components of the shapes of {counted(len(scores), 'specimen')}"
    caption += f", by {field}." if field else "."
    if has_repeats:
        caption += " Lines join each specimen to its repeats."
    return Chart(caption, 4.8, draw)


def _draw_groups(
    axes: Axes, points: Floats, groups: FieldGroups, size: float, **style: Any
) -> list[tuple[PathCollection, str]]:
    """Draws (specimens, points, 2) in their groups' colours, and returns the legend's entries."""
    field, keys = groups.field, []
    if groups.numbers is not None:
        _dots(axes, points[np.isnan(groups.numbers)].reshape(-1, 2), size, GREY, **style)
        numbers = np.repeat(groups.numbers, points.shape[1])
        ramp = {"cmap": "viridis", "vmin": groups.span[0], "vmax": groups.span[1]}
        dots = _dots(axes, points.reshape(-1, 2), size, numbers, **ramp, **style)
        axes.figure.colorbar(dots, label=short_name(field))
        return []
    for value, rows in groups.rows.items():
        k = groups.series[value]
        colour = GROUP_COLOURS[k % len(GROUP_COLOURS)] if value or not field else GREY
        marker = _MARKERS[k % len(_MARKERS)] if value else "o"
        dots = _dots(axes, points[rows].reshape(-1, 2), size, colour, marker=marker, **style)
        dots.set_zorder(1 if value or not field else 0.9)
        if field:
            keys.append((dots, f"{short_name(value) or 'No value'} ({len(rows):,})"))
    return keys[:_MOST_GROUPS]


def _legend(axes: Axes, keys: list[tuple[PathCollection, str]], title: str | None) -> None:
    if keys:
        dots, labels = zip(*keys, strict=True)
        axes.legend(dots, labels, title=title, loc="upper left", bbox_to_anchor=(1, 1))


def overlay_chart(space: ShapeSpace, field: str = "") -> Chart:
    def draw(axes: Axes) -> None:
        points = space.aligned.reshape(-1, 2)
        is_dense = len(points) > _MOST_VECTORS
        if field:
            groups = field_groups(space.study, space.items, field)
            keys = _draw_groups(axes, space.aligned, groups, 9, alpha=0.7, rasterized=is_dense)
            _legend(axes, keys, short_name(field))
        else:
            _dots(axes, points, 4, GREY, alpha=0.6, rasterized=is_dense)
        _draw_shape(axes, space, space.mean, _INK if field else GROUP_COLOURS[0])
        if len(space.landmarks) <= MOST_NAMED:
            for name, (x, y) in zip(
                space.point_names, space.mean[: len(space.landmarks)], strict=False
            ):
                axes.annotate(short_name(name), (x, y), (5, 4), textcoords="offset points")
        as_image(axes, points, y_up=space.y_up)

    caption = "All specimens after Procrustes superimposition, and their mean shape."
    return Chart(caption, height_for(space.mean), draw)


def grid_chart(space: ShapeSpace, reference: Floats, target: Floats, magnify: float = 1.0) -> Chart:
    draw = partial(_draw_grid, space=space, reference=reference, target=target, magnify=magnify)
    return Chart(f"Thin-plate-spline grid{magnification(magnify)}.", height_for(space.mean), draw)


def extremes_chart(
    space: ShapeSpace, components: Sequence[int] = (0, 1), magnify: float = 1.0
) -> Chart:
    def draw(axes: Axes) -> None:
        axes.set_axis_off()
        panels = axes.figure.subplots(len(components), 2, squeeze=False)
        for k, pair in zip(components, panels, strict=True):
            ends = {"least": space.scores[:, k].min(), "greatest": space.scores[:, k].max()}
            for panel, (name, score) in zip(pair, ends.items(), strict=True):
                _draw_grid(panel, space, space.mean, space.shape_at({k: score}), magnify)
                panel.set_title(f"{space.axis_label(k)}, {name} score", fontsize=9)
        axes.remove()

    caption = (
        "Thin-plate-spline grids from the mean shape, in grey, to the least and greatest score on "
        f"each component{magnification(magnify)}."
    )
    return Chart(caption, len(components) * (height_for(space.mean) / 2 + 0.4), draw)


def _dots(axes: Axes, points: Floats, size: Any, colour: Any, **style: Any) -> PathCollection:
    return axes.scatter(points[:, 0], points[:, 1], size, colour, **{"linewidths": 0, **style})


def magnification(magnify: float) -> str:
    return "" if magnify == 1 else f", magnified {magnify:g} times"


def height_for(shape: Floats) -> float:
    width, height = np.ptp(shape, axis=0)
    return float(np.clip(7.5 * height / max(width, 1e-9) + 0.8, 2.5, 6.0))


def _draw_grid(
    axes: Axes, space: ShapeSpace, reference: Floats, target: Floats, magnify: float
) -> None:
    lines = deformation_grid(reference, target, magnify=magnify)
    axes.add_collection(LineCollection(lines, colors="#c3c9d4", linewidths=0.6, zorder=0))
    _draw_shape(axes, space, reference, GREY)
    _draw_shape(axes, space, magnified(reference, target, magnify))
    as_image(axes, np.vstack(lines), y_up=space.y_up)


def _draw_shape(
    axes: Axes, space: ShapeSpace, shape: Floats, colour: str = GROUP_COLOURS[0]
) -> None:
    links = [shape[list(link)] for link in space.links]
    axes.add_collection(LineCollection(links, colors=colour, linewidths=1.2))
    _dots(axes, shape, np.where(space.used.is_semilandmark, 5, 22), colour, zorder=3)


def as_image(axes: Axes, points: Floats, *, y_up: bool) -> None:
    """With no axes, and the way up that the photographs are."""
    margin = 0.04 * np.ptp(points, axis=0).max()
    (left, low), (right, high) = points.min(axis=0) - margin, points.max(axis=0) + margin
    axes.set(xlim=(left, right), ylim=(low, high) if y_up else (high, low), aspect="equal")
    axes.set_axis_off()
