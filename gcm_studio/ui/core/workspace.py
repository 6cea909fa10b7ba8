"""What the parts of the window share: the project, and where the user is in it."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.edits import Conflict
from gcm_studio.model.fields import Condition
from gcm_studio.model.records import (
    Box,
    BoxCorrection,
    Finished,
    LandmarkCorrection,
    LandmarkMark,
    Record,
    RemovedItem,
    Trace,
)
from gcm_studio.model.study import ItemData, Study, TaskName
from gcm_studio.project.items.item_changes import shared_names
from gcm_studio.project.items.live_subset import LiveSubset
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import WorkItem, assignments_of
from gcm_studio.text import listed
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.core.preferences import Preferences, project_key
from gcm_studio.ui.core.workers import Latest

T = TypeVar("T")

_POLL_MILLISECONDS = 1000  # polled, since network drives and sync folders miss change notices


class Workspace(QObject):
    """The open project, the present item and landmark, and the signals of their changes.

    Connect its signals to methods of QObjects, so that they disconnect when those are deleted.
    """

    study_arrived = Signal()  # just before `study_changed`, for what is to be painted first
    study_changed = Signal()  # after any edit, undo or arrival, and when the subset changes
    subset_changed = Signal()  # its conditions or items, or the fields on offer
    leaving_item = Signal()  # the user is about to move to another item
    closing = Signal()  # the last chance to store what a tool holds
    item_changed = Signal()
    worklist_changed = Signal()  # the list that the user goes through
    visibility_changed = Signal()  # `blinded`, `hides_hints` or `sees`
    landmark_changed = Signal()
    history_moved = Signal()  # by undo or redo, after the user has been taken to the change
    view_requested = Signal(str)
    save_state_changed = Signal()
    warned = Signal(str)  # a brief message: why nothing happened, or what to beware of
    confirmed = Signal(str)  # likewise, that something went well

    def __init__(
        self,
        project: OpenProject,
        preferences: Preferences,
        parent: QObject,
        *,
        in_pack: bool = False,
    ) -> None:
        super().__init__(parent)
        self.project, self.preferences = project, preferences
        self.in_pack = in_pack  # the team and the protocol are then the lead's to change
        self.item = next(iter(project.study.items), "")  # an id; empty only if there are none
        self.item_noun = project.study.item_noun  # "specimen" or "image", by the task shown
        self.task: TaskName | None = None  # whose items are listed; None until a view is shown
        self.landmark = ""
        self.repeat = 1  # the repeat that new marks belong to
        self.worklist: list[WorkItem] = []  # every item once or, in Mark, the user's own list
        self.own_work_item = WorkItem("")  # where they last were in their own list
        self.has_repeats = False  # whether `worklist` holds any
        self._wants_own_list = self._on_own_list = self._wants_guide = self._unblinded = False
        self._last_specimen = ""  # in a box, to return to from its image
        self._places: dict[str, int] = {}  # of the items in `worklist`, if they are sorted
        self._blind = project.study.settings.blind
        self._subset_key = project_key(project.folder, "", "subset")
        stored = json.loads(preferences.text(self._subset_key) or "[]")
        self._chosen: tuple[Condition, ...] = tuple(map(tuple, stored))  # kept while it is hidden
        self._live = LiveSubset.of(project.study, self._in_force())
        self._listed = self._live  # what `worklist` is true of
        self._update_worklist()
        self._shared: dict[object, object] = {}
        project.listeners.append(self._announce)
        project.store.on_save_state = partial(
            post_to_gui_thread, self, self.save_state_changed.emit
        )
        self._poller = Latest(self)
        self._poller.done.connect(self._take_in)
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()

    @property
    def study(self) -> Study:
        """The whole project, which every change is made from."""
        return self.project.study

    @property
    def subset(self) -> Study:
        """What is listed and scored: the chosen items, of the task that is shown."""
        return self.subset_for(self.task)

    def subset_for(self, task: TaskName | None) -> Study:
        """With no task, it has both images and their specimens, as exports and reports need."""
        chosen = self._follow_study().study
        return chosen.for_task(task) if task else chosen

    @property
    def all_of_task(self) -> Study:
        """The items of the task shown, whatever the subset."""
        return self.study.for_task(self.task) if self.task else self.study

    @property
    def field_names(self) -> list[str]:
        return self._follow_study().field_names

    @property
    def hides_fields(self) -> bool:
        """Whether fields are out of sight, since a group could bias a mark or reveal a repeat."""
        return self.in_pack or self.blinded or (self._on_own_list and self.hides_hints)

    def choose_subset(self, conditions: Iterable[Condition]) -> None:
        conditions = tuple(conditions)
        if self.item and self.item not in LiveSubset.of(self.study, conditions).study.items:
            self.leaving_item.emit()
        self._remember_subset(conditions)
        self._announce()

    @property
    def annotator(self) -> str:
        return self.project.annotator

    @property
    def data(self) -> ItemData:
        """The data of the present item."""
        return self.study.data(self.item)

    @property
    def work_item(self) -> WorkItem:
        return WorkItem(self.item, self.repeat)

    @property
    def hides_hints(self) -> bool:
        """Whether Mark hides all that could bias an annotator, or reveal a repeat."""
        return self.study.settings.blind or self.has_repeats

    @property
    def blinded(self) -> bool:
        """Whether the views of other annotators' marks are closed to this user."""
        return self.study.settings.blind and not self._unblinded

    @property
    def unblinded(self) -> bool:
        return self._unblinded

    def set_unblinded(self, unblinded: bool) -> None:
        self._unblinded = unblinded
        if self._live.chosen != self._in_force():
            self._announce()
        self.visibility_changed.emit()

    def sees(self, mark: Box | LandmarkMark) -> bool:
        """Whether a mark may affect the canvas. Even the fitted view could tell where it lies."""
        hidden = self.blinded or (self._wants_own_list and self.hides_hints)
        return not hidden or (mark.annotator, mark.repeat) == (self.annotator, self.repeat)

    @property
    def conflicts(self) -> list[Conflict]:
        """The conflicts that this user may see."""
        return [one for one in self.study.conflicts if not self._would_bias(one.shown.record)]

    def choose_task(self, task: TaskName) -> None:
        """List images for boxes, and the specimens on them for landmarks."""
        earlier, self.task = self.task, task
        if task != earlier and self.study.regions:
            moved = self._update_worklist()
            self.subset_changed.emit()
            self.study_changed.emit()
            if moved:
                self.item_changed.emit()

    def choose_worklist(self, *, own_list: bool, with_guide: bool) -> None:
        """Go through the user's assignments, if asked and they have any, or else every item."""
        if (own_list, with_guide) != (self._wants_own_list, self._wants_guide):
            self._wants_own_list, self._wants_guide = own_list, with_guide
            if self._update_worklist():
                self.item_changed.emit()
            self.visibility_changed.emit()

    def arrange(self, order: Iterable[str]) -> bool:
        """Put these items first, unless the list is assigned. Returns whether that is news."""
        places = {item: place for place, item in enumerate(order)}
        differs, self._places = places != self._places, places
        if differs and self._update_worklist():
            self.item_changed.emit()
        return differs

    def apply(self, change: Change) -> None:
        self.project.apply(change)

    def try_apply(self, make: Callable[[Study], Change]) -> bool:
        """Apply the change that `make` returns, or warn of why it was refused."""
        try:
            self.apply(make(self.study))
        except StudioError as error:
            self.warned.emit(str(error))
            return False
        return True

    def undo(self) -> None:
        self._visit(self.project.undo(), "Undone")

    def redo(self) -> None:
        self._visit(self.project.redo(), "Redone")

    def go_to(self, item: str = "", landmark: str | None = None, *, view: str = "") -> None:
        """Show an item, a landmark on it, or another view. What is not given stays."""
        if view:
            self.view_requested.emit(view)
        if item != self.item and item in self.study.items_and_guides:
            listed = (one for one in self._with_related(item) if one in self.subset.items)
            self.go_to_work_item(WorkItem(next(listed, item)))
        if landmark is not None:
            self.choose_landmark(landmark)

    def go_to_work_item(self, work_item: WorkItem) -> None:
        if work_item not in self.worklist:
            where = (
                "not on your list" if work_item.item in self.subset.items else "not in the subset"
            )
            self.warned.emit(f"That {self.item_noun} is {where}.")
        elif work_item != self.work_item:
            self.leaving_item.emit()
            self._show(work_item)

    def choose_landmark(self, landmark: str) -> None:
        self.landmark = landmark if landmark in self.study.landmarks else ""
        self.landmark_changed.emit()

    def step_landmark(self, step: int) -> None:
        order = list(self.study.landmarks)
        if order:
            here = order.index(self.landmark) if self.landmark in order else min(-step, 0)
            self.choose_landmark(order[(here + step) % len(order)])

    def shared(self, make: Callable[["Workspace"], T]) -> T:
        """The one `make(workspace)` that all views use, such as a live scorer."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    def poll(self) -> None:
        if not self._poller.busy:
            self._poller.request(self.project.store.read)

    def detach(self) -> None:
        """Stop listening to the project, before it closes."""
        self._timer.stop()
        for worker in self.findChildren(Latest):
            worker.drop()
        self.project.listeners.remove(self._announce)
        self.project.store.on_save_state = None

    def _take_in(self) -> None:
        self.project.take_in_arrivals()

    def _would_bias(self, record: Record) -> bool:
        kinds = (LandmarkMark, Trace, Box)
        others = isinstance(record, kinds) and record.annotator != self.annotator
        return self.blinded and (others or isinstance(record, LandmarkCorrection | BoxCorrection))

    def _visit(self, change: Change | None, verb: str) -> None:
        if change is None:
            return
        # Not `go_to`: leaving an item may make an edit, which would end the run of redos.
        work_item = WorkItem(change.item, _repeat_of(change) if self._on_own_list else 1)
        if work_item != self.work_item and work_item in self.worklist:
            self._show(work_item)
        if change.landmark:
            self.choose_landmark(change.landmark)
        self.history_moved.emit()
        unseen = change.item in self.study.items and change.item not in self._live.study.items
        self.confirmed.emit(f"{verb}: {change.label}" + ", outside the subset" * unseen)
        restores = any(isinstance(record, RemovedItem) for record in change.put)
        if restores and (names := shared_names(self.study)):  # imported again in between
            self.warned.emit(f"Two {self.item_noun}s are now named {listed(names)}. Rename one.")

    def _with_related(self, item: str) -> list[str]:
        """An item, and then those that stand for it in the other task."""
        image = self.study.image_of(item)
        specimens = self.study.specimens_on.get(item, ())
        return [item, *filter(self._last_specimen.__eq__, specimens), *specimens, image]

    def _in_force(self) -> tuple[Condition, ...]:
        return () if self.in_pack or self.blinded else self._chosen

    def _remember_subset(self, conditions: tuple[Condition, ...]) -> None:
        self._chosen = conditions
        self.preferences.set(self._subset_key, json.dumps(conditions))

    def _follow_study(self) -> LiveSubset:
        if self._live.chosen != self._in_force():
            self._live = LiveSubset.of(self.study, self._in_force())
        elif self._live.whole is not self.study:
            self._live = self._live.after(self.study)
            if self._live.chosen != self._in_force():  # a field was renamed
                self._remember_subset(self._live.chosen)
        return self._live

    def _show(self, work_item: WorkItem) -> None:
        self._move_to(work_item)
        self.item_changed.emit()

    def _move_to(self, work_item: WorkItem) -> None:
        if self.item in self.study.regions:
            self._last_specimen = self.item
        self.item, self.repeat = work_item
        if self._on_own_list:
            self.own_work_item = work_item

    def _update_worklist(self) -> bool:
        """Update `worklist`, and keep the user on it. Returns whether that moved them."""
        study, before, was_own = self.subset, self.work_item, self._on_own_list
        own = assignments_of(self.all_of_task, self.annotator) if self._wants_own_list else []
        has_repeats = any(one.repeat > 1 for one in own)
        if own and (has_repeats or study.settings.blind):
            study = self.all_of_task  # a subset would tell the annotator which group an item is in
        worklist = [WorkItem(one.item, one.repeat) for one in own if one.item in study.items]
        if not own:
            worklist = list(map(WorkItem, study.items))
            if places := self._places:
                worklist.sort(key=lambda one: places.get(one.item, len(places)))
        guide = study.items_and_guides.get(study.settings.guide_item)
        if self._wants_guide and guide is not None and guide.guide_only:
            worklist.insert(0, WorkItem(guide.id))
        if worklist == self.worklist and bool(own) == self._on_own_list:
            return False
        following = []  # if the item has left the list, the user goes on to the nearest
        if not (own or was_own) and before in self.worklist:
            at = self.worklist.index(before)
            following = self.worklist[at:] + self.worklist[:at][::-1]
        self.worklist, self._on_own_list, self.has_repeats = worklist, bool(own), has_repeats
        wanted = self.own_work_item if own else WorkItem(self.item)
        related = [] if own else map(WorkItem, self._with_related(self.item))
        nearest = filter(set(worklist).__contains__, [wanted, *related, *following, *worklist[:1]])
        self._move_to(next(nearest, WorkItem("")))
        self.worklist_changed.emit()
        self.visibility_changed.emit()
        return self.work_item != before

    def _may_alter_worklist(self, earlier: Study) -> bool:
        """Whether an edit may change the work list. Marks do not, so placing one stays fast."""
        study, me = self.study, self.annotator
        return study.catalogue is not earlier.catalogue or any(
            study.data(item).assignments.get(me) != earlier.data(item).assignments.get(me)
            for item in (study.touched_since(earlier) if self._wants_own_list else ())
        )

    def _announce(self) -> None:
        if self.landmark not in self.study.landmarks:
            self.landmark = ""
        earlier, now = self._listed, self._follow_study()
        self._listed = now
        other_items = now.study.catalogue is not earlier.study.catalogue
        moved = (other_items or self._may_alter_worklist(earlier.whole)) and self._update_worklist()
        if (
            other_items
            or now.field_names is not earlier.field_names
            or now.chosen != earlier.chosen
        ):
            self.subset_changed.emit()
        self.study_arrived.emit()
        self.study_changed.emit()
        if moved:
            self.item_changed.emit()
        if self._blind != self.study.settings.blind:
            self._blind = self.study.settings.blind
            self.visibility_changed.emit()


def _repeat_of(change: Change) -> int:
    records = (*change.put, *change.delete)
    kinds = (LandmarkMark, Trace, Box, Finished)
    return next((r.repeat for r in records if isinstance(r, kinds)), 1)
