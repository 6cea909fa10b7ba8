"""The left column: every item, or an annotator's own list, with thumbnails and progress."""

import time
from bisect import bisect
from collections.abc import Callable, Iterator

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QObject,
    QRect,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QStandardItemModel
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.browsing.list_bar import ListBar
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.view import ItemProgress
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import Thumbnails
from gcm_studio.ui.images.thumbnail import item_thumbnail
from gcm_studio.ui.items.subset_bar import SubsetBar
from gcm_studio.ui.widgets.controls import label, tooltip
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Index

_ROW_HEIGHT = 56
_THUMBNAIL = 44
_LINE = 17
_AHEAD = 3  # rows
_FILTER_SECONDS = 0.006  # at a time, with the window's events in between
_LEAST_FILTERED = 16  # so that what fits the column comes at once


def name_lines(name: str, metrics: QFontMetrics, width: int) -> list[str]:
    """A name on one line or two. Only what overflows both loses its middle."""
    if metrics.horizontalAdvance(name) <= width:
        return [name]
    fits = bisect(range(1, len(name)), width, key=lambda n: metrics.horizontalAdvance(name[:n]))
    gap = max(name.rfind(mark, 0, fits) for mark in " /_-.") + 1
    cut = gap if metrics.horizontalAdvance(name[gap:]) <= width else fits
    return [name[:cut], metrics.elidedText(name[cut:], Qt.TextElideMode.ElideLeft, width)]


class _ItemListModel(QStandardItemModel):
    """The listed items. Qt keeps their count, since a list asks for it once for each row."""

    def __init__(self, parent: QObject, progress: Callable[[WorkItem], ItemProgress]) -> None:
        super().__init__(0, 1, parent)
        self._progress = progress
        self.names: dict[WorkItem, str] = {}
        self.worklist: list[WorkItem] = []

    def replace(self, worklist: list[WorkItem], names: dict[WorkItem, str]) -> None:
        self.clear()
        self.worklist, self.names = [], names
        self.setColumnCount(1)
        self.extend(worklist)

    def extend(self, worklist: list[WorkItem]) -> None:
        self.worklist += worklist
        self.setRowCount(len(self.worklist))

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        name = self.names[self.worklist[index.row()]]
        if role == Qt.ItemDataRole.DisplayRole:
            return name
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{name}\n{self._progress(self.worklist[index.row()]).text}".strip())
        return None


class _Row(QStyledItemDelegate):
    def __init__(self, workspace: Workspace, owner: "ItemList") -> None:
        super().__init__(owner)
        self._workspace, self._owner = workspace, owner
        self._done = icon("check-circle-fill", colours().good)
        self._flag = icon("flag-fill", colours().warning)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        work_item = self._owner.shown[index.row()]
        item = self._workspace.study.items_and_guides.get(work_item.item)
        if item is None:
            return
        area, progress = option.rect, self._owner.progress(work_item)
        if area.bottom() >= self._owner.list.viewport().rect().bottom():
            self._fetch_ahead(index.row() + 1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        chosen = selected or work_item == self._workspace.work_item
        if chosen or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent_soft if chosen else colours().hover))
            painter.drawRoundedRect(QRectF(area).adjusted(0, 1, 0, -1), 7, 7)
        ratio = painter.device().devicePixelRatioF()
        size = QSize(_THUMBNAIL, _THUMBNAIL)
        thumbnail = item_thumbnail(self._workspace, item, size, ratio)
        painter.drawPixmap(area.x() + 6, area.y() + 6, thumbnail)
        text = QRect(area.x() + _THUMBNAIL + 13, 0, area.width() - _THUMBNAIL - 15, _LINE)
        lines = name_lines(index.data(), painter.fontMetrics(), text.width())
        text.moveTop(area.y() + (_ROW_HEIGHT - _LINE * (len(lines) + 1)) // 2)
        for line in lines:
            self._line(painter, text, line, colours().text)
            text.translate(0, _LINE)
        if progress.flagged or progress.done >= 1:
            (self._flag if progress.flagged else self._done).paint(
                painter, QRect(text.x(), text.y() + 2, 14, 14)
            )
            text.setLeft(text.left() + 18)
        self._line(painter, text, progress.text, colours().muted)
        painter.restore()

    def _fetch_ahead(self, row: int) -> None:
        """The thumbnails that a notch of the wheel will bring into sight."""
        workspace = self._workspace
        for work_item in () if workspace.has_repeats else self._owner.shown[row : row + _AHEAD]:
            if item := workspace.study.items_and_guides.get(work_item.item):
                workspace.shared(Thumbnails).get(item)

    @staticmethod
    def _line(painter: QPainter, area: QRect, text: str, colour: str) -> None:
        painter.setPen(QColor(colour))
        short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, short)


class ItemList(Panel):
    picked = Signal()  # the user is done with the list, and the keys should go to the canvas

    def __init__(self, workspace: Workspace, progress: Callable[[WorkItem], ItemProgress]) -> None:
        super().__init__("")
        self._workspace, self.progress = workspace, progress
        self._catalogue: object = None
        self._noun = ""
        self._names: dict[WorkItem, str] = {}
        self._folded: list[str] = []  # the names, as Find compares them
        self._unfiltered: Iterator[WorkItem] = iter(())  # not yet known to be done or to do
        self._filter_timer = QTimer(self, singleShot=True, interval=0)
        self._filter_timer.timeout.connect(self._list_more)
        self._count = label(role="muted")
        self.header.addWidget(self._count)
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.addAction(
            icon("magnifying-glass", colours().muted), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.installEventFilter(self)
        self.state = Segments({"all": "All", "to do": "To do", "done": "Done"})
        self.state.setStyleSheet("QPushButton { padding: 2px 4px; }")
        self._model = _ItemListModel(self, progress)
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Row(workspace, self))
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.setMouseTracking(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.body.setContentsMargins(10, 8, 10, 0)
        self.subset_bar = SubsetBar(workspace)
        self.bar = ListBar(workspace)
        self.bar.changed.connect(self.filter)
        self.bar.chosen.connect(self._go_to_first)
        for part in (self.subset_bar, self.search, self.bar, self.state, self.list):
            self.body.addWidget(part)
        self.search.textChanged.connect(self.filter)
        self.state.chosen.connect(self.filter)
        self.list.selectionModel().currentChanged.connect(self._go)
        self.list.clicked.connect(self.picked)
        workspace.shared(Thumbnails).loaded.connect(self.refresh)
        workspace.study_changed.connect(self.refresh)
        workspace.worklist_changed.connect(self._forget_list)
        workspace.item_changed.connect(self._follow)

    @property
    def shown(self) -> list[WorkItem]:
        return self._model.worklist

    @property
    def selected(self) -> list[str]:
        """The ids of the selected items, or else of the one that is shown."""
        rows = sorted(index.row() for index in self.list.selectionModel().selectedIndexes())
        ids = [self.shown[row].item for row in rows] or [self._workspace.item]
        return [item for item in dict.fromkeys(ids) if item in self._workspace.study.items]

    def step(self, step: int) -> None:
        """Go to the next or previous item that the filter shows."""
        worklist, here = self._workspace.worklist, self._workspace.work_item
        beyond = worklist[worklist.index(here) :: step][1:] if here in worklist else []
        shown = set(self.shown)
        there = next(
            (
                work_item
                for work_item in beyond
                if work_item in shown or self._will_be_listed(work_item)
            ),
            None,
        )
        if there:
            self._workspace.go_to_work_item(there)
        else:
            end = "last" if step > 0 else "first"
            self._workspace.warned.emit(f"This is the {end} {self._noun}.")

    def filter(self) -> None:
        """List the items that match the search and the chosen state.

        An item stays listed while it is worked on, even once it no longer passes the filter.
        Which items are done may take long to work out, so a long list fills in bit by bit.
        """
        if self._noun != self._workspace.item_noun:
            self._noun, self._catalogue = self._workspace.item_noun, None
            self.title.setText(f"{self._noun.title()}s")
        if self._workspace.study.catalogue is not self._catalogue:
            self._name_rows()
        names, words = self._names, self.search.text().casefold()
        worklist = [
            work_item for work_item, name in zip(names, self._folded, strict=True) if words in name
        ]
        if (only := self.bar.only) is not None:
            worklist = [work_item for work_item in worklist if work_item.item in only]
        self._filter_timer.stop()
        if self.state.choice != "all":
            self._unfiltered = iter(worklist)
            worklist = self._filter_some()
        if worklist != self.shown or names is not self._model.names:
            # In PySide 6.8, clearing the model moves the current row, and the user would follow.
            with QSignalBlocker(self.list.selectionModel()):
                self._model.replace(worklist, names)
            self._follow()
        self._show_count()

    def refresh(self) -> None:
        if self._workspace.study.catalogue is not self._catalogue:
            self.filter()
        self.list.viewport().update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the search field, Enter opens the first match and Esc clears it."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Escape):
            if event.type() == QEvent.Type.KeyPress:
                if event.key() == Qt.Key.Key_Escape:
                    self.search.clear()
                elif self.shown:
                    self._workspace.go_to_work_item(self.shown[0])
                self.picked.emit()
            event.accept()
            return True
        return False

    def _name_rows(self) -> None:
        """Name the rows. A list with repeats gets numbers, since names would reveal them."""
        workspace, items_and_guides = self._workspace, self._workspace.study.items_and_guides
        if workspace.has_repeats:
            numbered = enumerate(workspace.worklist, start=1)
            names = {work_item: f"{self._noun.title()} {n}" for n, work_item in numbered}
        else:
            names = {
                work_item: items_and_guides[work_item.item].name for work_item in workspace.worklist
            }
        self._catalogue = workspace.study.catalogue
        if list(names) != list(self._names) or names != self._names:
            self._names, self._folded = names, list(map(str.casefold, names.values()))

    def _is_in_state(self, work_item: WorkItem) -> bool:
        return (self.progress(work_item).done >= 1) == (self.state.choice == "done")

    def _will_be_listed(self, work_item: WorkItem) -> bool:
        """Whether it will be listed once the list has filled in."""
        if not self._filter_timer.isActive():
            return False
        found = self.search.text().casefold() in self._names[work_item].casefold()
        only = self.bar.only
        return found and (only is None or work_item.item in only) and self._is_in_state(work_item)

    def _filter_some(self) -> list[WorkItem]:
        passed, until = [], time.perf_counter() + _FILTER_SECONDS
        for count, work_item in enumerate(self._unfiltered, start=1):
            if self._is_in_state(work_item):
                passed.append(work_item)
            if count >= _LEAST_FILTERED and time.perf_counter() > until:
                self._filter_timer.start()
                break
        return passed

    def _list_more(self) -> None:
        more = self._filter_some()
        self._model.extend(more)
        if self._workspace.work_item in more:
            self._follow()
        self._show_count()

    def _show_count(self) -> None:
        count, total = len(self.shown), len(self._names)
        text = f"{total:,}" if count == total else f"{count:,} of {total:,}"
        self._count.setText(text + "…" * self._filter_timer.isActive())

    def _forget_list(self) -> None:
        self._filter_timer.stop()
        self._catalogue = None

    def _go_to_first(self) -> None:
        if self.shown:
            self._workspace.go_to_work_item(self.shown[0])
            self.list.scrollToTop()
        self.picked.emit()

    def _go(self, index: Index) -> None:
        if index.isValid():
            self._workspace.go_to_work_item(self.shown[index.row()])

    def _follow(self) -> None:
        here, selection = self._workspace.work_item, self.list.selectionModel()
        if here not in self.shown:
            selection.clear()
        elif (row := self.shown.index(here)) != selection.currentIndex().row():
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            selection.setCurrentIndex(self._model.index(row, 0), flag)
        self.list.viewport().update()
