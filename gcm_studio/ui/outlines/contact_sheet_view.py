"""The contact sheet: every specimen's curves over its image."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.model.records import Item
from gcm_studio.text import counted
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import ContactSheetImages
from gcm_studio.ui.images.thumbnail import item_thumbnail
from gcm_studio.ui.outlines.batch_panel import LEARN, learn_button
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.widgets.controls import button, label, tooltip
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import ROOT, Index

_THUMBNAIL = QSize(224, 168)
_GAP, _LINE = 8, 18
_IF_WRONG = "Are many wrong? A threshold is misled by shadows, glare, rulers and labels."


class _ContactSheetModel(QAbstractListModel):
    def __init__(self, state: OutlineState) -> None:
        super().__init__(state)
        self.state = state
        self.items: list[Item] = []

    def refresh(self) -> None:
        """The specimens, with the flagged ones first."""
        study = self.state.workspace.subset
        items = sorted(study.items.values(), key=lambda item: self.state.progress(item.id).done)
        if items != self.items:
            self.beginResetModel()
            self.items = items
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{item.name}\n{self.state.note(item.id)}".strip())
        return item.name if role == Qt.ItemDataRole.DisplayRole else None


class _Cell(QStyledItemDelegate):
    def __init__(self, model: _ContactSheetModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _THUMBNAIL + QSize(2 * _GAP, _GAP + 4 + 3 * _LINE)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, state = self._model.items[index.row()], self._model.state
        progress = state.progress(item.id)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lit = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_Selected)
        if lit or not progress.done:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent_soft if lit else colours().warning_soft))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(2, 2, -2, -2), 7, 7)
        left, top = option.rect.x() + _GAP, option.rect.y() + _GAP
        ratio = painter.device().devicePixelRatioF()
        thumbnail = item_thumbnail(state.workspace, item, _THUMBNAIL, ratio, ContactSheetImages)
        painter.drawPixmap(left, top, thumbnail)
        area = QRect(left, top + _THUMBNAIL.height() + 2, _THUMBNAIL.width(), _LINE)
        name = option.fontMetrics.elidedText(item.name, Qt.TextElideMode.ElideMiddle, area.width())
        painter.setPen(QColor(colours().text))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name)
        if progress.done < 1:
            painter.setPen(QColor(colours().muted if progress.done else colours().warning))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            below = area.translated(0, _LINE)
            below.setHeight(2 * option.fontMetrics.lineSpacing())
            note = state.note(item.id) if progress.flagged else ""
            painter.drawText(below, flags, note or progress.text)
        painter.restore()


class ContactSheetView(View):
    shows_items = steps_items = False
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "confirm": "Open the specimen",
        "cancel": "Close the contact sheet",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._state = workspace.shared(OutlineState)
        self._model = _ContactSheetModel(self._state)
        self.centre = self.grid = QListView(uniformItemSizes=True, isWrapping=True)
        self.grid.setFlow(QListView.Flow.LeftToRight)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self.grid.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.grid.setMouseTracking(True)
        self.grid.setModel(self._model)
        self.grid.setItemDelegate(_Cell(self._model))
        self.grid.clicked.connect(self._open)
        self.summary = label(wrap=True)
        self.back = button("Back to the specimen", self._back, symbol="arrow-left")
        self.scale = button("Set the scale", partial(workspace.go_to, view="scale"), symbol="ruler")
        self.onward = button(
            "Mark landmarks", partial(workspace.go_to, view="mark_landmarks"), role="primary"
        )
        self.side = panel = Panel("Contact sheet")
        for part in (self.summary, self.back, self.scale, self.onward):
            panel.body.addWidget(part)
        self.learn = learn_button(workspace)
        self._hint = label(role="muted", wrap=True)
        panel.body.addSpacing(12)
        panel.body.addWidget(self._hint)
        panel.body.addWidget(self.learn)
        panel.body.addStretch(1)
        workspace.shared(ContactSheetImages).loaded.connect(self.grid.viewport().update)
        workspace.study_changed.connect(self.enter)

    def enter(self) -> None:
        if self.active:
            self._model.refresh()
            study, name = self.workspace.subset, self._state.name
            have = sum(name in study.data(item).curves for item in study.items)
            flagged = sum(self._state.progress(item).flagged for item in study.items)
            left = sum(self._state.proposal(item) is not None for item in study.items)
            self._hint.setText(f"Unreviewed: {left:,}." if left else _IF_WRONG)
            self.learn.setText("Review the proposals" if left else LEARN)
            text = f"“{name}” is on {have:,} of {counted(len(study.items), 'specimen')}."
            self.summary.setText(f"{text} Flagged to check: {flagged:,}." if flagged else text)
            self.grid.viewport().update()

    def handlers(self) -> Handlers:
        return {"cancel": self._back, "confirm": lambda: self._open(self.grid.currentIndex())}

    def prompt(self) -> Prompt:
        return Prompt("Check the outlines", "Uncertain ones come first. Click one to change it.")

    def _open(self, index: QModelIndex) -> None:
        item = self._model.items[index.row()].id if index.isValid() else ""
        in_review = self._state.proposal(item) and not self.workspace.study.settings.blind
        self.workspace.go_to(item, view="propose_outlines" if in_review else "outline")

    def _back(self) -> None:
        self.workspace.go_to(view="outline")
