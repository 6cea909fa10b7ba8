"""A confusion matrix that scrolls under fixed names, so its cells never shrink out of reach."""

import math

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from gcm_studio.geometry.arrays import Ints
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.widgets.controls import label, tooltip
from gcm_studio.ui.widgets.table import ROOT, Index

_NAME_WIDTH, _NAME_HEIGHT = 84, 66
_LEAST_CELL, _MOST_CELL, _ROW = 27, 60, 23
_Role = Qt.ItemDataRole


def cell_words(names: list[str], true: int, found: int) -> str:
    """What a cell counts. The number after the last class is "none"."""
    if true == len(names):
        return "Nothing" if found == true else f"Other false positives: {names[found]}"
    if found == len(names):
        return f"Not detected as any class: {names[true]}"
    return f"True {names[true]}, detected as {names[found]}"


class _MatrixModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.matrix: Ints = np.zeros((1, 1), dtype=np.int64)
        self.names: list[str] = []
        self.order: list[int] = []
        self.most = 1

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def cell(self, index: Index) -> tuple[int, int]:
        return self.order[index.row()], self.order[index.column()]

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        count = int(self.matrix[self.cell(index)])
        if role == _Role.ToolTipRole:
            return tooltip(f"{cell_words(self.names, *self.cell(index))} ({count:,})")
        return count if role == _Role.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> object:
        if section >= len(self.order):
            return None
        name = [*self.names, "(none)"][self.order[section]]
        if role == _Role.ToolTipRole:
            return tooltip(name)
        return name if role == _Role.DisplayRole else None


class _Names(QHeaderView):
    """Names beside the rows and, turned upright, over the columns."""

    def __init__(self, orientation: Qt.Orientation, parent: QWidget) -> None:
        super().__init__(orientation, parent)
        self.setMinimumSectionSize(_ROW)
        self.setDefaultSectionSize(_ROW)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(_NAME_WIDTH, _NAME_HEIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name = str(self.model().headerData(section, self.orientation()))
        side = Qt.AlignmentFlag.AlignRight
        painter.save()
        painter.fillRect(rect, QColor(colours().surface))
        if self.orientation() == Qt.Orientation.Horizontal:
            painter.translate(rect.bottomLeft())
            painter.rotate(-90)
            rect, side = QRect(0, 0, rect.height(), rect.width()), Qt.AlignmentFlag.AlignLeft
        rect = rect.adjusted(3, 0, -4, 0)
        _small_text(painter, colours().text)
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, rect.width())
        painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, name)
        painter.restore()


class _Cells(QStyledItemDelegate):
    def __init__(self, model: _MatrixModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, rect = self._model, option.rect.adjusted(0, 0, -1, -1)
        true, found = model.cell(index)
        count, theme = int(model.matrix[true, found]), colours()
        painter.save()
        painter.fillRect(rect, QColor(theme.window))
        if count:
            if len(model.names) in (true, found):
                colour = theme.muted
            else:
                colour = theme.accent if true == found else theme.bad
            depth = 0.12 + 0.43 * math.log1p(count) / math.log1p(model.most)
            painter.fillRect(rect, translucent(colour, depth))
            _small_text(painter, theme.text)
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, _short(count))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QColor(theme.text))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        painter.restore()


def _short(count: int) -> str:
    """
    >>> _short(999), _short(1240), _short(9960)
    ('999', '1.2k', '10k')
    """
    if count < 1000:
        return str(count)
    return f"{count / 1000:.1f}k" if count < 9950 else f"{count / 1000:.0f}k"


def _small_text(painter: QPainter, colour: str) -> None:
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    painter.setPen(QColor(colour))


class ConfusionMatrix(QTableView):
    cell_clicked = Signal(int, int)  # the numbers of the true class and the detected one

    def __init__(self) -> None:
        super().__init__()
        self._model = _MatrixModel(self)
        self.setHorizontalHeader(_Names(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_Names(Qt.Orientation.Vertical, self))
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self._model))
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        corner = label("detected →\n\ntrue ↓", "small")
        corner.setParent(self)
        corner.setStyleSheet(f"background: {colours().surface}")
        corner.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        corner.setContentsMargins(0, 0, 4, 3)
        corner.setGeometry(0, 0, _NAME_WIDTH, _NAME_HEIGHT)
        self.clicked.connect(self._announce)

    @property
    def order(self) -> list[int]:
        return self._model.order

    def show_matrix(self, matrix: Ints, names: list[str], classes: list[int]) -> None:
        """Show these classes in this order, after "none"."""
        model, order = self._model, [len(names), *classes]
        same = (order, names) == (model.order, model.names)
        if not same:
            model.beginResetModel()
        model.matrix, model.names, model.order = matrix, names, order
        model.most = int(matrix.max(initial=1))
        if not same:
            model.endResetModel()
        self._size_cells()
        self.viewport().update()

    def go_to(self, true: int, found: int) -> None:
        self.setCurrentIndex(self._model.index(self.order.index(true), self.order.index(found)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_cells()

    def _size_cells(self) -> None:
        share = (self.width() - _NAME_WIDTH - 12) // max(len(self.order), 1)
        self.horizontalHeader().setDefaultSectionSize(min(max(share, _LEAST_CELL), _MOST_CELL))

    def _announce(self, index: QModelIndex) -> None:
        self.cell_clicked.emit(*self._model.cell(index))
