"""Keeps the audit in step with the live mAP, off the window's thread and only while it shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.confidence import starting_confidence
from gcm_studio.project.detections.error_analysis.cases import Cases, Selection, select
from gcm_studio.project.detections.error_analysis.errors import (
    Audit,
    Auditor,
    RunComparison,
    compare_runs,
)
from gcm_studio.project.detections.error_analysis.label_changes import (
    count_corrections,
    original_scores,
)
from gcm_studio.project.detections.scores import BoxScorer, BoxScores
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

_PAUSE_MILLISECONDS = 250  # while edits come faster, the live mAP has the processor to itself
_LARGE_RUN = 20_000  # detections; the audit of fewer is too quick to be in its way


@dataclass(frozen=True)
class Original:
    scores: BoxScores  # against the labels before any correction
    changes: int


class _Audits(NamedTuple):
    audit: Audit | None = None
    comparison: RunComparison | None = None


class _FoundCases(NamedTuple):
    asked_of: BoxScores
    title: str
    cases: Cases


class LiveAudit(QObject):
    changed = Signal()  # `audit` and `comparison`
    original_changed = Signal()
    confidence_changed = Signal()
    cases_opened = Signal(str, object)  # a title, and Cases

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self.live = workspace, workspace.shared(LiveMap)
        self.audit: Audit | None = None
        self.comparison: RunComparison | None = None
        self.original: Original | None = None
        self.choice = workspace.shared(PreLabelChoice)
        self._start: tuple[BoxScores, float] | None = None
        self._other_name = ""
        self._wants_audit = self._wants_other_run = False
        self._auditor, self._other_auditor, self._other_scorer = Auditor(), Auditor(), BoxScorer()
        self._audits, self._originals, self._cases = Latest(self), Latest(self), Latest(self)
        self._audits.done.connect(self._take_audit)
        self._originals.done.connect(self._take_original)
        self._cases.done.connect(self._take_cases)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._request)

    @property
    def confidence(self) -> float:
        """The user's choice for this run, or else that of the best F1."""
        chosen = self.chosen_confidence
        return self.best_confidence if chosen is None else chosen

    @property
    def chosen_confidence(self) -> float | None:
        run = self.live.scores.joined.run if self.live.scores else None
        return self.choice.chosen_confidence(run) if run and run.scored else None

    @property
    def best_confidence(self) -> float:
        """Without an audit it ignores edits, so that boxes do not come and go meanwhile."""
        if (scores := self.live.scores) is None:
            return 0.0
        if self.audit and self.audit.best and self.audit.scores.is_like(scores):
            return self.audit.best_confidence
        if not scores.joined.run.scored:
            return float(scores.joined.run.scores.min(initial=0.0))
        is_known = self._start and self._start[0].is_like(scores)
        self._start = (
            scores,
            self._start[1] if self._start and is_known else starting_confidence(scores),
        )
        return self._start[1]

    @property
    def other_runs(self) -> dict[str, Detections]:
        runs = self._workspace.subset.runs(Detections)
        return {name: run for name, run in runs.items() if run is not self.live.run}

    @property
    def other_run(self) -> Detections | None:
        """The run to compare with: the chosen one, or else the newest other."""
        return self.other_runs.get(self._other_name) or next(
            reversed(self.other_runs.values()), None
        )

    def choose_confidence(self, confidence: float | None) -> None:
        """None follows the best F1."""
        if self.live.scores:
            self.choice.choose_confidence(self.live.scores.joined.run, confidence)
            self.confidence_changed.emit()

    def choose_other_run(self, name: str) -> None:
        self._other_name = name
        self._request()

    def want(self, *, audit: bool, other_run: bool) -> None:
        self._wants_audit, self._wants_other_run = audit, other_run
        self._request()

    def refresh(self) -> None:
        """Call it when the live scores have changed."""
        scores = self.live.scores
        if self.audit and (scores is None or scores.joined is not self.audit.scores.joined):
            self._take_audit(_Audits())
        if self.original and (scores is None or not scores.is_like(self.original.scores)):
            self._take_original(None)
        if scores and len(scores.joined.ranking.score) > _LARGE_RUN:
            self._pause.start()
        else:
            self._request()

    def open_cases(self, title: str, what: Selection) -> None:
        if scores := self.live.scores:
            self.open_found(title, lambda: select(scores, self._auditor.of(scores).judged, what))

    def open_found(self, title: str, find: Callable[[], Cases]) -> None:
        if scores := self.live.scores:
            self._cases.request(lambda: _FoundCases(scores, title, find()))

    def _request(self) -> None:
        if (scores := self.live.scores) is None:
            self._audits.drop()
            self._originals.drop()
            return
        self._originals.request(partial(_original, scores, self.original))
        if self._wants_audit:
            other_run = self.other_run if self._wants_other_run else None
            self._audits.request(partial(self._work, scores, other_run))

    def _work(self, scores: BoxScores, other_run: Detections | None) -> _Audits:
        audit = self._auditor.of(scores)
        if other_run is None:
            return _Audits(audit)
        other = self._other_scorer.score(scores.study, other_run, scores.scoring, scores.left_out)
        return _Audits(audit, compare_runs(audit, self._other_auditor.of(other)))

    def _take_audit(self, result: _Audits) -> None:
        audit, scores = result.audit, self.live.scores
        if audit is not None and result == (self.audit, self.comparison):
            return  # the edit changed no true box
        if audit is None or (scores and scores.joined is audit.scores.joined):
            self.audit, self.comparison = result
            self.changed.emit()

    def _take_original(self, original: Original | None) -> None:
        if original is None or (self.live.scores and self.live.scores.is_like(original.scores)):
            self.original = original
            self.original_changed.emit()

    def _take_cases(self, found: _FoundCases) -> None:
        if self.live.scores and self.live.scores.is_like(found.asked_of):
            self.cases_opened.emit(found.title, found.cases)


def _original(scores: BoxScores, last: Original | None) -> Original:
    before = original_scores(scores, last.scores if last else None)
    return Original(before, count_corrections(before, scores))
