"""Keeps the chosen run's mAP up to date, off the window's thread."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.scores import BoxScorer, BoxScores
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace


class LiveMap(QObject):
    """One for all views: get it by `workspace.shared`. The active view calls `refresh`."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.scores: BoxScores | None = None  # none without a run, or before the first result
        self._run_name = workspace.preferences.text("map_run")
        metric = workspace.preferences.text("map_protocol")
        self.scoring = Scoring(ApMetric(metric)) if metric in list(ApMetric) else Scoring()
        self._scorer, self._worker = BoxScorer(), Latest(self)
        self._asked: object = None
        self._worker.done.connect(self._deliver)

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
        self.refresh()

    def refresh(self) -> None:
        study, run = self._workspace.subset, self.run
        if self._asked == (study, run, self.scoring):
            return
        self._asked = (study, run, self.scoring)
        if run is not None:
            self._worker.request(partial(_score, self._scorer, study, run, self.scoring))
        elif self.scores is not None or self._worker.busy:
            self._worker.drop()
            self._deliver(None)

    def _deliver(self, scores: BoxScores | None) -> None:
        self.scores = scores
        self.changed.emit()


def _score(scorer: BoxScorer, study: Study, run: Detections, scoring: Scoring) -> BoxScores:
    scores = scorer.score(study, run, scoring)
    scores.notes()  # they are kept, and finding why a score is low takes a while
    return scores
