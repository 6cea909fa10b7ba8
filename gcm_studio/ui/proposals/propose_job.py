"""Making proposals: the work, its progress, and what is kept when it is cancelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal

from gcm_studio.model.runs import Proposals, Run
from gcm_studio.model.study import Study
from gcm_studio.project.items.subsets import lost_results
from gcm_studio.project.proposals.propagation import ProposalSet, propagate
from gcm_studio.project.proposals.seed_choice import with_seeds
from gcm_studio.project.proposals.seed_images import SavedSeeds
from gcm_studio.tasks import Progress
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.live_proposals import LiveProposals
from gcm_studio.ui.widgets.job_bar import JobBar


@dataclass(frozen=True, eq=False)
class _Attempt:
    basis: Study
    resuming: bool


class ProposeJob(JobBar):
    """Proposals from images reach `live` one by one, and those along curves all at once."""

    began = Signal()  # there is something to review, or soon will be
    finished = Signal()  # the run is stored

    def __init__(self, workspace: Workspace, live: LiveProposals) -> None:
        super().__init__()
        self._workspace, self._live = workspace, live
        self._attempt: _Attempt | None = None
        self.done.connect(self._store)
        self.failed.connect(self._keep_arrived)

    def propose(
        self,
        seeds: Sequence[str],
        method: str,
        saved: Callable[[], SavedSeeds | None],
        *,
        resuming: bool = False,
    ) -> None:
        """`saved` is called off the window's thread."""
        self.cancel()
        self._attempt = attempt = _Attempt(self._workspace.subset_for("landmarks"), resuming)
        study = with_seeds(self._workspace.study, attempt.basis, seeds)
        earlier = self._live.proposal_set if resuming else None

        def post(call: Callable[..., object], *arguments: object) -> None:
            post_to_gui_thread(self, lambda: attempt is self._attempt and call(*arguments))

        def work(progress: Progress) -> tuple[ProposalSet, list[Run]]:
            return propagate(
                study,
                seeds,
                method,
                progress,
                started=partial(post, self._begin, attempt),
                found=partial(post, self._live.receive, attempt.basis),
                saved=saved(),
                earlier=earlier,
            )

        self.run("Learning from the seeds", work)

    def cancel(self) -> None:
        super().cancel()
        self._keep_arrived()

    def _begin(self, attempt: _Attempt, proposal_set: ProposalSet) -> None:
        self.retitle("Proposing. You can review meanwhile.")
        self._live.begin(proposal_set, attempt.basis, resuming=attempt.resuming)
        self.began.emit()

    def _store(self, result: tuple[ProposalSet, list[Run]]) -> None:
        assert self._attempt is not None
        basis, self._attempt = self._attempt.basis, None
        (proposal_set, runs), at_once = result, not self._live.arriving
        self._live.adopt(proposal_set, basis)
        self._add(basis, proposal_set.run, runs)
        if at_once:
            self.began.emit()
        self.finished.emit()

    def _keep_arrived(self) -> None:
        attempt, self._attempt = self._attempt, None
        if attempt and self._live.arriving and (run := self._live.cut_short(attempt.basis)):
            self._add(attempt.basis, run, [run])

    def _add(self, basis: Study, run: Proposals, runs: list[Run]) -> None:
        lost = lost_results(self._workspace.study, basis, run)
        self._workspace.project.add_in_background(runs=runs)
        for line in lost:  # after the move to the first specimen, which would clear it
            post_to_gui_thread(self, partial(self._workspace.warned.emit, line))
