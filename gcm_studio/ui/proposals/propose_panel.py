"""The two steps of proposing: the seeds, and then the review."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from gcm_studio.model.runs import Run
from gcm_studio.project.items.subsets import lost_results
from gcm_studio.project.proposals.propagation import ProposalSet, propagate
from gcm_studio.project.proposals.seed_choice import with_seeds
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.proposals.proposal_queue import ProposalQueue
from gcm_studio.ui.proposals.seed_list import SeedList
from gcm_studio.ui.widgets.controls import label
from gcm_studio.ui.widgets.edit_bar import EditBar
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments


class ProposePanel(Panel):
    proposed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        live: LiveProposals,
        accept: Callable[[], None],
        accept_all: Callable[[], None],
    ) -> None:
        super().__init__("Proposals")
        self._workspace, self._live = workspace, live
        self._basis, self._failure = workspace.study, ""
        self.steps = Segments({"seeds": "1  Seeds", "review": "2  Review"})
        self.header.addWidget(self.steps)
        self.seed_list = SeedList(workspace)
        self.queue = ProposalQueue(workspace, accept, accept_all)
        self.summary = label(role="muted", wrap=True)
        self.message = label(role="warning", wrap=True)
        self.job, self.accepting = JobBar(), EditBar(workspace)
        for part in (
            CoverageLine(workspace),
            self.summary,
            self.message,
            self.seed_list,
            self.queue,
            self.job,
        ):
            self.body.addWidget(part)
        self.body.addWidget(self.accepting)
        self.steps.chosen.connect(self.refresh)
        self.seed_list.asked.connect(self.propose)
        self.seed_list.failed.connect(self._fail)
        self.seed_list.changed.connect(self._forget_failure)
        workspace.study_changed.connect(self._forget_failure)
        self.job.done.connect(self._store)
        self.job.failed.connect(self._fail)

    def propose(self) -> None:
        self._basis = self._workspace.subset
        seeds, method = list(self.seed_list.seeds), self.seed_list.method.currentText()
        study = with_seeds(self._workspace.study, self._basis, seeds)
        self._fail("")
        self.job.run("Proposing", lambda progress: propagate(study, seeds, method, progress))

    def refresh(self) -> None:
        live, reviewing = self._live, self.steps.choice == "review"
        self.seed_list.refresh()
        self.seed_list.setVisible(not reviewing)
        self.queue.setVisible(reviewing)
        if reviewing:
            queue = live.queue()
            self.queue.show_queue(queue)
            self.summary.setText(self._review_summary(len(queue)))
        elif left := len(self.seed_list.unfinished):
            self.summary.setText(f"Mark these specimens by hand: {left} to go.")
        else:
            self.summary.setText("The seeds are marked." if self.seed_list.seeds else "")
        warnings = live.proposal_set.warnings if live.proposal_set else ()
        self.message.setText(self._failure or live.problem or "\n".join(warnings))
        self.message.setVisible(bool(self.message.text()))

    def _review_summary(self, left: int) -> str:
        proposal_set = self._live.proposal_set
        if not left:
            return (
                "No proposal is left to review." if proposal_set else "Mark the seeds, and propose."
            )
        learnt = f", proposed from {len(proposal_set.seeds)} seeds" if proposal_set else ""
        return f"{counted(left, 'specimen')} to review{learnt}."

    def _store(self, result: tuple[ProposalSet, list[Run]]) -> None:
        proposal_set, runs = result
        self._live.adopt(proposal_set, self._basis)
        self.steps.choose("review")
        lost = lost_results(self._workspace.study, self._basis, proposal_set.run)
        self._workspace.project.add_import((), runs)
        self.proposed.emit()
        for line in lost:
            self._workspace.warned.emit(line)

    def _forget_failure(self) -> None:
        if self._failure:
            self._fail("")

    def _fail(self, message: str) -> None:
        self._failure = message
        self.refresh()
