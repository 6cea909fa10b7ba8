"""A table of differences between two errors, each with its interval drawn against zero."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.project.comparing.differences import Difference, Standing
from gcm_studio.project.predictions.comparison import ErrorComparison
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.table import Column, Index, Table

_DRAWN, _VERDICT = 4, 5  # columns
_MARGIN = 16  # pixels


class IntervalTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self.differences: list[Difference] = []
        self.reach = (-1.0, 1.0)  # the differences at the two ends of the drawn column
        self.setItemDelegateForColumn(_DRAWN, _Intervals(self))
        self.setMouseTracking(True)

    def show_comparisons(
        self, title: str, rows: Sequence[ErrorComparison], unit: str, names: tuple[str, str]
    ) -> None:
        """`names` are the titles of the run's error, and of what it is compared with."""
        self.differences = [one.difference for one in rows]
        values = [one.value for one in self.differences]
        ends = [0.0, *values, *(end for one in self.differences for end in one.interval or ())]
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        least = 0.25 * (high - low) or 1.0  # on each side, so that zero is never at an edge
        self.reach = (min(low, -least), max(high, least))
        errors, baselines = [one.error for one in rows], [one.baseline for one in rows]
        style = number_style([*errors, *baselines])
        signed = style.replace(":", ":+")
        intervals = [
            f"95% interval: {' to '.join(map(signed.format, one.difference.interval))} {unit}, "
            f"from {one.points:,} points on {one.specimens:,} specimens"
            if one.difference.interval
            else "Too few specimens for an interval"
            for one in rows
        ]
        run, other = names
        order = np.argsort(np.argsort(values))
        drawn = "The difference and its 95% interval. The upright line is no difference."
        self.show_columns(
            [
                Column(title, [one.name for one in rows]),
                Column(f"{run}, {unit}", errors, style, f"Mean error, in {unit}"),
                Column(f"{other}, {unit}", baselines, style, f"Mean error, in {unit}"),
                Column("Difference", values, signed, f"The first less the second, in {unit}"),
                Column("95% interval (left is better)", intervals, tip=drawn, keys=order),
                Column("Verdict", [str(one.verdict) for one in self.differences]),
            ]
        )

    def _size_columns(self, columns: Sequence[Column]) -> None:
        super()._size_columns(columns)
        header, width_of = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        for section in (0, _VERDICT) if columns else ():
            texts = (columns[section].title, *columns[section].values)
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(section, min(max(map(width_of, texts)), 200) + 2 * _MARGIN)


class _Intervals(QStyledItemDelegate):
    def __init__(self, table: IntervalTable) -> None:
        super().__init__(table)
        self._table = table

    def displayText(self, value: object, locale: object) -> str:
        return ""  # the text is the cell's tooltip, and what a screen reader says

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        table = self._table
        one = table.differences[table.rows_as_shown[index.row()]]
        cell = QRectF(table.visualRect(index)).adjusted(_MARGIN, 0, -_MARGIN, 0)
        numbers = (0.0, one.value, *(one.interval or (one.value, one.value)))
        zero, middle, low, high = np.interp(numbers, table.reach, (cell.left(), cell.right()))
        decided = {Standing.BETTER: colours().good, Standing.WORSE: colours().bad}
        colour, y = decided.get(one.verdict, colours().muted), cell.center().y()
        painter.save()
        painter.setPen(pen(colours().faint))
        painter.drawLine(QLineF(zero, cell.top(), zero, cell.bottom()))
        if not np.isnan(one.value):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colour, 2))
            painter.drawLine(QLineF(low, y, high, y))
            painter.setBrush(QColor(colour if one.verdict in decided else colours().surface))
            painter.drawEllipse(QPointF(middle, y), 3.5, 3.5)
        painter.restore()
