"""Whose boxes enter the consensus, and by what rules."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDoubleSpinBox, QListWidget, QListWidgetItem, QSpinBox

from gcm_studio.metrics.boxes.consensus import votes_needed
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator
from gcm_studio.model.settings import setting
from gcm_studio.text import counted
from gcm_studio.ui.boxes.truth_view import TruthView
from gcm_studio.ui.canvas.symbols import symbol
from gcm_studio.ui.widgets.controls import label, row, tooltip
from gcm_studio.ui.widgets.panel import Panel


class BoxAnnotatorsPanel(Panel):
    def __init__(self, view: TruthView) -> None:
        super().__init__("Annotators of this image")
        self._view, self._workspace = view, view.workspace
        self._shown: object = None
        self._annotators: list[str] = []
        self.list = QListWidget()
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.itemChanged.connect(self._count)
        self.body.addWidget(self.list, 1)
        hint = "Untick someone to leave them out on every image."
        self.body.addWidget(label(hint, "muted", wrap=True))
        view.refreshed.connect(self._refresh)

    def _refresh(self) -> None:
        study, data = self._workspace.study, self._workspace.data
        if self._shown == (study, data):
            return
        self._shown, self._annotators = (study, data), sorted(data.annotators)
        counting = self._view.truth_of(self._workspace.item).annotators
        counts = Counter(box.annotator for box in data.boxes if box.repeat == 1)
        with QSignalBlocker(self.list):
            self._resize_list()
            for index, name in enumerate(self._annotators):
                left_out = name in study.catalogue.left_out
                text = f"{name}  ·  {counted(counts[name], 'box')}"
                if name not in counting:
                    text += ", left out" if left_out else ", not finished"
                sign = symbol(study.annotators.index(name), 5.0, self.devicePixelRatioF())
                entry = self.list.item(index)
                entry.setText(text)
                entry.setIcon(QIcon(sign))
                entry.setCheckState(Qt.CheckState.Unchecked if left_out else Qt.CheckState.Checked)

    def _resize_list(self) -> None:
        """Entries are kept, since one of them may be in the middle of its tick."""
        while self.list.count() > len(self._annotators):
            self.list.takeItem(self.list.count() - 1)
        while self.list.count() < len(self._annotators):
            self.list.addItem(QListWidgetItem())

    def _count(self, entry: QListWidgetItem) -> None:
        name = self._annotators[self.list.row(entry)]
        ticked = entry.checkState() == Qt.CheckState.Checked
        verb = "count" if ticked else "leave out"
        self._workspace.apply(Change(f"{verb} {name}", put=(Annotator(name, ticked),)))


class ConsensusSettings(Panel):
    def __init__(self, view: TruthView) -> None:
        super().__init__("Consensus")
        self._view, self._workspace = view, view.workspace
        self.iou = QDoubleSpinBox(minimum=0.05, maximum=1.0, singleStep=0.05)
        self.iou.setToolTip(
            tooltip("Different annotators' boxes that overlap this much are grouped.")
        )
        self.share = QSpinBox(maximum=100, singleStep=5, suffix="%")
        self.share.setToolTip(
            tooltip("Of the annotators who finished the image. A box that fewer drew is disputed.")
        )
        for text, field in (
            ("One object from an IoU of", self.iou),
            ("True if drawn by at least", self.share),
        ):
            field.setKeyboardTracking(False)
            field.setFixedWidth(84)
            self.body.addLayout(row(label(text), None, field))
        self._needed = label(role="muted")
        self.body.addWidget(self._needed)
        self.iou.valueChanged.connect(lambda iou: self._set("box_group_iou", round(iou, 2)))
        self.share.valueChanged.connect(lambda percent: self._set("box_min_share", percent / 100))
        view.refreshed.connect(self._refresh)

    def _set(self, name: str, value: float) -> None:
        self._workspace.apply(Change("change the consensus", put=(setting(name, value),)))

    def _refresh(self) -> None:
        settings = self._workspace.study.settings
        with QSignalBlocker(self.iou), QSignalBlocker(self.share):
            self.iou.setValue(settings.box_group_iou)
            self.share.setValue(round(100 * settings.box_min_share))
        annotators = len(self._view.truth_of(self._workspace.item).annotators)
        needed = votes_needed(annotators, settings.box_min_share)
        text = f"Here that is {needed} of {annotators}." if annotators else ""
        if needed > 1 and settings.box_min_share * annotators <= 1:
            text = f"Here a box needs {needed} of {annotators}, as one alone is too few."
        self._needed.setText(text)
