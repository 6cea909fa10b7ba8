"""The benchmark's main table: a percentage and its rank in each cell."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from gcm_studio.project.benchmark.table import BenchmarkCell, BenchmarkTable
from gcm_studio.report import benchmark_wording as words
from gcm_studio.report.tables import UNDEFINED
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import tooltip

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_DIGIT_SPACE = "\N{FIGURE SPACE}"
_WIDEST_NAME = 320  # pixels


class BenchmarkGrid(QTableWidget):
    """Its first column holds the rows' names."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Percent of gcm left")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setMaximumSectionSize(_WIDEST_NAME)
        header.setMinimumSectionSize(78)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)

    def show_table(self, table: BenchmarkTable) -> None:
        self.clear()
        self.setRowCount(len(table.rows))
        alone = len(table.sets) == 1  # which leaves room for its intervals
        self.setColumnCount(1 + len(table.shown) + alone)
        tips = [
            f"{n}: {s:,} marked specimens" for n, s in zip(table.sets, table.shapes, strict=True)
        ]
        tips += ["The mean over the sets", "The median over the sets"]
        self.setHorizontalHeaderItem(0, QTableWidgetItem("Method"))
        for column in table.shown:
            self.setHorizontalHeaderItem(1 + column, _item(table.columns[column], tips[column]))
        if alone:
            self.setHorizontalHeaderItem(2, _item("95% interval", words.about_intervals(table)))
        for index, row in enumerate(table.rows):
            if alone:
                spread = words.interval_text(row.cells[0].percent)
                self.setItem(index, 2, _item(spread, words.about_intervals(table)))
            self.setItem(index, 0, _item(row.entry.name, row.entry.name))
            for column in table.shown:
                self.setItem(index, 1 + column, _figure(row.cells[column]))


def _item(text: str, tip: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(tip))
    return item


def _figure(cell: BenchmarkCell) -> QTableWidgetItem:
    if cell.percent is None:
        return _item(UNDEFINED, "There is no result. The notes say why.")
    number, sign = words.percent_text(cell), words.sign(cell)
    tip = [f"{number}% of arclength's gcm is left."]
    if cell.percent.interval:
        tip.append(f"95% interval: {words.interval_text(cell.percent)}.")
    tip.append(f"Rank {cell.rank}." if cell.rank else "Not ranked.")
    if sign:
        tip.append(f"{sign} {words.SIGNS[sign]}")
    rank = str(cell.rank or "").translate(_RAISED)
    item = _item(f"{number.rjust(5, _DIGIT_SPACE)}% {rank}{sign}", "\n".join(tip))
    if cell.rank == 1:
        font = item.font()
        font.setBold(True)
        item.setFont(font)
        item.setForeground(QColor(colours().accent))
    elif cell.rank is None:
        item.setForeground(QColor(colours().muted))
    return item
