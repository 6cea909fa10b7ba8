"""The left column: every item, with a thumbnail and its progress."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractListModel, QEvent, QObject, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from gcm_studio.ui.canvas.pictures import Thumbnails
from gcm_studio.ui.canvas.thumbnail import item_thumbnail
from gcm_studio.ui.theme import colours, icon
from gcm_studio.ui.views.view import ItemProgress
from gcm_studio.ui.widgets.controls import label, tooltip
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import ROOT, Index
from gcm_studio.ui.workspace import Workspace

_ROW_HEIGHT = 56
_THUMBNAIL = 44


class _Items(QAbstractListModel):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.ids: list[str] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self._workspace.study.items.get(self.ids[index.row()])
        if item and role == Qt.ItemDataRole.DisplayRole:
            return item.name
        return tooltip(item.name) if item and role == Qt.ItemDataRole.ToolTipRole else None


class _Row(QStyledItemDelegate):
    def __init__(self, workspace: Workspace, owner: "ItemList") -> None:
        super().__init__(owner)
        self._workspace, self._owner = workspace, owner
        self._done = icon("check-circle-fill", colours().good)
        self._flag = icon("flag-fill", colours().warning)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = self._workspace.study.items.get(self._owner.shown[index.row()])
        if item is None:
            return
        area, progress = option.rect, self._owner.progress(item.id)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chosen = item.id == self._workspace.item
        if chosen or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent_soft if chosen else colours().hover))
            painter.drawRoundedRect(QRectF(area).adjusted(0, 1, 0, -1), 7, 7)
        ratio = painter.device().devicePixelRatioF()
        picture = item_thumbnail(self._workspace, item, QSize(_THUMBNAIL, _THUMBNAIL), ratio)
        painter.drawPixmap(area.x() + 6, area.y() + 6, picture)
        text = QRect(area.x() + _THUMBNAIL + 15, area.y() + 9, area.width() - _THUMBNAIL - 19, 19)
        self._line(painter, text, item.name, colours().text)
        text.translate(0, 19)
        if progress.flagged or progress.done >= 1:
            (self._flag if progress.flagged else self._done).paint(
                painter, QRect(text.x(), text.y() + 2, 14, 14)
            )
            text.setLeft(text.left() + 18)
        self._line(painter, text, progress.text, colours().muted)
        painter.restore()

    @staticmethod
    def _line(painter: QPainter, area: QRect, text: str, colour: str) -> None:
        painter.setPen(QColor(colour))
        short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, short)


class ItemList(Panel):
    picked = Signal()  # the user is done with the list, and the keys should go to the canvas

    def __init__(self, workspace: Workspace, progress: Callable[[str], ItemProgress]) -> None:
        super().__init__("Items")
        self._workspace, self.progress = workspace, progress
        self._catalogue: object = None
        self._count = label(role="muted")
        self.header.addWidget(self._count)
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.addAction(
            icon("magnifying-glass", colours().muted), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.installEventFilter(self)
        self.state = Segments({"all": "All", "to do": "To do", "done": "Done"})
        self.state.setStyleSheet("QPushButton { padding: 2px 4px; }")
        self._model = _Items(workspace, self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Row(workspace, self))
        self.list.setMouseTracking(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.body.setContentsMargins(10, 8, 10, 0)
        for part in (self.search, self.state, self.list):
            self.body.addWidget(part)
        self.search.textChanged.connect(self.filter)
        self.state.chosen.connect(self.filter)
        self.list.selectionModel().currentChanged.connect(self._go)
        self.list.clicked.connect(self.picked)
        workspace.shared(Thumbnails).loaded.connect(self.refresh)
        workspace.study_changed.connect(self.refresh)
        workspace.item_changed.connect(self._follow)

    @property
    def shown(self) -> list[str]:
        return self._model.ids

    def step(self, step: int) -> None:
        """Go to the next or previous item that the filter shows."""
        here = self._workspace.item
        wanted = {*self.shown, here}
        order = [item for item in self._workspace.study.items if item in wanted]
        there = order.index(here) + step if order else -1
        if 0 <= there < len(order):
            self._workspace.go_to(order[there])
        else:
            self._workspace.told.emit(f"This is the {'last' if step > 0 else 'first'} item.")

    def filter(self) -> None:
        """An item stays listed while it is worked on, even once it no longer passes the filter."""
        study, words = self._workspace.study, self.search.text().casefold()
        ids = [item.id for item in study.items.values() if words in item.name.casefold()]
        if self.state.choice != "all":
            done = self.state.choice == "done"
            ids = [item for item in ids if (self.progress(item).done >= 1) == done]
        self._catalogue = study.catalogue
        if ids != self.shown:
            self._model.beginResetModel()
            self._model.ids = ids
            self._model.endResetModel()
            self._follow()
        total = len(study.items)
        self._count.setText(f"{total:,}" if len(ids) == total else f"{len(ids):,} of {total:,}")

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
                    self._workspace.go_to(self.shown[0])
                self.picked.emit()
            event.accept()
            return True
        return False

    def _go(self, index: Index) -> None:
        if index.isValid():
            self._workspace.go_to(self.shown[index.row()])

    def _follow(self) -> None:
        if self._workspace.item in self.shown:
            self.list.setCurrentIndex(self._model.index(self.shown.index(self._workspace.item)))
        self.list.viewport().update()
