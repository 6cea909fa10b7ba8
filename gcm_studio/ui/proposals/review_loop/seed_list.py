"""Choosing the seeds, and the button that proposes from them."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from gcm_studio.model.study import Study, TaskName
from gcm_studio.project.proposals.seed_choice import can_propose
from gcm_studio.tasks import Progress
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, frame, row, tooltip
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.table import Column, Table

_MOST_SEEDS = 200


class SeedList(QWidget):
    """A subclass says which items make good seeds, and how far each is marked."""

    changed = Signal()
    suggested = Signal()
    failed = Signal(str)
    asked = Signal()  # for proposals

    def __init__(self, workspace: Workspace, least: int, usual: int, task: TaskName) -> None:
        super().__init__()
        self._workspace, self._usual, self._task = workspace, usual, task
        self.seeds: list[str] = []
        self._chosen = workspace.subset.conditions  # another subset gets seeds of its own
        self.unfinished: list[str] = []
        self.count = QSpinBox(minimum=least, maximum=_MOST_SEEDS, value=usual)
        self.count.setSuffix(" seeds")
        self.count.setSpecialValueText("1 seed" if least == 1 else "")
        self.count.setKeyboardTracking(False)
        self.count.setToolTip(
            tooltip("How many seeds to suggest. They are chosen to span the set.")
        )
        self.count.valueChanged.connect(self.suggest)
        self.toggle = button("Add to the seeds", self._toggle, tip="The one that is shown")
        self.table = Table()
        self.table.row_chosen.connect(lambda at: workspace.go_to(self.seeds[at]))
        self.propose = button(
            "Propose the rest",
            self.asked.emit,
            role="primary",
            symbol="magic-wand",
            tip=key_of("propose"),
        )
        self._chooser = JobBar()
        self.buttons = row(None, self.propose)
        self.controls = frame(self.buttons)  # the panel places it
        choose = row(self.count, None, self.toggle)
        self.setLayout(column(choose, self.table, self._chooser, spacing=6))
        self._chooser.done.connect(self._take)
        self._chooser.ended.connect(self.changed)
        self._chooser.failed.connect(self.failed)
        self._could = can_propose(workspace.study)
        workspace.study_changed.connect(self._suggest_once_possible)

    @property
    def choosing(self) -> bool:
        return self._chooser.running

    def _suggest_once_possible(self) -> None:
        could, self._could = self._could, can_propose(self._workspace.study)
        if self._could and not could:
            self.suggest()

    def suggest(self) -> None:
        study, count = self._workspace.subset_for(self._task), self.count.value()
        title = "Choosing seeds that span the set"
        self._chooser.run(title, lambda progress: self._spanning(study, count, progress))

    def choose(self, seeds: list[str]) -> None:
        self._chooser.cancel()
        self.seeds = seeds
        with QSignalBlocker(self.count):
            self.count.setValue(len(seeds) or self._usual)
        self.changed.emit()

    def follow_items(self) -> None:
        """Drop the seeds that were removed or split into specimens, and follow the subset."""
        chosen = self._workspace.subset_for(self._task).items
        every = self._workspace.study.for_task(self._task).items
        had, self.seeds = self.seeds, [item for item in self.seeds if item in every]
        if had and not self.seeds:
            with QSignalBlocker(self.count):
                self.count.setValue(self._usual)
        if self._chosen != self._workspace.subset.conditions:
            self._chosen = self._workspace.subset.conditions
            if not all(item in chosen for item in self.seeds):
                self.suggest()

    def refresh(self) -> None:
        self.follow_items()
        study, here = self._workspace.study, self._workspace.item
        self.unfinished, marked = self._check(study)
        chosen = self._workspace.subset_for(self._task).items
        names = [
            study.items[item].name + " (outside the subset)" * (item not in chosen)
            for item in self.seeds
        ]
        self.table.show_columns([Column("Seed", names), marked])
        self.table.choose_row(self.seeds.index(here) if here in self.seeds else None)
        self.toggle.setText("Drop from the seeds" if here in self.seeds else "Add to the seeds")

    def _spanning(self, study: Study, count: int, progress: Progress) -> list[str]:
        """Called off the window's thread."""
        raise NotImplementedError

    def _check(self, study: Study) -> tuple[list[str], Column]:
        """The seeds that are unfinished, and a column that says how far each is."""
        raise NotImplementedError

    def _toggle(self) -> None:
        here = self._workspace.item
        others = [item for item in self.seeds if item != here]
        self.choose(others if here in self.seeds else [*others, here])

    def _take(self, seeds: list[str]) -> None:
        self.choose(seeds)
        self.suggested.emit()
