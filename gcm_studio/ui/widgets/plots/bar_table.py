"""A table whose first column is also a bar chart."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.widgets.table import Column, Index, Table


class BarTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self._shares: Floats = np.empty(0)
        self.setItemDelegateForColumn(0, _Bars(self))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_bars(self, columns: Sequence[Column], lengths: Floats) -> None:
        """The longest bar fills the first column. NaN has none."""
        self.show_columns(columns)
        self._shares = np.nan_to_num(lengths) / (np.nanmax(lengths, initial=0.0) or 1.0)

    def show_columns(self, columns: Sequence[Column]) -> None:
        """New columns have no bars. Sorting shows the same ones again, which keep theirs."""
        if columns is not self._model.columns:
            self._shares = np.empty(0)
        super().show_columns(columns)

    def share_at(self, index: Index) -> float:
        return float(self._shares[self._model.order[index.row()]]) if len(self._shares) else 0.0


class _Bars(QStyledItemDelegate):
    def __init__(self, table: BarTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        bar = QRectF(self._table.visualRect(index)).adjusted(0, 3, -4, -3)
        bar.setWidth(bar.width() * self._table.share_at(index))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(colours().accent, 0.2))
        painter.drawRoundedRect(bar, 3, 3)
        painter.restore()
