"""Copying and pasting boxes, and copying them from the previous image."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from gcm_studio.model.box_attributes import encode_attributes
from gcm_studio.project.boxes.attributes import ImageAttributes
from gcm_studio.project.boxes.box_changes import BoxState, EditableBox, in_turn
from gcm_studio.project.boxes.copying import clear_of, fitted
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.text import counted
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.imported_marks.choice import MarksChoice

_BESIDE = 12  # screen pixels from a box to its copy
_REPEATS = "Your list has repeats, so boxes are not copied between images."


class BoxClipboard:
    def __init__(
        self, view: BoxView, boxes_on: Callable[[WorkItem], Sequence[EditableBox]]
    ) -> None:
        self._view, self._workspace, self._boxes_on = view, view.workspace, boxes_on
        self._copied: list[BoxState] = []
        self._source = WorkItem("")

    def handlers(self) -> Handlers:
        return {"copy": self._copy, "paste": self._paste, "copy_previous": self._copy_previous}

    def _copy(self) -> None:
        view, workspace = self._view, self._workspace
        if boxes := [view.editable_boxes[box] for box in view.wanted_subjects()]:
            self._copied, self._source = self._states(workspace.item, boxes), workspace.work_item
            workspace.confirmed.emit(f"Copied {counted(len(boxes), 'box')}.")

    def _paste(self) -> None:
        view, workspace = self._view, self._workspace
        if not self._copied:
            workspace.warned.emit("Select some boxes and copy them first.")
        elif workspace.has_repeats and self._source != workspace.work_item:
            workspace.warned.emit(_REPEATS)
        else:
            there = {state.corners for state in view.states.values()}
            step = max(round(_BESIDE / view.canvas.viewport.scale), 1)
            self._add(clear_of(self._copied, there, step, view.bounds))

    def _copy_previous(self) -> None:
        view, workspace = self._view, self._workspace
        place = workspace.worklist.index(workspace.work_item) if workspace.item else 0
        if workspace.has_repeats:
            workspace.warned.emit(_REPEATS)
        elif place == 0:
            workspace.warned.emit("This is the first image.")
        elif boxes := self._boxes_on(previous := workspace.worklist[place - 1]):
            there = {(state.label, state.corners) for state in view.states.values()}
            self._add(self._states(previous.item, boxes), there)
        else:
            workspace.warned.emit("The previous image has no boxes.")

    def _states(self, item: str, boxes: Iterable[EditableBox]) -> list[BoxState]:
        """A copy has no import behind it, so it holds the imported attributes itself."""
        attributes = ImageAttributes(self._workspace.study, item)
        return [
            replace(BoxState.of(box), attributes=encode_attributes(attributes.of(box)))
            for box in boxes
        ]

    def _add(self, copied: list[BoxState], there: Iterable[object] = ()) -> None:
        view, workspace, known = self._view, self._workspace, set(there)
        if not (workspace.item and workspace.shared(MarksChoice).may_mark("boxes")):
            return
        inside = fitted(workspace.study, copied, view.bounds)
        new = [state for state in inside if (state.label, state.corners) not in known]
        if new:
            view.store_all("paste", in_turn([view.adding(state) for state in new]), select=True)
        said = f"Pasted {counted(len(new), 'box')}."
        if len(new) < len(inside):
            said += f" Here already: {len(inside) - len(new):,}."
        if lost := len(copied) - len(inside):
            said += f" Outside the image, or of a class that is gone: {lost:,}."
        (workspace.warned if lost or not new else workspace.confirmed).emit(said)
