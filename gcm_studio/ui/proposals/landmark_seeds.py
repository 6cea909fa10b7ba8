"""The seeds of landmarks, and the method that follows them along curves."""

from PySide6.QtWidgets import QComboBox

from gcm_studio.correspondence.proposals.curve_model import PROPOSAL_METHODS
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.curve_proposer import untraced
from gcm_studio.project.proposals.seed_choice import (
    DEFAULT_SEED_COUNT,
    LEAST_SEEDS,
    decided,
    suggest_seeds,
)
from gcm_studio.tasks import Progress
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.review_loop.seed_list import SeedList
from gcm_studio.ui.widgets.controls import frame, label, row, tooltip
from gcm_studio.ui.widgets.table import Column


class LandmarkSeeds(SeedList):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, LEAST_SEEDS, DEFAULT_SEED_COUNT, "landmarks")
        self.begun: list[str] = []  # those with a landmark placed
        self.method = QComboBox()
        self.method.setAccessibleName("Method")
        self.method.addItems(list(PROPOSAL_METHODS))
        self.method.setToolTip(
            tooltip(
                "learned: an elastic match, corrected by what the seeds show of each landmark.\n"
                "paper: description length with a curvature cost. Slower, and less accurate."
            )
        )
        self._methods = frame(row(label("Method", "muted"), self.method))
        self.buttons.insertWidget(0, self._methods)

    def _spanning(self, study: Study, count: int, progress: Progress) -> list[str]:
        return suggest_seeds(study, count, progress)

    def _check(self, study: Study) -> tuple[list[str], Column]:
        truth = landmark_truth(study, self.seeds)
        counts, total = decided(truth).sum(axis=1), len(study.landmarks)
        if (curves := len(study.protocol_curves)) and self.seeds:
            total += curves
            counts += [curves - len(untraced(study, seed)) for seed in self.seeds]
        self.begun = [item for item, n in zip(self.seeds, truth.n, strict=True) if n.any()]
        self._methods.setVisible(bool(study.curve_names))
        unfinished = [s for s, n in zip(self.seeds, counts, strict=True) if n < max(total, 1)]
        tip = "Landmarks and curves that are marked or absent"
        return unfinished, Column("Marked", counts, f"{{:d}} of {total}" if total else "", tip)
