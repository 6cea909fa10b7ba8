"""Choosing the seeds, and the button that proposes from them."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from gcm_studio.correspondence.proposals.curve_model import PROPOSAL_METHODS
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.seed_choice import (
    DEFAULT_SEED_COUNT,
    LEAST_SEEDS,
    can_propose,
    decided,
    suggest_seeds,
)
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.table import Column, Table

_MOST_SEEDS = 200


class SeedList(QWidget):
    changed = Signal()
    suggested = Signal()
    failed = Signal(str)
    asked = Signal()  # for proposals

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.seeds: list[str] = []
        self._chosen = workspace.subset.conditions  # another subset gets seeds of its own
        self.unfinished: list[str] = []
        self.begun: list[str] = []  # those with a landmark placed
        self.count = QSpinBox(minimum=LEAST_SEEDS, maximum=_MOST_SEEDS, value=DEFAULT_SEED_COUNT)
        self.count.setSuffix(" seeds")
        self.count.setKeyboardTracking(False)
        self.count.setToolTip(
            tooltip("How many seeds to suggest. They are chosen to span the set.")
        )
        self.count.valueChanged.connect(self.suggest)
        self.toggle = button("Add to the seeds", self._toggle, tip="The specimen that is shown")
        self.table = Table()
        self.table.row_chosen.connect(lambda at: workspace.go_to(self.seeds[at]))
        self.method = QComboBox()
        self.method.setAccessibleName("Method")
        self.method.addItems(list(PROPOSAL_METHODS))
        self.method.setToolTip(
            tooltip(
                "learned: an elastic match, corrected by what the seeds show of each landmark.\n"
                "paper: description length with a curvature cost. Slower, and less accurate."
            )
        )
        self.propose = button(
            "Propose the rest",
            self.asked.emit,
            role="primary",
            symbol="magic-wand",
            tip=key_of("propose"),
        )
        self._methods = frame(row(label("Method", "muted"), self.method))
        self._chooser = JobBar()
        self.controls = frame(row(self._methods, None, self.propose))  # the panel places it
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
        study, count = self._workspace.subset, self.count.value()
        title = "Choosing seeds that span the set"
        self._chooser.run(title, lambda progress: suggest_seeds(study, count, progress))

    def choose(self, seeds: list[str]) -> None:
        self._chooser.cancel()
        self.seeds = seeds
        with QSignalBlocker(self.count):
            self.count.setValue(len(seeds) or DEFAULT_SEED_COUNT)
        self.changed.emit()

    def follow_items(self) -> None:
        """Drop the seeds that were removed, and suggest others for another subset."""
        chosen = self._workspace.subset.items
        self.seeds = [item for item in self.seeds if item in self._workspace.study.items]
        if self._chosen != self._workspace.subset.conditions:
            self._chosen = self._workspace.subset.conditions
            if not all(item in chosen for item in self.seeds):
                self.suggest()

    def refresh(self) -> None:
        self.follow_items()
        study, here = self._workspace.study, self._workspace.item
        truth = landmark_truth(study, self.seeds)
        counts, total = decided(truth).sum(axis=1), len(study.landmarks)
        self.begun = [item for item, n in zip(self.seeds, truth.n, strict=True) if n.any()]
        self._methods.setVisible(bool(study.curve_names))
        self.unfinished = [s for s, n in zip(self.seeds, counts, strict=True) if n < max(total, 1)]
        chosen = self._workspace.subset.items
        names = [
            study.items[item].name + " (outside the subset)" * (item not in chosen)
            for item in self.seeds
        ]
        tip = "Landmarks that are placed or absent"
        marked = Column("Marked", counts, f"{{:d}} of {total}" if total else "", tip)
        self.table.show_columns([Column("Seed", names), marked])
        self.table.choose_row(self.seeds.index(here) if here in self.seeds else None)
        self.toggle.setText("Drop from the seeds" if here in self.seeds else "Add to the seeds")

    def _toggle(self) -> None:
        here = self._workspace.item
        others = [item for item in self.seeds if item != here]
        self.choose(others if here in self.seeds else [*others, here])

    def _take(self, seeds: list[str]) -> None:
        self.choose(seeds)
        self.suggested.emit()
