"""All outlines over their images, on one page."""

import math
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_thumbnail
from gcm_studio.model.study import Study
from gcm_studio.report.figure_style import COLOURS, figure_style

MOST_ITEMS = 400
_INCHES = 1.8


@figure_style()
def contact_sheet(study: Study, folder: Path, curve: str, notes: Mapping[str, str]) -> bytes:
    """A PNG of the first `MOST_ITEMS` items, with those that have a note first."""
    items = sorted(study.items.values(), key=lambda item: item.id not in notes)[:MOST_ITEMS]
    columns = max(1, round(len(items) ** 0.5))
    rows = math.ceil(len(items) / columns)
    figure = Figure((columns * _INCHES, rows * _INCHES))
    for index, item in enumerate(items):
        row, column = divmod(index, columns)
        left, bottom = (column + 0.04) / columns, (rows - row - 0.96) / rows
        axes = figure.add_axes((left, bottom, 0.92 / columns, 0.76 / rows), aspect="equal")
        axes.set_axis_off()
        axes.yaxis.set_inverted(not item.y_up)
        if item.image and item.width and item.height:
            with suppress(StudioError):  # its note says why
                heights = (0, item.height) if item.y_up else (item.height, 0)
                pixels = read_thumbnail((folder / item.image).resolve(), 200)
                axes.imshow(pixels, cmap="gray", extent=(0, item.width, *heights))
        if shape := study.data(item.id).curves.get(curve):
            axes.plot(*shape.path.T, color=COLOURS[1], linewidth=1, clip_on=False)
        title = f"{item.name[-30:]}\n{notes.get(item.id, '')[:32]}".strip()
        colour = "#c4420a" if item.id in notes else "black"
        axes.set_title(title, fontsize=7, color=colour, pad=2)
    page = BytesIO()
    figure.savefig(page, format="png", dpi=110)
    return page.getvalue()
