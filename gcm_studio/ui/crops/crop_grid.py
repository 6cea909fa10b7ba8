"""A grid of captioned crops. Only the tiles in sight are worked out, cut and drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QAbstractListModel, QMargins, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.gui_priority import gui_priority
from gcm_studio.ui.boxes.box_layer import BLANK
from gcm_studio.ui.canvas.tool import Layer
from gcm_studio.ui.core.theme import colours, icon, translucent
from gcm_studio.ui.crops.crop import Crop, transform_between
from gcm_studio.ui.crops.crop_loader import CropLoader
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.widgets.table import ROOT, Index

_PAGE = 2000  # tiles that are laid out at a time, as the user scrolls
_SMALL_BELOW = 100  # pixels of width, under which a tile has small text and margins
_ICON = 18


@dataclass(frozen=True)
class Tile:
    crop: Crop
    layer: Layer  # drawn over the crop, through its viewport
    title: str
    remark: str = ""
    remark_colour: str = ""  # muted by default
    tip: str = ""
    faded: bool = False


@dataclass(frozen=True)
class TileLayout:
    """The measures of a tile whose crop is of one size."""

    crop: QSize

    @property
    def margin(self) -> int:
        return 2 if self.crop.width() < _SMALL_BELOW else 4

    @property
    def font(self) -> int:
        return 10 if self.crop.width() < _SMALL_BELOW else 12

    @property
    def line(self) -> int:
        return self.font + self.margin

    @property
    def size(self) -> QSize:
        margin = self.margin
        return self.crop.grownBy(QMargins(margin, margin, margin, margin + 2 * self.line))


class _TileModel(QAbstractListModel):
    def __init__(self, grid: "CropGrid") -> None:
        super().__init__(grid)
        self._grid = grid
        self.count = self.laid_out = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.laid_out

    def canFetchMore(self, parent: Index) -> bool:
        return self.laid_out < self.count

    def fetchMore(self, parent: Index) -> None:
        self.reach(self.laid_out)

    def reach(self, row: int) -> None:
        end = min(row + _PAGE, self.count)
        if self.laid_out <= row < end:
            self.beginInsertRows(ROOT, self.laid_out, end - 1)
            self.laid_out = end
            self.endInsertRows()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        tile = self._grid.tile_at(index.row())
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return tile.tip
        made = self._grid.loader.last_of(tile.crop.item)
        return tooltip(f"{tile.tip}\n{made.problem if made else ''}".strip())


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, grid: "CropGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.tiles.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, layout = self._grid.tile_at(index.row()), self._grid.tiles
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().accent))
            painter.setBrush(QColor(colours().accent_soft))
            painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.translate(option.rect.topLeft() + QPoint(layout.margin, layout.margin))
        font = painter.font()
        font.setPixelSize(layout.font)
        painter.setFont(font)
        area = QRect(1, layout.crop.height() + 1, layout.crop.width() - 1, layout.line)
        lines = ((tile.title, colours().text), (tile.remark, tile.remark_colour or colours().muted))
        for text, colour in lines:
            shown = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideMiddle, area.width()
            )
            painter.setPen(QColor(colour))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
            area.translate(0, layout.line)
        self._grid.paint_crop(painter, tile, index.row())
        painter.restore()


class CropGrid(QListView):
    """`tile_at` gives a row's tile whenever it is drawn. Selection works as in any list view."""

    painted = Signal()

    def __init__(self, folder: Path, crop_size: QSize, tile_at: Callable[[int], Tile]) -> None:
        super().__init__()
        self.tiles, self.tile_at = TileLayout(crop_size), tile_at
        self.loader, self._model = CropLoader(folder, self), _TileModel(self)
        self.drawn: set[int] = set()  # the rows last drawn with their own crop, and no problem
        self.setModel(self._model)
        self.setItemDelegate(_TileDelegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.loader.loaded.connect(self.redraw_row)

    def show_tiles(self, count: int) -> None:
        """Start afresh, from the top."""
        self.redraw()
        self._model.beginResetModel()
        self._model.count, self._model.laid_out = count, min(count, _PAGE)
        self._model.endResetModel()
        self.scrollToTop()

    def add_tiles(self, count: int) -> None:
        """At the end. The others stay where they are."""
        self._model.count += count
        self._model.reach(self._model.laid_out)

    def set_crop_size(self, size: QSize) -> None:
        self.tiles = TileLayout(size)
        self.doItemsLayout()
        self.redraw()

    def go_to(self, row: int) -> None:
        self._model.reach(row)
        self.setCurrentIndex(self._model.index(row))

    def scroll_to(self, row: int, *, top: bool) -> None:
        """Bring a row to the top, or else to the bottom."""
        hint = QListView.ScrollHint
        self._model.reach(row)
        self.scrollTo(self._model.index(row), hint.PositionAtTop if top else hint.PositionAtBottom)

    def redraw(self) -> None:
        self.drawn = set()
        self.loader.forget_waiting()
        self.viewport().update()

    def redraw_row(self, row: int) -> None:
        self.update(self._model.index(row))

    def crop_rect(self, row: int) -> QRect:
        corner = self.visualRect(self._model.index(row)).topLeft()
        return QRect(corner + QPoint(self.tiles.margin, self.tiles.margin), self.tiles.crop)

    def rows_in_sight(self) -> list[int]:
        """Those whose crops are wholly in sight."""
        sight = self.viewport().rect()
        first = max(self.indexAt(QPoint(1, 1)).row(), 0)
        rows = []
        for row in range(first, self._model.laid_out):
            if (rect := self.crop_rect(row)).bottom() > sight.bottom():
                break
            if rect.top() >= sight.top():
                rows.append(row)
        return rows

    def paint_crop(self, painter: QPainter, tile: Tile, row: int, *, urgent: bool = False) -> None:
        """With its top left corner at the painter's origin."""
        viewport = tile.crop.viewport
        painter.setClipRect(viewport.rect, Qt.ClipOperation.IntersectClip)
        crop = replace(tile.crop, ratio=self.devicePixelRatioF())
        if made := self.loader.get(crop, row, urgent=urgent):
            painter.drawImage(0, 0, made.picture)
            if made.problem:
                icon("warning", colours().warning).paint(painter, 3, 3, _ICON, _ICON)
            else:
                self.drawn.add(row)
        else:
            painter.fillRect(viewport.rect, BLANK)
            if other := self.loader.last_of(tile.crop.item):
                painter.save()
                painter.setTransform(transform_between(other.crop.viewport, viewport), True)
                painter.drawImage(0, 0, other.picture)
                painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        tile.layer.paint(painter, viewport)
        if tile.faded:
            painter.fillRect(viewport.rect, translucent(colours().surface, 0.55))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with gui_priority():
            super().paintEvent(event)
        self.painted.emit()
