"""The seeds and the review of what is found in each image by itself: outlines, or boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal

from gcm_studio.model.study import Study, TaskName
from gcm_studio.project.images.working_copies import spanning_items
from gcm_studio.project.models.availability import prepare, ready
from gcm_studio.project.models.catalogue import Model
from gcm_studio.tasks import Progress
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.models.download_prompt import ensure_models
from gcm_studio.ui.proposals.review_loop.arriving_job import ArrivingJob, Send
from gcm_studio.ui.proposals.review_loop.method_line import MethodLine
from gcm_studio.ui.proposals.review_loop.proposal_queue import Proposed, QueueTerms
from gcm_studio.ui.proposals.review_loop.seed_list import SeedList
from gcm_studio.ui.proposals.review_loop.steps_panel import StepsPanel
from gcm_studio.ui.widgets.table import Column


@dataclass(frozen=True)
class LearningReport:
    basis: str  # a sentence on what was learnt from, and how well
    notes: Sequence[str]


Work = Callable[[bool, Progress, Send], LearningReport]
"""Learns and proposes, off the window's thread: with the pretrained models if given True."""


class ImageSeeds(SeedList):
    """Seeds that span the set by appearance. `marked` gives the items that can be learnt from."""

    def __init__(
        self, workspace: Workspace, usual: int, task: TaskName, marked: Callable[[Study], list[str]]
    ) -> None:
        super().__init__(workspace, 1, usual, task)
        self.marked = marked

    def _spanning(self, study: Study, count: int, progress: Progress) -> list[str]:
        return spanning_items(study, count, self.marked(study), progress)

    def _check(self, study: Study) -> tuple[list[str], Column]:
        marked = set(self.marked(study))
        words = ["yes" if item in marked else "not yet" for item in self.seeds]
        return [item for item in self.seeds if item not in marked], Column("Marked", words)


class ImagesPanel(StepsPanel[Proposed]):
    """A subclass gives the work, and stores what arrives from it."""

    changed = Signal()

    seed_list: ImageSeeds
    job: ArrivingJob

    def __init__(
        self,
        workspace: Workspace,
        seed_list: ImageSeeds,
        terms: QueueTerms[Proposed],
        models: Sequence[Model],
    ) -> None:
        super().__init__(workspace, seed_list, terms, ArrivingJob())
        self._models, self._report = models, LearningReport("", ())
        self._relearning = self._again = self._has_begun = False
        self.method = MethodLine(models)
        self.bars.addWidget(self.method)
        self.job.arrived.connect(self._take)
        self.job.done.connect(self._finish)
        for signal in (self.job.ended, self.steps.chosen, seed_list.changed):
            signal.connect(self.changed)
        self.queue.limit_changed.connect(self.changed)

    @property
    def arriving(self) -> bool:
        return self.job.running and self._has_begun and not self._relearning

    def open_step(self) -> bool:
        """Go to the review if there is something to review. Returns whether it is shown."""
        self.method.refresh()
        if self.waiting():
            self.steps.choose("review")
        if self.reviewing and not self.seed_list.seeds:
            self.seed_list.choose(self.seed_list.marked(self._workspace.study))
        return self.reviewing

    def propose(self, *, resuming: bool = False) -> None:
        if not self.seed_list.marked(self._workspace.study):
            self._fail("There is nothing to learn from yet. Mark at least one seed.")
        elif not (items := self._open_items(resuming=resuming)):
            self._fail("Every image is marked already, so there is nothing to propose.")
        else:
            self._start("Learning from the seeds", items, relearning=False)

    def refresh(self) -> None:
        self.method.setVisible(not self.reviewing)
        super().refresh()

    def relearn(self) -> None:
        """Propose again on what awaits review, once the work that is running has ended."""
        self._again = self.job.running
        if not self._again and self.waiting() and self.seed_list.marked(self._workspace.study):
            self._start("Learning from what you reviewed", list(self.waiting()), relearning=True)

    def _start(self, title: str, items: list[str], *, relearning: bool) -> None:
        self.job.cancel()
        models = self._models  # a question about a download must not break into a review
        wanted = ready(*models) if relearning else ensure_models(self, models)
        work = self._work(items)
        self._relearning, self._again, self._has_begun = relearning, False, False

        def prepared_work(progress: Progress, send: Send) -> LearningReport:
            prepared = prepare(models, wanted, download=False)
            report = work(prepared.usable, progress, send)
            return LearningReport(report.basis, [*filter(None, [prepared.remark]), *report.notes])

        self.job.stream(title, prepared_work)
        self.method.refresh()
        self._fail("")
        self.changed.emit()

    def _take(self, results: list[Any]) -> None:
        is_first, self._has_begun = not self._has_begun, True
        self._store(results)
        if is_first and not self._relearning:
            self.job.retitle("Proposing. You can review meanwhile.")
            self._begin_review()
        self.changed.emit()

    def _finish(self, report: LearningReport) -> None:
        self._report = report
        if not self._relearning:
            self.finished.emit()
        if self._again:
            self.relearn()
        self.changed.emit()

    def _unreached(self) -> int:
        return len(self._open_items(resuming=True)) if self._has_begun or self.waiting() else 0

    def _review_summary(self, left: int) -> str:
        if left:
            return f"{left:,} to review. {self._learnt_from()}".strip()
        return "No proposal is left to review." if self._has_begun else "Mark the seeds first."

    def _learnt_from(self) -> str:
        return self._report.basis

    def _remarks(self) -> str:
        return "\n".join(self._report.notes)

    def _open_items(self, *, resuming: bool) -> list[str]:
        """The subset's images to propose on. When resuming, only those with no proposal."""
        raise NotImplementedError

    def _work(self, items: list[str]) -> Work:
        raise NotImplementedError

    def _store(self, results: list[Any]) -> None:
        raise NotImplementedError
