"""Outlining every image in one step."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QPushButton

from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemCurve
from gcm_studio.project.outlines.batch import OutlineBatch, Outlining, make_outlines
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import Panel

LEARN = "Outline two, propose the rest"


def learn_button(workspace: Workspace, role: str = "") -> QPushButton:
    """The way to Propose, for photographs that no threshold divides."""
    tip = "Outline one or two specimens, and the rest follow, through shadows, rulers and labels."
    go = partial(workspace.go_to, view="propose_outlines")
    return button(LEARN, go, role=role, symbol="magic-wand", tip=tip)


class BatchPanel(Panel):
    def __init__(self, state: OutlineState) -> None:
        super().__init__("All images")
        self._state, self._workspace = state, state.workspace
        self._how, self._before = Outlining(), self._workspace.study
        tip = "Outline the largest object in each image, with the threshold of Pick."
        self.go = button("Outline all", self.start, tip=tip)
        self.learn = learn_button(self._workspace, "primary")
        tip = "Take the outlines from a folder of masks that are named as the images are."
        self.masks = button("From masks…", self._choose_masks, tip=tip)
        self.redo = QCheckBox("Replace the curves that are there")
        self.job, self.outcome = JobBar(keeps_room=True), label(role="muted", wrap=True)
        self.body.addWidget(self.learn)
        self.body.addLayout(row(self.go, self.masks))
        for part in (CoverageLine(self._workspace), self.redo, self.job, self.outcome):
            self.body.addWidget(part)
        self.outcome.hide()
        self.job.done.connect(self._keep)
        self.job.failed.connect(self._say)
        self._workspace.study_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.go.setEnabled(any(item.image for item in self._workspace.subset.items.values()))
        self.learn.setEnabled(self.go.isEnabled())

    def start(self, masks: Path | None = None) -> None:
        state, self._before = self._state, self._workspace.subset
        self._how = Outlining(state.name, state.threshold, self.redo.isChecked(), masks)
        self._say("")
        folder = self._workspace.project.folder
        self.job.run("Outlining", partial(make_outlines, self._before, folder, self._how))

    def _choose_masks(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The folder of masks"):
            self.start(Path(folder))

    def _keep(self, made: OutlineBatch) -> None:
        if not (made.curves or made.failures):
            self._say("Every image has this curve. To make them again, tick the box above.")
            return
        name, study = self._how.curve, self._workspace.study

        def is_news(record: ItemCurve) -> bool:
            """A curve that was changed by hand while this ran stays."""
            now = study.data(record.item).curves.get(name)
            return now == self._before.data(record.item).curves.get(name) and now != record.curve

        fresh = tuple(filter(is_news, made.curves))
        change = Change(f"outline {counted(len(fresh), 'image')}", fresh)
        self._state.apply(change, partial(self._show, made))

    def _show(self, made: OutlineBatch) -> None:
        self._state.take_notes(self._how.curve, made)
        if self.isVisible():
            self._workspace.go_to(view="outline_sheet")
        remark = self._workspace.warned if made.failures else self._workspace.confirmed
        remark.emit(made.summary)

    def _say(self, text: str) -> None:
        self.outcome.setText(text)
        self.outcome.setVisible(bool(text))
