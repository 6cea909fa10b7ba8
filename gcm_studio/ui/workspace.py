"""What the parts of the window share: the project, and where the user is in it."""

from collections.abc import Callable
from typing import TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from gcm_studio.model.change import Change
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.preferences import Preferences
from gcm_studio.ui.workers import Latest

T = TypeVar("T")

_POLL_MILLISECONDS = 1000  # polled, since network drives and sync folders miss change notices


class Workspace(QObject):
    """Connect its signals to methods of QObjects, so that they part when those are deleted."""

    study_changed = Signal()  # after any edit, undo or arrival, and when the annotator changes
    leaving_item = Signal()  # the user is about to move to another item
    item_changed = Signal()
    landmark_changed = Signal()
    history_moved = Signal()  # by undo or redo, after the user has been taken to the change
    view_requested = Signal(str)
    save_state_changed = Signal()
    told = Signal(str)  # a passing remark for the user

    def __init__(self, project: OpenProject, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.preferences = project, preferences
        self.item = next(iter(project.study.items), "")  # an id; empty only if there are none
        self.landmark = ""
        self.repeat = 1  # the pass that new marks belong to
        self._shared: dict[object, object] = {}
        project.listeners.append(self._announce)
        project.store.on_save_state = self.save_state_changed.emit
        self._poller = Latest(self)
        self._poller.done.connect(project.take_in)
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()

    @property
    def study(self) -> Study:
        return self.project.study

    @property
    def annotator(self) -> str:
        return self.project.annotator

    @property
    def data(self) -> ItemData:
        """Of the present item."""
        return self.study.data(self.item)

    def apply(self, change: Change) -> None:
        self.project.apply(change)

    def undo(self) -> None:
        self._visit(self.project.undo(), "Undone")

    def redo(self) -> None:
        self._visit(self.project.redo(), "Redone")

    def go_to(self, item: str = "", landmark: str | None = None, *, view: str = "") -> None:
        """Show an item, a landmark on it, or another view. What is not given stays."""
        if view:
            self.view_requested.emit(view)
        if item != self.item and item in self.study.items:
            self.leaving_item.emit()
            self._show(item)
        if landmark is not None:
            self.choose_landmark(landmark)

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
            self._poller.request(self.project.store.poll)

    def detach(self) -> None:
        """Stop listening to the project, before it closes."""
        self._timer.stop()
        for worker in self.findChildren(Latest):
            worker.drop()
        self.project.listeners.remove(self._announce)
        self.project.store.on_save_state = None

    def _visit(self, change: Change | None, verb: str) -> None:
        if change is None:
            return
        # Not `go_to`: leaving an item may make an edit, which would end the run of redos.
        if change.item != self.item and change.item in self.study.items:
            self._show(change.item)
        if change.landmark:
            self.choose_landmark(change.landmark)
        self.history_moved.emit()
        self.told.emit(f"{verb}: {change.label}")

    def _show(self, item: str) -> None:
        self.item = item
        self.item_changed.emit()

    def _announce(self) -> None:
        if self.landmark not in self.study.landmarks:
            self.landmark = ""
        lost_item = self.item not in self.study.items
        if lost_item:
            self.item = next(iter(self.study.items), "")
        self.study_changed.emit()
        if lost_item:
            self.item_changed.emit()
