"""The two steps of proposing: the seeds, and then the review."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from gcm_studio.project.proposals.seed_images import SavedSeeds, saved_of
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.proposals.learnt_protocols import LearntProtocolJob
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.proposals.proposal_queue import ProposalQueue
from gcm_studio.ui.proposals.propose_job import ProposeJob
from gcm_studio.ui.proposals.seed_list import SeedList
from gcm_studio.ui.widgets.controls import button, label, row, tooltip
from gcm_studio.ui.widgets.edit_bar import EditBar
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments


class ProposePanel(Panel):
    began = Signal()  # the review, after the user asked for proposals

    def __init__(
        self,
        workspace: Workspace,
        live: LiveProposals,
        accept: Callable[[], None],
        accept_all: Callable[[], None],
    ) -> None:
        super().__init__("Proposals")
        self._workspace, self._live, self._failure = workspace, live, ""
        self.steps = Segments({"seeds": "1  Seeds", "review": "2  Review"})
        self.header.addWidget(self.steps)
        self.seed_list = SeedList(workspace)
        self.queue = ProposalQueue(workspace, accept, accept_all)
        self.summary = label(role="muted", wrap=True)
        self.message = label(role="warning", wrap=True)
        self.job, self.accepting = ProposeJob(workspace, live), EditBar(workspace)
        self.files = LearntProtocolJob(workspace)
        self.with_saved = QCheckBox("Learn from the reused protocol too")
        self.with_saved.setChecked(True)
        self.with_saved.setToolTip(tooltip("Seeds that are not marked are then passed over."))
        self.resume = button("Propose on the rest", partial(self.propose, resuming=True))
        self.resume.hide()
        first = row(self.summary, self.files.open, self.files.save)
        first.setStretch(0, 1)
        self.body.addWidget(CoverageLine(workspace))
        self.body.addLayout(first)
        self.summary.setMinimumHeight(self.files.save.sizeHint().height())
        # Bars come and go between the list and the buttons, so that neither of those moves.
        for part in (
            *(self.seed_list, self.queue),
            *(self.message, self.resume, self.job, self.files, self.accepting, self.with_saved),
            *(self.seed_list.controls, self.queue.controls),
        ):
            self.body.addWidget(part)
        self.steps.chosen.connect(self.refresh)
        self.seed_list.asked.connect(self.propose)
        self.seed_list.changed.connect(self._forget_failure)
        workspace.study_changed.connect(self._forget_failure)
        self.job.began.connect(self._begin_review)
        self.job.ended.connect(self.refresh)
        self.files.opened.connect(self._propose_from)
        for source in (self.seed_list, self.job, self.files):
            source.failed.connect(self._fail)

    def propose(self, *, resuming: bool = False) -> None:
        self.seed_list.refresh()
        run = self._live.run
        if run is not None and run.saved_protocol and (resuming or self.with_saved.isChecked()):
            seeds, saved = self.seed_list.begun, partial(saved_of, self._workspace.study, run)
            self._start(list(run.seeds) if resuming else seeds, saved, resuming=resuming)
        else:
            seeds = list(run.seeds if run and resuming else self.seed_list.seeds)
            self._start(seeds, lambda: None, resuming=resuming)

    def _propose_from(self, saved: SavedSeeds) -> None:
        self.with_saved.setChecked(True)
        self.seed_list.refresh()
        self.seed_list.choose(self.seed_list.begun)
        self._start(self.seed_list.begun, lambda: saved)

    def _start(
        self, seeds: list[str], saved: Callable[[], SavedSeeds | None], *, resuming: bool = False
    ) -> None:
        self.job.propose(seeds, self.seed_list.method.currentText(), saved, resuming=resuming)
        self._fail("")
        self._live.changed.emit()

    def refresh(self) -> None:
        live, reviewing, run = self._live, self.steps.choice == "review", self._live.run
        if reviewing:
            self.seed_list.follow_items()
        else:
            self.seed_list.refresh()
        self.seed_list.setVisible(not reviewing)
        self.seed_list.propose.setEnabled(not self.job.running)
        self.seed_list.controls.setVisible(not reviewing)
        self.queue.setVisible(reviewing)
        self.queue.controls.setVisible(reviewing)
        self.with_saved.setVisible(not reviewing and run is not None and bool(run.saved_protocol))
        has_images = any(item.image for item in self._workspace.study.items.values())
        self.files.open.setVisible(not reviewing and has_images)
        self.files.save.setVisible(
            reviewing and run is not None and run.from_images and not live.arriving
        )
        unreached = self._unreached() if reviewing else 0
        self.resume.setText(f"Propose on the other {unreached:,}")
        self.resume.setVisible(unreached > 0)
        if reviewing:
            queue = live.queue()
            self.queue.show_queue(queue)
            self.summary.setText(self._review_summary(len(queue)))
        elif left := len(self.seed_list.unfinished):
            self.summary.setText(f"Mark these by hand: {left} to go.")
        else:
            self.summary.setText("The seeds are marked." if self.seed_list.seeds else "")
        warnings = live.proposal_set.warnings if live.proposal_set else ()
        self.message.setText(self._failure or live.problem or "\n".join(warnings))
        self.message.setVisible(bool(self.message.text()))

    def _unreached(self) -> int:
        """How many unmarked images a cancelled run, or one on another subset, has left out."""
        run, study = self._live.run, self._workspace.subset
        if run is None or not run.from_images or not run.within or self.job.running:
            return 0
        return sum(not study.data(item).marks for item in study.items.keys() - set(run.within))

    def _review_summary(self, left: int) -> str:
        live = self._live
        if live.arriving:
            return f"{counted(left, 'specimen')} to review so far."
        if not left:
            return "No proposal is left to review." if live.run else "Mark the seeds, and propose."
        if live.updated:
            return f"{left:,} to review. Updating: {live.updated:,} done."
        if live.proposal_set is None:
            return f"{left:,} to review." + " Learning…" * (not live.problem)
        return f"{left:,} to review, from {live.proposal_set.seed_count} seeds."

    def _begin_review(self) -> None:
        self.steps.choose("review")
        self.began.emit()

    def _forget_failure(self) -> None:
        if self._failure:
            self._fail("")

    def _fail(self, message: str) -> None:
        self._failure = message
        self.refresh()
