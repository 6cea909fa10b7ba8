"""A grid of captioned crops. Only the tiles in sight are worked out, cut and drawn."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QAbstractListModel, QMargins, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.gui_priority import gui_priority
from gcm_studio.ui.boxes.box_layer import BLANK
from gcm_studio.ui.canvas.tool import Layer
from gcm_studio.ui.core.theme import DARK, colours, icon, translucent
from gcm_studio.ui.crops.crop import Crop, transform_between
from gcm_studio.ui.crops.crop_loader import CropLoader
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.widgets.table import ROOT, Index

_PAGE = 2000  # tiles that are laid out at a time, as the user scrolls
_SMALL_BELOW = 100  # pixels of width, under which a tile has small text and margins
_ICON = 18
_SECONDS_A_PAINT = 0.01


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


class _TileSize(QStyledItemDelegate):
    def __init__(self, grid: "CropGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.tiles.size


class CropGrid(QListView):
    """`tile_at` gives a row's tile, first and after a `redraw`. Selection is a list view's."""

    painted = Signal()

    def __init__(self, folder: Path, crop_size: QSize, tile_at: Callable[[int], Tile]) -> None:
        super().__init__()
        self.tiles, self.tile_at = TileLayout(crop_size), tile_at
        self.loader, self._model = CropLoader(folder, self), _TileModel(self)
        self.drawn: set[int] = set()  # the rows last drawn with their own crop, and no problem
        self._pixmaps: dict[int, QPixmap] = {}
        self._fresh: set[int] = set()  # the rows whose pixmaps are up to date
        self.setModel(self._model)
        self.setItemDelegate(_TileSize(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.loader.loaded.connect(self.redraw_row)
        self.loader.images_returned.connect(self.redraw)

    def show_tiles(self, count: int) -> None:
        """Start afresh, from the top."""
        self._pixmaps = {}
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
        self.tiles, self._pixmaps = TileLayout(size), {}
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
        self.drawn, self._fresh = set(), set()
        self.loader.forget_waiting()
        self.viewport().update()

    def redraw_row(self, row: int) -> None:
        self.drawn.discard(row)
        self._fresh.discard(row)
        self.update(self._model.index(row))

    @property
    def kept_rows(self) -> list[int]:
        """Those that are not worked out again until they are redrawn."""
        return list(self._fresh)

    @property
    def complete(self) -> bool:
        """Whether the tiles in sight are drawn as they will stay."""
        return self.loader.idle and self._fresh.issuperset(self._rects())

    def crop_rect(self, row: int) -> QRect:
        corner = self.visualRect(self._model.index(row)).topLeft()
        return QRect(corner + QPoint(self.tiles.margin, self.tiles.margin), self.tiles.crop)

    def rows_in_sight(self) -> list[int]:
        """Those whose crops are wholly in sight."""
        tiles = self.tiles
        lowest = self.viewport().height() - tiles.crop.height() - tiles.margin
        return [row for row, rect in self._rects().items() if -tiles.margin <= rect.y() <= lowest]

    def paint_crop(self, painter: QPainter, tile: Tile, row: int, *, urgent: bool = False) -> bool:
        """With its corner at the painter's origin. False if its image is to come, or unreadable."""
        viewport = tile.crop.viewport
        painter.setClipRect(viewport.rect, Qt.ClipOperation.IntersectClip)
        crop = replace(tile.crop, ratio=self.devicePixelRatioF())
        if made := self.loader.get(crop, row, urgent=urgent):
            painter.drawImage(0, 0, made.picture)
            if made.problem:
                icon("warning", DARK.warning).paint(painter, 3, 3, _ICON, _ICON)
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
        return made is not None and not made.problem

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._fresh = set(self.drawn)  # the others ask for their crops again, if still in sight
        self.loader.forget_waiting()
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Tiles are kept as pixmaps, and made a few at a time, so that no paint takes long."""
        rects, until = self._rects(), time.perf_counter() + _SECONDS_A_PAINT
        self._pixmaps = {row: one for row, one in self._pixmaps.items() if row in rects}
        self._fresh &= rects.keys()
        self.drawn &= rects.keys()
        selected, region, late = self.selectionModel().selection(), event.region(), False
        with gui_priority(), QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().accent))
            painter.setBrush(QColor(colours().accent_soft))
            for row, rect in rects.items():
                if not region.intersects(rect):
                    continue
                if row not in self._fresh and late:
                    self.viewport().update(rect)
                elif row not in self._fresh:
                    self._pixmaps[row] = self._pixmap(row)
                    late = time.perf_counter() > until
                if selected.contains(self._model.index(row)):
                    painter.drawRoundedRect(rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
                if row in self._pixmaps:
                    painter.drawPixmap(rect.topLeft(), self._pixmaps[row])
        self.painted.emit()

    def _rects(self) -> dict[int, QRect]:
        """Of the tiles that are at least partly in sight, by row."""
        rects, height = {}, self.viewport().height()
        for row in range(max(self.indexAt(QPoint(1, 0)).row(), 0), self._model.laid_out):
            if (rect := self.visualRect(self._model.index(row))).y() >= height:
                break
            rects[row] = rect
        return rects

    def _pixmap(self, row: int) -> QPixmap:
        tile, layout, ratio = self.tile_at(row), self.tiles, self.devicePixelRatioF()
        pixmap = QPixmap(layout.size * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        font = self.font()
        font.setPixelSize(layout.font)
        with QPainter(pixmap) as painter:
            painter.translate(layout.margin, layout.margin)
            painter.setFont(font)
            _caption(painter, layout, 0, tile.title, colours().text)
            _caption(painter, layout, 1, tile.remark, tile.remark_colour or colours().muted)
            if self.paint_crop(painter, tile, row):
                self.drawn.add(row)
        self._fresh.add(row)
        return pixmap


def _caption(painter: QPainter, layout: TileLayout, line: int, text: str, colour: str) -> None:
    area = QRect(1, layout.crop.height() + 1 + line * layout.line, layout.crop.width(), layout.line)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)
