"""The protocol's guide image, as a figure of the report."""

from contextlib import suppress
from pathlib import Path

from matplotlib.axes import Axes

from gcm_studio.errors import InputError
from gcm_studio.formats.images.reading import image_size, read_thumbnail
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.report.figure_style import COLOURS
from gcm_studio.report.figures import Chart

_IMAGE_SIDE = 800
_BADGE = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}


def guide_chart(study: Study, folder: Path) -> Chart | None:
    """The guide's chart, drawn without its image if that is lost. `folder` is the project's."""
    guide = find_guide(study)
    if guide is None or not guide.points:
        return None
    item = study.items_and_guides[guide.item]
    pixels, width, height = None, 0, 0
    if item.image:
        with suppress(InputError):
            width, height = image_size(folder / item.image)
            pixels = read_thumbnail(folder / item.image, _IMAGE_SIDE)

    def draw(axes: Axes) -> None:
        if pixels is not None:
            bottom, top = (0, height) if item.y_up else (height, 0)
            axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=(0, width, bottom, top))
        for curve in study.data(item.id).curves.values():
            axes.plot(*curve.path.T, color="#626b7d" if pixels is None else COLOURS[1], linewidth=1)
        for number, landmark in enumerate(study.landmarks, start=1):
            if landmark in guide.points:
                x, y = guide.points[landmark]
                axes.plot(x, y, "o", color=COLOURS[0], markeredgecolor="white", markersize=6)
                axes.annotate(str(number), (x, y), (5, 4), textcoords="offset points", bbox=_BADGE)
        axes.yaxis.set_inverted(not item.y_up)
        axes.set_aspect("equal")
        axes.set_axis_off()

    return Chart(f"The guide image, {item.name}, numbered in the order of marking.", 3.8, draw)
