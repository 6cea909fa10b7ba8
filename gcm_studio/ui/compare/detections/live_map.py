"""Keeps the chosen run's mAP up to date, off the window's thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, Signal

from gcm_studio.gui_priority import yield_to_gui
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.scores import BoxScorer, BoxScores
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

_LONGEST_WAIT = 0.05  # seconds that the window holds an edit's repaint back for its mAP


class LiveMap(QObject):
    """One for all views: get it by `workspace.shared`. The active view calls `refresh`."""

    changed = Signal()
    edited = Signal()  # before anything else in the window learns of an edit

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.scores: BoxScores | None = None  # none without a run, or before the first result
        self._run_name = workspace.preferences.text("map_run")
        metric = workspace.preferences.text("map_protocol")
        self.scoring = Scoring(ApMetric(metric)) if metric in list(ApMetric) else Scoring()
        if iou := workspace.preferences.text("map_iou"):
            self.scoring = replace(self.scoring, iou=float(iou))
        self._scorer, self._worker = BoxScorer(), Latest(self)
        self._asked: object = None
        self._worker.done.connect(self._deliver)
        workspace.study_arrived.connect(self.edited)

    @property
    def run(self) -> Detections | None:
        """The chosen run or else the newest."""
        runs = self._workspace.subset.runs(Detections)
        return runs.get(self._run_name) or next(reversed(runs.values()), None)

    def choose_run(self, name: str) -> None:
        self._run_name = name
        self._workspace.preferences.set("map_run", name)
        self.refresh()

    def choose_metric(self, metric: str) -> None:
        self.scoring = replace(self.scoring, metric=ApMetric(metric))
        self._workspace.preferences.set("map_protocol", metric)
        self.refresh()

    def choose_iou(self, iou: float) -> None:
        self.scoring = replace(self.scoring, iou=iou)
        self._workspace.preferences.set("map_iou", str(iou))
        self.refresh()

    def promptly(self) -> BoxScores | None:
        """Refresh after an edit, and wait a moment for the score. `changed` follows as ever.

        The window would otherwise repaint the image and the lists first, which takes longer than
        the score does. None if it takes long, or other work is in the way.
        """
        scores, early = self.scores, SimpleQueue[BoxScores]()
        if scores and scores.joined.run is self.run and not self._worker.busy:
            self._request(early.put)
            with suppress(Empty):
                return early.get(self._worker.busy, _LONGEST_WAIT)
        return None

    def refresh(self) -> None:
        self._request(lambda _: None)

    def _request(self, early: Callable[[BoxScores], None]) -> None:
        study, run = self._workspace.subset, self.run
        if self._asked == (study, run, self.scoring):
            return
        self._asked = (study, run, self.scoring)
        if run is not None:
            self._worker.request(partial(_score, self._scorer, study, run, self.scoring, early))
        elif self.scores is not None or self._worker.busy:
            self._worker.drop()
            self._deliver(None)

    def _deliver(self, scores: BoxScores | None) -> None:
        self.scores = scores
        self.changed.emit()


def _score(
    scorer: BoxScorer,
    study: Study,
    run: Detections,
    scoring: Scoring,
    early: Callable[[BoxScores], None],
) -> BoxScores:
    scores = scorer.score(study, run, scoring)
    early(scores)
    yield_to_gui()
    _ = scores.notes(), scores.figures  # both take a while, and their parts are kept
    return scores
