"""The photograph and the fields of the specimen under the pointer."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QWidget

from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.ui.canvas.backdrop import Backdrop, extent
from gcm_studio.ui.canvas.drawing import draw_dot
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.widgets.controls import ElidedLabel, column, label

_WIDTH, _HEIGHT, _GAP = 232, 160, 18  # pixels
_MOST_FIELDS, _MOST_REPEATS = 4, 4


def _details(space: ShapeSpace, row: int, fields: dict[str, str]) -> list[str]:
    size = space.centroid_size[row]
    lines = [
        f"Procrustes distance to the mean: {space.distances[row]:.3g}",
        "It has no scale" if np.isnan(size) else f"Centroid size: {size:.5g} {space.unit}",
    ]
    if fields:
        lines.append(", ".join([f"{k}: {v}" for k, v in fields.items()][:_MOST_FIELDS])[:160])
    repeats = space.repeats
    farthest = sorted(np.flatnonzero(repeats.row == row), key=lambda one: -repeats.distances[one])
    for own in farthest[:_MOST_REPEATS]:
        again = f", repeat {repeats.repeat[own]}" if repeats.repeat[own] > 1 else ""
        who = f"{repeats.annotator[own]}{again}"
        lines.append(f"{who}: {repeats.distances[own]:.3g} from the consensus")
    if len(farthest) > _MOST_REPEATS:
        lines.append(f"and {len(farthest) - _MOST_REPEATS} nearer to it")
    if estimated := int(space.estimated[row].sum()):
        lines.append(f"Estimated points: {estimated}")
    if space.mirrored[row]:
        lines.append("Reflected for the analysis")
    return lines


class HoverCard(QFrame):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._workspace, self._item = workspace, ""
        self._images = workspace.shared(ImageLoader)
        self.picture, self.name = label(), ElidedLabel(role="heading")
        self.details = label(role="small", wrap=True)
        self.picture.setFixedSize(_WIDTH, _HEIGHT)
        self.setLayout(column(self.picture, self.name, self.details, spacing=4, margin=8))
        self.setFixedWidth(_WIDTH + 18)
        self.hide()
        self._images.loaded.connect(self._draw)

    def show_specimen(self, space: ShapeSpace, row: int, field: str, beside: QPoint) -> None:
        """`field` is named first. `beside` is a pixel of the card's parent."""
        if self.isHidden() or self._item != space.items[row]:
            self._item = space.items[row]
            fields = self._workspace.study.data(self._item).fields
            ordered = dict(sorted(fields.items(), key=lambda pair: pair[0] != field))
            self.name.setText(space.names[row])
            self.details.setText("\n".join(_details(space, row, ordered)))
            self.show()
            self.raise_()
            self._draw()
            self.resize(self.width(), self.heightForWidth(self.width()))
        parent = self.parentWidget()
        assert parent is not None
        fits = beside.x() + _GAP + self.width() <= parent.width()
        x = beside.x() + _GAP if fits else beside.x() - _GAP - self.width()
        self.move(max(x, 0), max(min(beside.y() + _GAP, parent.height() - self.height()), 0))

    def _draw(self) -> None:
        study = self._workspace.study
        if self.isHidden() or (item := study.items.get(self._item)) is None:
            return
        marks = [mark.point for mark in study.data(item.id).marks if mark.point]
        points = np.array(marks).reshape(-1, 2)
        backdrop = Backdrop.of(study, item, self._images.get(item), line=1.0)
        framed = np.vstack([points, *(curve.vertices for curve in backdrop.curves)])
        framed = framed if len(framed) > 2 else extent(study, item)
        viewport = Viewport.fitting(framed, _WIDTH, _HEIGHT, margin=16, y_up=item.y_up)
        picture = QPixmap(self.picture.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(colours().canvas))
        with QPainter(picture) as painter:
            backdrop.paint(painter, viewport)
            for pixel in viewport.to_screen(points):
                draw_dot(painter, pixel, 3, colours().accent)
        self.picture.setPixmap(picture)
