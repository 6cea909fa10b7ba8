"""The landmark truth and gcm scores that the views share, kept fresh off the window's thread."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.metrics.gcm.geodesic import GcmFigure
from gcm_studio.model.change import Change
from gcm_studio.model.records import RemovedRun
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.gcm.scores import EuclideanScorer, GcmScorer, RunScore
from gcm_studio.project.landmarks.truth import LandmarkTruth, landmark_truth
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

REVIEW_VIEW = "review_landmarks"


@dataclass(frozen=True)
class Snapshot:
    """Results with the study that they are of, which may be an edit behind the workspace's."""

    study: Study
    truth: LandmarkTruth
    annotators: list[str] = field(default_factory=list)
    curves: list[str] = field(default_factory=list)  # the names that can be scored
    curve: str = ""
    scores: dict[str, RunScore] = field(default_factory=dict)


@dataclass(frozen=True)
class _Euclidean:
    score: RunScore  # that it belongs to
    figure: GcmFigure


class LiveGcm(QObject):
    """Get it by `workspace.shared(LiveGcm)`. It also holds what the gcm panels have chosen."""

    scored = Signal()  # there is a new snapshot
    changed = Signal()  # that, a Euclidean figure, or another choice
    marks_requested = Signal()  # by `show_marks_at`, once the user has been taken there

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.snapshot = Snapshot(Study(), landmark_truth(Study()))
        self.ready = False
        self.breakdown = "landmarks"
        self._curve, self._run = "", ARCLENGTH
        self._scorer, self._chords = GcmScorer(), EuclideanScorer()
        self._euclidean: _Euclidean | None = None
        self._worker, self._chord_worker = Latest(self), Latest(self)
        self._worker.done.connect(self._take_snapshot)
        self._chord_worker.done.connect(self._take_euclidean)
        workspace.study_changed.connect(self._request)
        self._request()

    @property
    def score(self) -> RunScore | None:
        """Of the chosen run or, if that is gone, of `arclength`."""
        scores = self.snapshot.scores
        return scores.get(self._run) or scores.get(ARCLENGTH)

    @property
    def euclidean(self) -> GcmFigure | None:
        """The chosen run's latest Euclidean figure. It can lag: see `euclidean_is_fresh`."""
        if self._euclidean and self.score and self._euclidean.score.run is self.score.run:
            return self._euclidean.figure
        return None

    @property
    def euclidean_is_fresh(self) -> bool:
        return self._euclidean is not None and self._euclidean.score is self.score

    @property
    def run_is_stored(self) -> bool:
        """Whether the chosen run can be removed."""
        return self.score is not None and self.score.run.name != ARCLENGTH

    def remove_run(self) -> None:
        if self.score is not None and self.run_is_stored:
            run = self.score.run
            self._workspace.apply(Change(f"remove the run {run.name}", (RemovedRun(run.id),)))
            self._workspace.confirmed.emit(f"Removed the run {run.name}. Undo brings it back.")

    def choose_run(self, name: str) -> None:
        self._run = name
        self._request_euclidean()
        self.changed.emit()

    def choose_curve(self, name: str) -> None:
        self._curve = name
        self._request()

    def choose_breakdown(self, breakdown: str) -> None:
        self.breakdown = breakdown
        self.changed.emit()

    def show_marks_at(self, item: str, landmark: str) -> None:
        """Show the marks behind a number."""
        self._workspace.go_to(item, landmark, view=REVIEW_VIEW)
        self.marks_requested.emit()

    def _request(self) -> None:
        self._worker.request(
            partial(snapshot_of, self._scorer, self._workspace.subset, self._curve)
        )

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, self.ready = snapshot, True
        self._request_euclidean()
        self.scored.emit()
        self.changed.emit()

    def _request_euclidean(self) -> None:
        if self.score is not None:
            work = partial(_score_chords, self._chords, self.score)
            self._chord_worker.request(work)

    def _take_euclidean(self, result: _Euclidean) -> None:
        self._euclidean = result
        self.changed.emit()


def snapshot_of(scorer: GcmScorer, study: Study, curve: str) -> Snapshot:
    in_protocol = {landmark.curve for landmark in study.landmarks.values()}
    curves = [name for name in study.curve_names if name in in_protocol] or study.curve_names
    curve = curve if curve in curves else next(iter(curves), "")
    scores = scorer.score(study, curve)
    return Snapshot(study, scorer.truth.of(study), study.annotators, curves, curve, scores)


def _score_chords(scorer: EuclideanScorer, score: RunScore) -> _Euclidean:
    return _Euclidean(score, scorer.score(score))
