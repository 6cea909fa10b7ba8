"""Review's sheet of crops: the consensus and its marks. A drag is the reviewer's override."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.landmarks.truth import counted_marks
from gcm_studio.project.review.landmark_corrections import ItemCorrections
from gcm_studio.ui.canvas.symbols import draw_symbol
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm, Snapshot
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints, SheetSource


class OverridingSheet(SheetSource):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def place(self, item: str, landmark: str, point: Floats | None) -> None:
        workspace = self._workspace
        corrections = ItemCorrections(workspace.study, item, workspace.annotator)
        workspace.apply(corrections.override(landmark, point))

    def state(self, shown: SheetPoints, item: str, landmark: str) -> str:
        truth = shown.truth
        return "Corrected" if truth.overridden[truth.row[item], truth.column[landmark]] else ""


class ReviewSheet(OverridingSheet):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._live = workspace.shared(LiveGcm)
        self._live.scored.connect(self.changed)

    def hint(self) -> str:
        return "Drag in a tile to override its point."

    def refusal(self) -> str:
        return "" if self._workspace.study.landmarks else "There are no landmarks to show yet."

    def reader(self) -> Callable[[], SheetPoints]:
        return partial(_read, self._live.snapshot)

    def paint_under(
        self, painter: QPainter, viewport: Viewport, shown: SheetPoints, item: str, landmark: str
    ) -> None:
        data, annotators = shown.study.data(item), self._live.snapshot.annotators
        curve = data.curves.get(shown.study.landmarks[landmark].curve)
        marks = [m for m in counted_marks(data, shown.study.catalogue) if m.landmark == landmark]
        if len(marks) > 1 or self.state(shown, item, landmark):  # a lone mark is the point itself
            for mark in marks:
                if (place := mark.place(curve)) and mark.annotator in annotators:
                    draw_symbol(
                        painter, viewport.to_screen(place), annotators.index(mark.annotator), 2.5
                    )


def _read(snapshot: Snapshot) -> SheetPoints:
    truth = snapshot.truth
    shown = SheetPoints.of(snapshot.study, truth, truth.x + 1j * truth.y)
    meaning = "Distance from its place in the typical shape"
    rankings = [PointRanking("Most outlying first", shown.alignment.residuals, "{} off", meaning)]
    if not np.isnan(truth.sd).all():
        by_sd = PointRanking("Most disagreed first", truth.sd, "SD {}", "SD among the annotators")
        mostly_shared = 2 * np.count_nonzero(~np.isnan(truth.sd)) >= np.count_nonzero(truth.n)
        rankings.insert(0 if mostly_shared else 1, by_sd)
    return replace(shown, rankings=tuple(rankings))
