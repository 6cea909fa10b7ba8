"""Keeps the proposals up with the marks, off the window's thread."""

from bisect import insort
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.proposals.accepting import still_open
from gcm_studio.project.proposals.propagation import (
    ProposalSet,
    follow,
    same_curves,
    stored_proposals,
)
from gcm_studio.project.proposals.proposals import ItemProposals, from_run
from gcm_studio.project.proposals.seed_choice import with_seeds
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace

Queue = dict[str, ItemProposals]


@dataclass(frozen=True)
class _Learnt:
    basis: Study
    proposal_set: ProposalSet
    queue: Queue  # as it was in `basis`


class LiveProposals(QObject):
    """The live proposals. Editing the specimen shown refits it; other changes refit them all.

    The specimen shown changes only by its own refit, so points never shift under the mouse.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, wanted: Callable[[], bool]) -> None:
        super().__init__(workspace)
        self._workspace, self._wanted = workspace, wanted
        self.proposal_set: ProposalSet | None = None
        self.problem = ""
        self._proposals: dict[str, ItemProposals] = {}
        self._open: dict[str, tuple[ItemData, ItemProposals, ItemProposals]] = {}
        self._queue: Queue | None = None
        self._stale: set[str] = set()  # the items whose place in the queue may have changed
        self._seen, self._annotator = Study(), workspace.annotator
        self._run = ""
        self._learner, self._refitter = Latest(self, catch=StudioError), Latest(self)
        self._learner.done.connect(self._take_proposal_set)
        self._learner.failed.connect(self._fail)
        self._refitter.done.connect(self._take_refit)
        workspace.study_changed.connect(self.refresh)

    def of(self, item: str) -> ItemProposals:
        """The item's proposals that are still open."""
        return self._open_in(self._workspace.study, item)

    def read_ahead(self, study: Study) -> None:
        """Work out what will be open in a study to come. Any thread may call this."""
        for item in list(self._proposals):
            self._open_in(study, item)
            same_curves(study.data(item), self._seen.data(item))

    def _open_in(self, study: Study, item: str) -> ItemProposals:
        if (given := self._proposals.get(item)) is None:
            return ItemProposals()
        data, known = study.data(item), self._open.get(item)
        if known is None or known[0] is not data or known[1] is not given:
            left = still_open(study, item, given, self._workspace.annotator)
            known = self._open[item] = (data, given, left)
        return known[2]

    def queue(self) -> Queue:
        """The items to review: mirror images, and then the most uncertain first."""
        workspace = self._workspace
        stale, self._stale = self._stale, set()
        if self._queue is None:
            self._queue = _queue_of(workspace.subset, self._proposals, workspace.annotator)
        elif stale:
            entries = [entry for entry in self._queue.items() if entry[0] not in stale]
            for item in sorted(stale):
                if (left := self.of(item)).landmarks and item in workspace.subset.items:
                    insort(entries, (item, left), key=_urgency)
            self._queue = dict(entries)
        return self._queue

    def adopt(self, proposal_set: ProposalSet, study: Study) -> None:
        """Take proposals that were just made from `study`, before their run is stored."""
        self._learner.drop()
        self._refitter.drop()
        self.proposal_set, self.problem, self._proposals = (
            proposal_set,
            "",
            dict(proposal_set.proposals),
        )
        self._run, self._seen, self._queue = proposal_set.run.id, study, None

    def refresh(self) -> None:
        study, here = self._workspace.subset, self._workspace.item
        if not self._wanted():
            self._queue = None
            return
        before, self._seen = self._seen, study
        if study.catalogue is not before.catalogue or self._annotator != self._workspace.annotator:
            self._open, self._annotator, self._queue = {}, self._workspace.annotator, None
        run = stored_proposals(study)
        if run is None or run.id != self._run:
            self._learner.drop()
            self._refitter.drop()
            self.problem, self._queue = "", None
        if run is None:
            self.proposal_set, self._proposals, self._run = None, {}, ""
        elif run.id != self._run:
            self.proposal_set, self._proposals, self._run = None, from_run(run), run.id
            self._learner.request(partial(_followed, self._workspace.study, study, self._annotator))
        else:
            touched = study.items.keys() & study.touched_since(before)
            self._stale |= touched
            for item in touched:
                if not same_curves(study.data(item), before.data(item)):
                    self._proposals.pop(item, None)
            under_review = self.proposal_set is not None and here not in self.proposal_set.seeds
            if here in touched and self.proposal_set is not None:
                self._refitter.request(partial(_refitted, self.proposal_set, study, here))
            if under_review and self.of(here).landmarks:
                touched.discard(here)
            if touched or study.catalogue is not before.catalogue:
                self._learner.request(
                    partial(_followed, self._workspace.study, study, self._annotator)
                )
        self.changed.emit()

    def _take_proposal_set(self, learnt: _Learnt) -> None:
        basis, proposal_set = learnt.basis, learnt.proposal_set
        study, here = self._workspace.subset, self._workspace.item
        fresh, touched = dict(proposal_set.proposals), study.touched_since(basis)
        for item in touched:
            if not same_curves(study.data(item), basis.data(item)):
                fresh.pop(item, None)
        steady = self.proposal_set is not None and self.proposal_set.covers(study, here)
        known = self._proposals.keys()
        for item in (known - fresh.keys()) | (known & {*touched, here}):
            shown, edited = self._proposals[item], item in touched
            # A specimen that is finished keeps its last proposals, for when that is undone.
            finished = item not in fresh and not self.of(item).landmarks
            if (
                edited
                or finished
                or (item == here and steady and self._same_landmarks(item, fresh))
            ):
                fresh[item] = shown
        self.proposal_set, self.problem, self._proposals = proposal_set, "", fresh
        self._queue = learnt.queue if study.catalogue is basis.catalogue else None
        self._stale = {*touched, here}
        if study.data(here) is not basis.data(here):
            self._refitter.request(partial(_refitted, proposal_set, study, here))
        self.changed.emit()

    def _same_landmarks(self, item: str, fresh: dict[str, ItemProposals]) -> bool:
        return self.of(item).landmarks.keys() == fresh.get(item, ItemProposals()).landmarks.keys()

    def _take_refit(self, result: tuple[str, ItemProposals | None]) -> None:
        item, proposals = result
        if proposals is not None and proposals.landmarks:
            self._proposals[item] = proposals
            self._stale.add(item)
            self.changed.emit()

    def _fail(self, error: StudioError) -> None:
        self.problem = str(error)
        self.changed.emit()


def _urgency(entry: tuple[str, ItemProposals]) -> tuple[bool, float]:
    return (not entry[1].mirrored, -entry[1].uncertainty)


def _queue_of(study: Study, proposals: Mapping[str, ItemProposals], annotator: str) -> Queue:
    given = ((item, own) for item, own in proposals.items() if item in study.items)
    left = ((item, still_open(study, item, own, annotator)) for item, own in given)
    return dict(sorted(((item, own) for item, own in left if own.landmarks), key=_urgency))


def _followed(whole: Study, study: Study, annotator: str) -> _Learnt:
    """Proposals on the subset `study`. Seeds outside it are learnt from too."""
    run = stored_proposals(study)
    assert run is not None
    seeded = with_seeds(whole, study, run.seeds)
    proposal_set = follow(seeded, stored_proposals(seeded) or run)
    return _Learnt(study, proposal_set, _queue_of(study, proposal_set.proposals, annotator))


def _refitted(
    proposal_set: ProposalSet, study: Study, item: str
) -> tuple[str, ItemProposals | None]:
    return item, proposal_set.refit(study, item) if proposal_set.covers(study, item) else None
