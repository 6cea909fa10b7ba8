"""The two steps of proposing: the seeds, and then the review."""

from collections.abc import Mapping
from functools import partial
from typing import Generic

from PySide6.QtCore import Signal

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.proposals.review_loop.proposal_queue import ProposalQueue, Proposed, QueueTerms
from gcm_studio.ui.proposals.review_loop.seed_list import SeedList
from gcm_studio.ui.widgets.controls import button, column, label, row
from gcm_studio.ui.widgets.edit_bar import EditBar
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments

_SHAPE_VIEWS = {"propose": "Landmarks", "propose_outlines": "Outlines"}


class StepsPanel(Panel, Generic[Proposed]):
    """A subclass makes the proposals, and says which of them await review."""

    began = Signal()  # the review, after the user asked for proposals
    finished = Signal()  # all of those proposals have come

    def __init__(
        self, workspace: Workspace, seed_list: SeedList, terms: QueueTerms[Proposed], job: JobBar
    ) -> None:
        super().__init__("Proposals")
        self._workspace, self._failure = workspace, ""
        self.seed_list, self.queue, self.job = seed_list, ProposalQueue(workspace, terms), job
        self.steps = Segments({"seeds": "1  Seeds", "review": "2  Review"})
        self.header.addWidget(self.steps)
        self.summary = label(role="muted", wrap=True)
        self.message = label(role="warning", wrap=True)
        self.accepting = EditBar(workspace)
        self.resume = button("Propose on the rest", partial(self.propose, resuming=True))
        self.resume.hide()
        self.first_row = row(self.summary)
        self.first_row.setStretch(0, 1)
        # Bars come and go between the list and the buttons, so that neither of those moves.
        self.bars = column(self.message, self.resume, job, self.accepting, spacing=6)
        self.body.addWidget(CoverageLine(workspace))
        self.body.addLayout(self.first_row)
        self.body.addWidget(seed_list, 1)
        self.body.addWidget(self.queue, 1)
        self.body.addLayout(self.bars)
        self.body.addWidget(seed_list.controls)
        self.body.addWidget(self.queue.controls)
        self.steps.chosen.connect(self.refresh)
        seed_list.asked.connect(self.propose)
        seed_list.changed.connect(self._forget_failure)
        workspace.study_changed.connect(self._forget_failure)
        job.ended.connect(self.refresh)
        for source in (seed_list, job):
            source.failed.connect(self._fail)

    def offer_switch(self, own_view: str) -> None:
        """Put a choice between landmarks and outlines in the place of the title."""
        self.switch = Segments(_SHAPE_VIEWS)
        self.switch.choose(own_view)
        self.switch.chosen.connect(lambda view: self._workspace.go_to(view=view))
        self.switch.chosen.connect(lambda _: self.switch.choose(own_view))
        self.header.insertWidget(0, self.switch)
        self.title.hide()

    @property
    def reviewing(self) -> bool:
        return self.steps.choice == "review"

    @property
    def arriving(self) -> bool:
        """Whether the proposals that were asked for are coming in."""
        raise NotImplementedError

    def waiting(self) -> Mapping[str, Proposed]:
        """The items to review, in order. It is the same object until they change."""
        raise NotImplementedError

    def propose(self, *, resuming: bool = False) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        reviewing = self.reviewing
        if reviewing:
            self.seed_list.follow_items()
        else:
            self.seed_list.refresh()
        self.seed_list.setVisible(not reviewing)
        self.seed_list.propose.setEnabled(not self.job.running)
        self.seed_list.controls.setVisible(not reviewing)
        self.queue.setVisible(reviewing)
        self.queue.controls.setVisible(reviewing)
        unreached = self._unreached() if reviewing and not self.job.running else 0
        self.resume.setText(f"Propose on the other {unreached:,}")
        self.resume.setVisible(unreached > 0)
        if reviewing:
            queue = self.waiting()
            self.queue.show_queue(queue)
            so_far = f"{len(queue):,} to review so far."
            self.summary.setText(so_far if self.arriving else self._review_summary(len(queue)))
        elif left := len(self.seed_list.unfinished):
            self.summary.setText(f"Mark these by hand: {left} to go.")
        else:
            self.summary.setText("The seeds are marked." if self.seed_list.seeds else "")
        self.message.setText(self._failure or self._remarks())
        self.message.setVisible(bool(self.message.text()))

    def _unreached(self) -> int:
        """How many unmarked images a cancelled run, or one on another subset, has left out."""
        raise NotImplementedError

    def _review_summary(self, left: int) -> str:
        raise NotImplementedError

    def _remarks(self) -> str:
        raise NotImplementedError

    def _begin_review(self) -> None:
        self.steps.choose("review")
        self.began.emit()

    def _forget_failure(self) -> None:
        if self._failure:
            self._fail("")

    def _fail(self, message: str) -> None:
        self._failure = message
        self.refresh()
