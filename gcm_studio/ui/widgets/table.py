"""A sortable table over whole columns. Only the rows in sight are ever formatted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
UNDEFINED = "–"
_PADDING, _WIDEST_TEXT = 14, 280  # pixels

# Looked up once: a table asks for seven roles of each cell that it paints.
_TEXT, _TIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SORTS: dict[int, Qt.SortOrder] = {
    Qt.Key.Key_Up: Qt.SortOrder.AscendingOrder,
    Qt.Key.Key_Down: Qt.SortOrder.DescendingOrder,
}


@dataclass(frozen=True)
class Worded:
    """A column's texts, each made from its row's subject when it is needed."""

    subjects: Sequence[Any]
    word: Callable[[Any], str]

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, row: int) -> str:
        return self.word(self.subjects[row])

    def __iter__(self) -> Iterator[str]:
        return map(self.word, self.subjects)


@dataclass(frozen=True)
class Column:
    title: str
    values: Sequence[Any] | NDArray[Any] | Worded
    style: str = ""  # a format such as "{:.2f}" for numbers, where NaN is undefined; none for text
    tip: str = ""
    keys: NDArray[np.integer[Any]] | None = None  # that sort as the texts do, and much faster

    def text(self, row: int) -> str:
        value = self.values[row]
        if not self.style:
            return str(value)
        return UNDEFINED if np.isnan(value) else self.style.format(value)

    def order(self, *, falling: bool) -> NDArray[np.intp]:
        """Undefined numbers come last either way."""
        if self.style:
            numbers = np.asarray(self.values, dtype=np.float64)
            return np.argsort(-numbers if falling else numbers, kind="stable")
        keys = np.asarray(self.values, dtype=str) if self.keys is None else self.keys
        rising = np.argsort(keys, kind="stable")
        return rising[::-1] if falling else rising


class _TableModel(QAbstractTableModel):
    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self.columns: Sequence[Column] = ()
        self.order: NDArray[np.intp] = np.arange(0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _TEXT) -> object:
        if role not in (_TEXT, _TIP, _ALIGNMENT):
            return None
        column = self.columns[index.column()]
        if role == _TEXT:
            return column.text(int(self.order[index.row()]))
        if role == _TIP:
            return tooltip(column.tip if column.style else str(self.data(index)))
        return _alignment(column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _TEXT:
            return column.title
        if role == _TIP:
            return tooltip(column.tip)
        return _alignment(column) if role == _ALIGNMENT else None


class _EditableModel(_TableModel):
    edited = Signal(int, int, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = _TEXT) -> object:
        return super().data(index, _TEXT if role == Qt.ItemDataRole.EditRole else role)

    def setData(self, index: Index, value: object, role: int = _TEXT) -> bool:
        if value != self.data(index):
            self.edited.emit(int(self.order[index.row()]), index.column(), str(value))
        return True


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return _RIGHT if column.style else _LEFT


class Table(QTableView):
    """Rows are always named by their index in the columns given, however the user sorts them."""

    row_chosen = Signal(int)  # by a click or an arrow key
    _model_type = _TableModel

    def __init__(self, if_empty: str = "") -> None:
        super().__init__()
        self.if_empty = if_empty  # shown in place of rows
        self._model = self._model_type(self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(28)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.show_columns(self._model.columns))
        self.clicked.connect(self._announce)

    @property
    def chosen_row(self) -> int | None:
        index = self.currentIndex()
        return int(self._model.order[index.row()]) if index.isValid() else None

    @property
    def rows_as_shown(self) -> list[int]:
        return list(self._model.order.tolist())

    def show_columns(self, columns: Sequence[Column]) -> None:
        """Replace the content. The sorting, the scroll position and the chosen row stay."""
        chosen, scrolled = self.chosen_row, self.verticalScrollBar().value()
        header = self.horizontalHeader()
        sorted_by = header.sortIndicatorSection()
        self._model.beginResetModel()
        self._model.columns = columns
        if 0 <= sorted_by < len(columns):
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            self._model.order = columns[sorted_by].order(falling=falling)
        else:
            self._model.order = np.arange(len(columns[0].values) if columns else 0)
        self._model.endResetModel()
        self._size_columns(columns)
        self.choose_row(chosen)
        self.verticalScrollBar().setValue(scrolled)

    def choose_row(self, row: int | None) -> None:
        """Highlight a row, without announcing it."""
        places = np.flatnonzero(self._model.order == row)
        column = min(max(self.currentIndex().column(), 0), self._model.columnCount() - 1)
        self.setCurrentIndex(self._model.index(int(places[0]), column) if len(places) else ROOT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before, index = self.chosen_row, self.currentIndex()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.key() in _SORTS:
            self.horizontalHeader().setSortIndicator(max(index.column(), 0), _SORTS[event.key()])
            self.setCurrentIndex(self.currentIndex().siblingAtColumn(index.column()))
            return
        super().keyPressEvent(event)
        if self.chosen_row != before:
            self._announce()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.if_empty and not self._model.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), centred, self.if_empty)

    def _announce(self) -> None:
        if self.chosen_row is not None:
            self.row_chosen.emit(self.chosen_row)

    def _size_columns(self, columns: Sequence[Column]) -> None:
        """Numbers take the room that they need, and text shares the rest."""
        header, width_of = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        all_numbers = all(column.style for column in columns)
        for section, column in enumerate(columns):
            if not column.style or all_numbers:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
                continue
            widest = np.nanmax(np.abs(np.asarray(column.values, dtype=np.float64)), initial=0.0)
            sample = column.style.format(int(widest) if "d}" in column.style else widest)
            arrow = 12 if section == header.sortIndicatorSection() else 0
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Fixed)
            width = max(width_of(column.title) + arrow, width_of(sample))
            header.resizeSection(section, width + _PADDING)


class TextTable(Table):
    """Each column is as wide as its texts, up to a limit, and the last takes the rest."""

    def _size_columns(self, columns: Sequence[Column]) -> None:
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        for section in range(len(columns) - 1):
            needed = max(self.sizeHintForColumn(section), header.sectionSizeHint(section))
            header.resizeSection(section, min(needed + _PADDING, _WIDEST_TEXT))


class EditableTable(TextTable):
    """Several rows can be selected, and a cell typed in. Its owner makes the edit and shows it."""

    edited = Signal(int, int, str)  # the row, the column and the text
    _model_type = _EditableModel

    def __init__(self, if_empty: str = "") -> None:
        super().__init__(if_empty)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        assert isinstance(self._model, _EditableModel)
        # Queued, so that the cell's editor has closed before the content is replaced.
        self._model.edited.connect(self.edited, Qt.ConnectionType.QueuedConnection)

    @property
    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = (
            range(one.top(), one.bottom() + 1) for one in map(selection.at, range(selection.size()))
        )
        return sorted({int(self._model.order[place]) for span in spans for place in span})

    def select_rows(self, rows: Sequence[int]) -> None:
        chosen = np.isin(self._model.order, rows)
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        selection, last = QItemSelection(), self._model.columnCount() - 1
        for start, end in edges.tolist():
            selection.select(self._model.index(start, 0), self._model.index(end - 1, last))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
