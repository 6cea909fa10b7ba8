"""A grid of crops of which many can be selected: by Ctrl, Shift, a drag or Ctrl+A."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.crops.crop_grid import CropGrid, Tile

_TICK = 20  # pixels


class SelectableGrid(CropGrid):
    def __init__(self, folder: Path, crop_size: QSize, tile_at: Callable[[int], Tile]) -> None:
        super().__init__(folder, crop_size, tile_at)
        self.setSelectionMode(CropGrid.SelectionMode.ExtendedSelection)
        self.setSelectionRectVisible(True)  # so that a drag takes a rectangle, and not whole lines
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tick = icon("check-circle-fill", colours().accent)

    @property
    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.size()))
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def selectAll(self) -> None:
        """Also the tiles that the user has not yet scrolled to."""
        self._model.reach(self._model.count - 1)
        super().selectAll()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        selected = self.selectionModel().selection()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colours().accent, 3))
            for row in self._rects():
                if selected.contains(self._model.index(row)):
                    area = self.crop_rect(row)
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRect(area)
                    tick = area.adjusted(4, 4, 0, 0)
                    tick.setSize(QSize(_TICK, _TICK))
                    painter.setBrush(Qt.GlobalColor.white)
                    painter.drawEllipse(tick.adjusted(3, 3, -3, -3))
                    self._tick.paint(painter, tick)
