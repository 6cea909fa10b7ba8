"""The project lead's side of packs: making them, and merging what comes back."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.project.team.packs.making import (
    MadePacks,
    annotators_with_work,
    borrowed_guide,
    make_packs,
    recipients,
)
from gcm_studio.text import counted
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.boxes.pre_labels.panel import SourceFields
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.team.packs.merge_dialog import choose_returns
from gcm_studio.ui.widgets.controls import button, label, narrow_combo, row, tooltip
from gcm_studio.ui.widgets.dialogs.panel_dialog import PanelDialog
from gcm_studio.ui.widgets.dialogs.saved_files import SavedFiles
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import Panel

_ABOUT = "One file for each annotator, with all that they need, and nobody else's marks."
_BORROWED = (
    "No guide image has been chosen, so the window shows the marks on one specimen as the "
    "guide. With this ticked, packs show those places too."
)


class PacksPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Packs")
        self._workspace = workspace
        self._team: list[str] = []
        self.recipient = narrow_combo()
        self.recipient.setAccessibleName("Who the packs are for")
        self.recipient.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.guide = QCheckBox("Use one specimen's marks as the guide")
        self.guide.setToolTip(tooltip(_BORROWED))
        self._source: PreLabelSource | None = None
        self.pre_labels = SourceFields()
        self.pre_labels.run_chosen.connect(self._choose_run)
        self.pre_labels.confidence_chosen.connect(self._choose_confidence)
        self.make_button = button("Make packs…", self._make, role="primary", symbol="package")
        self.merge_button = button(
            "Merge returned files…",
            lambda: choose_returns(self, workspace.project),
            symbol="git-merge",
            tip="Or drop them anywhere on the window, in any order and as often as you like.",
        )
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self._job = JobBar(keeps_room=True)
        self._job.done.connect(self._show_made)
        self._job.failed.connect(self._show_problem)
        self._job.ended.connect(self._refresh)
        choice = row(label("For"), self.recipient, self.make_button)
        choice.setStretch(1, 1)
        self.body.addWidget(label(_ABOUT, "muted", wrap=True))
        self.body.addWidget(CoverageLine(workspace))
        self.body.addWidget(self.pre_labels)
        self.body.addLayout(choice)
        for part in (self.guide, self._job, self.problem, self.merge_button):
            self.body.addWidget(part)
        self.body.addStretch(1)
        workspace.study_changed.connect(self._refresh_if_shown)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        study = self._workspace.subset
        self.guide.setVisible(bool(borrowed_guide(study)))
        self._show_pre_labels()
        self.make_button.setEnabled(not self._job.running)
        # Until items are assigned, a pack holds them all and can be for anyone.
        team, anyone = recipients(study), not annotators_with_work(study)
        if (team, anyone) == (self._team, self.recipient.isEditable()):
            return
        self._team, chosen = team, self.recipient.currentText()
        self.recipient.clear()
        self.recipient.setEditable(anyone)
        self.recipient.addItems([f"Everyone ({len(team):,})", *team] if team else [])
        if chosen in team:
            self.recipient.setCurrentIndex(team.index(chosen) + 1)
        if (field := self.recipient.lineEdit()) is not None:
            field.setPlaceholderText("An annotator's name")

    def _show_pre_labels(self) -> None:
        study = self._workspace.study
        runs = {} if study.settings.blind else study.runs(Detections)
        if source := self._source:  # its run may have been replaced or removed
            run = runs.get(source.run.name)
            self._source = PreLabelSource(run, source.confidence) if run else None
        self.pre_labels.setVisible(bool(runs))
        self.pre_labels.show_source(list(runs), self._source)

    def _choose_run(self, name: str) -> None:
        run = self._workspace.study.runs(Detections).get(name)
        choice = self._workspace.shared(PreLabelChoice)
        self._source = PreLabelSource(run, choice.confidence_for(run)) if run else None
        self._show_pre_labels()

    def _choose_confidence(self, confidence: float) -> None:
        if self._source:
            self._source = PreLabelSource(self._source.run, confidence)

    def _names(self) -> list[str]:
        name = self.recipient.currentText()
        if self._team and name == self.recipient.itemText(0):
            return self._team
        name = name if name in self._team else name.strip()
        return [name] if name else []

    def _make(self) -> None:
        self.pre_labels.confidence.interpretText()
        project, names = self._workspace.project, self._names()
        self._show_problem("" if names else "Assign work first, or type an annotator's name.")
        if not names:
            return
        start = self._workspace.preferences.text("packs") or str(project.folder.parent)
        if folder := QFileDialog.getExistingDirectory(self, "Where to save the packs", start):
            self._workspace.preferences.set("packs", folder)
            work = partial(make_packs, project.store, self._workspace.subset, names, Path(folder))
            title = f"Making {counted(len(names), 'pack')}…"
            work = partial(work, guide_from_marks=self.guide.isChecked(), pre_labels=self._source)
            self._job.run(title, work)
            self.make_button.setEnabled(False)

    def _show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _show_made(self, made: MadePacks) -> None:
        advice = "Send each annotator their file. They drop it on GCM Studio's window to begin."
        title = f"{counted(len(made.files), 'pack')} made"
        SavedFiles(self.window(), title, advice, made.folder, made.lines, made.warnings).open()


def show_packs(parent: QWidget, workspace: Workspace) -> None:
    panel = PacksPanel(workspace)
    panel.merge_button.hide()  # it has a menu entry of its own
    PanelDialog(parent, "Make packs", panel, panel.make_button).open()
