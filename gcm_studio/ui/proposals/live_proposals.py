"""Keeps the proposals up with the marks, off the window's thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.errors import StudioError
from gcm_studio.model.runs import LandmarkPredictions, Proposals
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.proposals.accepting import still_open
from gcm_studio.project.proposals.image_proposer import NO_SPECIMEN
from gcm_studio.project.proposals.predicted import PredictedProposals, as_proposals
from gcm_studio.project.proposals.propagation import (
    ProposalSet,
    follow,
    same_curves,
    same_image,
    stored_proposals,
)
from gcm_studio.project.proposals.proposals import ItemProposals, from_run
from gcm_studio.project.proposals.seed_choice import with_seeds
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.failed_images import FailedImages
from gcm_studio.ui.proposals.review_order import Queue, needs_review, queue_of, requeued
from gcm_studio.ui.proposals.run_choice import ReviewedRun

_GATHER_MILLISECONDS = 200  # proposals that arrive within it are shown together
_SLOW_MILLISECONDS = 500  # an update that takes longer is announced, and can be cancelled

Found = Callable[[str, ItemProposals], None]


@dataclass(frozen=True)
class _Learnt:
    basis: Study
    proposal_set: ProposalSet
    queue: Queue  # as it was in `basis`


class LiveProposals(QObject):
    """The live proposals. Editing the specimen shown refits it; other changes refit them all.

    The specimen shown changes only by its own refit, so points never shift under the mouse, and it
    keeps its place in the queue. A model's predictions, if those are chosen, are never refitted.
    """

    changed = Signal()
    refitted = Signal(str)  # an item

    def __init__(self, workspace: Workspace, wanted: Callable[[], bool]) -> None:
        super().__init__(workspace)
        self._workspace, self._wanted = workspace, wanted
        self.proposal_set: ProposalSet | None = None
        self.choice = workspace.shared(ReviewedRun)
        self.predicted: PredictedProposals | None = None  # while predictions are reviewed
        self._predicted_from: tuple[object, ...] = ()
        self.problem = ""
        self.arriving = False  # between `begin` and `adopt`: the run is not stored yet
        self.updated = 0  # how many items the update that is running has proposed again
        self._proposals: dict[str, ItemProposals] = {}
        self._open: dict[str, tuple[ItemData, ItemProposals, ItemProposals]] = {}
        self._queue: Queue | None = None
        self._stale: set[str] = set()  # the items whose place in the queue may have changed
        self._held: Queue = {}  # the item shown, with the proposals that it had at first
        self._seen, self._annotator = Study(), workspace.annotator
        self._run = ""
        self._following: Study | None = None  # what the update that is running started from
        self._follow_again = False
        self._has_image_returned = False
        self._failed = FailedImages(workspace.project.folder, self)
        self._failed.returned.connect(self._try_again)
        self._learner, self._refitter = Latest(self, catch=StudioError), Latest(self)
        self._gather = QTimer(self, singleShot=True, interval=_GATHER_MILLISECONDS)
        self._gather.timeout.connect(self.changed)
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MILLISECONDS)
        self._slow.timeout.connect(self.changed)
        self._learner.done.connect(self._take_proposal_set)
        self._learner.failed.connect(self._fail)
        self._refitter.done.connect(self._take_refit)
        workspace.study_changed.connect(self.refresh)
        workspace.item_changed.connect(self._hold_place)

    @property
    def run(self) -> Proposals | None:
        """The stored run, or the one whose proposals are arriving. None beside predictions."""
        if self.predicted is not None:
            return None
        if self.arriving and self.proposal_set is not None:
            return self.proposal_set.run
        return stored_proposals(self._workspace.study)

    @property
    def relearning(self) -> bool:
        """Whether a long update of all the proposals is running."""
        return self._following is not None and not self._slow.isActive()

    def cancel_update(self) -> None:
        """The proposals stay as they are shown."""
        self._learner.drop()
        self._follow_again = False
        self._end_update()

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
        """The items to review, in order."""
        subset = self._workspace.subset_for("landmarks")
        stale, self._stale = self._stale, set()
        if self._queue is None:
            self._queue = queue_of(subset, self._proposals, self._workspace.annotator)
            stale = set(self._held)
        if stale:
            changed = {item: self.of(item) for item in sorted(stale) if item in subset.items}
            self._queue = requeued(self._queue, changed, self._held)
        return self._queue

    def begin(self, proposal_set: ProposalSet, study: Study, *, resuming: bool) -> None:
        """Take what was just learnt from `study`. Its proposals follow through `receive`."""
        self._stop_work()
        self.proposal_set, self.problem, self.arriving = proposal_set, "", True
        self._run, self._seen, self._queue = proposal_set.run.id, study, None
        if not resuming:
            self._proposals, self._held = {}, {}
        self.refresh()

    def receive(self, basis: Study, item: str, proposals: ItemProposals) -> None:
        """Take one item's proposals, made from `basis`, unless the user is at work on it."""
        study = self._workspace.study
        edited = study.data(item) is not basis.data(item)
        if item in self._proposals and (edited or item == self._workspace.item):
            return
        if item in study.items and _same_input(study, basis, item):
            self._proposals[item] = proposals
            self._stale.add(item)
            self._watch_unread({item: proposals})
            if not self._gather.isActive():
                self._gather.start()

    def adopt(self, proposal_set: ProposalSet, study: Study) -> None:
        """Take proposals that were just made from `study`, before their run is stored."""
        fresh = dict(proposal_set.proposals)
        if self.arriving:
            fresh |= self._proposals
        else:
            self._stop_work()
            self._held = {}
        self.proposal_set, self.problem, self._proposals = proposal_set, "", fresh
        self._run, self._seen, self._queue, self.arriving = proposal_set.run.id, study, None, False
        self._watch_unread(fresh)

    def cut_short(self, study: Study) -> Proposals | None:
        """End the arrivals. Returns a run of those so far, which is to be stored, if any came."""
        self.arriving = False
        if self.proposal_set is None or not self._proposals:
            self.refresh()
            return None
        run = self.proposal_set.run_of(self._proposals)
        self._run, self._seen = run.id, study
        return run

    def refresh(self) -> None:
        study, here = self._workspace.subset_for("landmarks"), self._workspace.item
        if not self._wanted():
            self._queue = None
            return
        before, self._seen = self._seen, study
        if study.catalogue is not before.catalogue or self._annotator != self._workspace.annotator:
            self._open, self._annotator, self._queue = {}, self._workspace.annotator, None
        if (predictions := self.choice.predictions) is not None:
            self._take_predictions(predictions)
            self._stale |= study.items.keys() & study.touched_since(before)
            self.changed.emit()
            return
        self.predicted, self._predicted_from = None, ()
        run = self.run if self.arriving else stored_proposals(study)
        if run is None or run.id != self._run:
            self._stop_work()
            self.problem, self._queue, self._held = "", None, {}
        if run is None:
            self.proposal_set, self._proposals, self._run = None, {}, ""
        elif run.id != self._run:
            self.proposal_set, self._proposals, self._run = None, from_run(run), run.id
            self._follow()
        else:
            touched = study.items.keys() & study.touched_since(before)
            self._stale |= touched
            relisted = study.catalogue is not before.catalogue
            for item in study.items.keys() & before.items.keys() if relisted else touched:
                if not _same_input(study, before, item):
                    self._proposals.pop(item, None)
            under_review = self.proposal_set is not None and here not in self.proposal_set.seeds
            if here in touched and self.proposal_set is not None:
                self._refit(self.proposal_set)
            if under_review and self.of(here).count:
                touched.discard(here)
            if touched or relisted or self._has_image_returned:
                self._follow()
        self.changed.emit()

    def _take_predictions(self, run: LandmarkPredictions) -> None:
        study = self._workspace.study
        basis = (run, study.catalogue, study.regions)
        if basis != self._predicted_from:
            self._stop_work()
            self.predicted, self._predicted_from = as_proposals(study, run), basis
            self.proposal_set, self.problem, self._run = None, "", run.id
            self._proposals, self._queue, self._held = self.predicted.proposals, None, {}

    def _watch_unread(self, proposals: Mapping[str, ItemProposals]) -> None:
        items = self._workspace.study.items
        for item, own in proposals.items():
            if own.flag not in ("", NO_SPECIMEN) and item in items and items[item].image:
                self._failed.add(items[item].image)

    def _try_again(self) -> None:
        self._has_image_returned = True
        self.refresh()

    def _hold_place(self) -> None:
        here = self._workspace.item
        self._stale.update(self._held)
        self._held = {here: left} if needs_review(left := self.of(here)) else {}

    def _stop_work(self) -> None:
        self._learner.drop()
        self._refitter.drop()
        self._following, self._follow_again, self.updated = None, False, 0

    def _refit(self, proposal_set: ProposalSet) -> None:
        workspace = self._workspace
        self._refitter.request(
            partial(_refitted, proposal_set, workspace.subset_for("landmarks"), workspace.item)
        )

    def _follow(self) -> None:
        """Update all proposals. Each update builds on the last, so it waits for that to end."""
        self._follow_again = self._following is not None
        if self.arriving or self._follow_again:
            return
        workspace = self._workspace
        self._following = study = workspace.subset_for("landmarks")
        self._has_image_returned = False
        self._slow.start()

        def found(item: str, proposals: ItemProposals) -> None:
            post_to_gui_thread(self, partial(self._take_update, study, item, proposals))

        self._learner.request(
            partial(_followed, workspace.study, study, self._annotator, self.proposal_set, found)
        )

    def _take_update(self, basis: Study, item: str, proposals: ItemProposals) -> None:
        if basis is self._following:
            self.updated += 1
            self.receive(basis, item, proposals)

    def _take_proposal_set(self, learnt: _Learnt) -> None:
        basis, proposal_set = learnt.basis, learnt.proposal_set
        study, here = self._workspace.subset_for("landmarks"), self._workspace.item
        fresh, touched = dict(proposal_set.proposals), study.touched_since(basis)
        for item in touched:
            if not same_curves(study.data(item), basis.data(item)):
                fresh.pop(item, None)
        steady = self.proposal_set is not None and self.proposal_set.covers(study, here)
        known = self._proposals.keys()
        for item in (known - fresh.keys()) | (known & {*touched, here}):
            shown, edited = self._proposals[item], item in touched
            # A specimen that is finished keeps its last proposals, for when that is undone.
            finished = item not in fresh and not needs_review(self.of(item))
            if (
                edited
                or finished
                or (item == here and steady and self._same_landmarks(item, fresh))
            ):
                fresh[item] = shown
        self.proposal_set, self.problem, self._proposals = proposal_set, "", fresh
        self._queue = learnt.queue if study.catalogue is basis.catalogue else None
        self._stale = {*touched, here}
        self._watch_unread(fresh)
        if study.data(here) is not basis.data(here):
            self._refit(proposal_set)
        if proposal_set.unsaved and proposal_set.run.id != self._run:
            self._run = proposal_set.run.id
            self._store(proposal_set.run)
        self._end_update()

    def _store(self, run: Proposals) -> None:
        try:
            self._workspace.project.add_in_background(runs=[run])
        except StudioError as error:
            stored = stored_proposals(self._workspace.study)
            self._run, self.problem = stored.id if stored else "", str(error)

    def _end_update(self) -> None:
        self._following, self.updated = None, 0
        if self._follow_again:
            self._follow()
        self.changed.emit()

    def _same_landmarks(self, item: str, fresh: dict[str, ItemProposals]) -> bool:
        shown, new = self.of(item), fresh.get(item, ItemProposals())
        return {*shown.landmarks, *shown.curves} == {*new.landmarks, *new.curves}

    def _take_refit(self, result: tuple[str, ItemProposals | None]) -> None:
        item, proposals = result
        if proposals is not None and proposals.count:
            self._proposals[item] = proposals
            self._stale.add(item)
            self.changed.emit()
            self.refitted.emit(item)

    def _fail(self, error: StudioError) -> None:
        self.problem = str(error)
        self._end_update()


def _same_input(one: Study, other: Study, item: str) -> bool:
    return same_curves(one.data(item), other.data(item)) and same_image(one, other, item)


def _followed(
    whole: Study, study: Study, annotator: str, earlier: ProposalSet | None, found: Found
) -> _Learnt:
    """Proposals on the subset `study`. Seeds outside it are learnt from too."""
    run = stored_proposals(study)
    assert run is not None
    seeded = with_seeds(whole, study, run.seeds)
    proposal_set = follow(seeded, stored_proposals(seeded) or run, earlier, found=found)
    return _Learnt(study, proposal_set, queue_of(study, proposal_set.proposals, annotator))


def _refitted(
    proposal_set: ProposalSet, study: Study, item: str
) -> tuple[str, ItemProposals | None]:
    return item, proposal_set.refit(study, item) if proposal_set.covers(study, item) else None
