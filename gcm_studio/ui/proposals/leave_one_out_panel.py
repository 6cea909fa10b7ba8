"""The leave-one-out error of each proposed landmark, beside the guide image."""

import numpy as np

from gcm_studio.model.runs import Proposals
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.guide_image import GuideImage
from gcm_studio.ui.widgets.controls import label, row
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

_MEANING = (
    "Each seed was left out in turn, and its landmarks were proposed from the other seeds. "
    "This is their mean distance from its marks, in % of the curve's length."
)


class LeaveOneOutPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Leave-one-out error")
        self._workspace = workspace
        self.mean = label(role="muted", tip=_MEANING)
        self.header.addWidget(self.mean)
        self.table = BarTable()
        self.table.row_chosen.connect(self._choose)
        both = row()
        both.addWidget(GuideImage(workspace), 2)
        both.addWidget(self.table, 3)
        self.body.addLayout(both, 1)

    def show_run(self, run: Proposals) -> None:
        landmarks, chosen = self._workspace.study.landmarks, self._workspace.landmark
        known = dict(zip(run.landmarks, run.expected.tolist(), strict=True))
        errors = np.array([100 * known.get(landmark, -1.0) for landmark in landmarks])
        errors[errors < 0] = np.nan
        names = [f"{number}  {each.name}" for number, each in enumerate(landmarks.values(), 1)]
        columns = [Column("Landmark", names), Column("%", errors, "{:.2f}", _MEANING)]
        self.table.show_bars(columns, errors)
        self.table.choose_row(list(landmarks).index(chosen) if chosen else None)
        self.mean.setText("" if np.isnan(errors).all() else f"{np.nanmean(errors):.2f}% of outline")

    def _choose(self, at: int) -> None:
        self._workspace.choose_landmark(list(self._workspace.study.landmarks)[at])
