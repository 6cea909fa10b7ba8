"""What the views of boxes share: one selection, one tool, and the keys that edit a box."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter

from gcm_studio.geometry.box_handles import WHOLE, BoxHandle, common_step, dragged
from gcm_studio.geometry.boxes import Corners, as_array
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.box_attributes import OCCLUDED, AttributeEdits
from gcm_studio.model.change import Change
from gcm_studio.model.records import DEFAULT_CLASS, Box, BoxCorrection, PreLabel
from gcm_studio.project.boxes.attributes import Attributes, ImageAttributes, is_occluded
from gcm_studio.project.boxes.box_changes import BoxState, BoxStates, EditableBox, as_one_step
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.boxes.copying import shifted
from gcm_studio.text import counted
from gcm_studio.ui.boxes.box_batch import BoxBatch, BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer, paint_blank_image
from gcm_studio.ui.boxes.box_tool import BoxTool
from gcm_studio.ui.canvas.backdrop import extent
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.core.actions import Handlers, nudge_handlers
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace


class BoxView(View):
    """A subclass says which boxes can be edited, how they look, and what an edit stores."""

    refreshed = Signal()  # the boxes, the selection or the chosen class changed

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "next_landmark": "Next box",
        "previous_landmark": "Previous box",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.live = workspace.shared(LiveMap)
        self.states = BoxStates({})
        self.ids: list[str] = []
        self.corners = np.empty((0, 4))
        self.editable_boxes: Mapping[str, EditableBox] = {}
        self._attributes = ImageAttributes(workspace.study, workspace.item)
        self.selected = ""  # the last of the `selection`
        self._others: list[str] = []
        self.layer = BoxLayer()
        self.tool = BoxTool(self)
        self._just_drawn = ""
        self._label = ""
        workspace.study_changed.connect(self.refresh)
        workspace.item_changed.connect(self.refresh)

    def read_boxes(self) -> Mapping[str, EditableBox]:
        """The present item's boxes that can be edited here, by id."""
        raise NotImplementedError

    def make_layer(self) -> BoxLayer:
        return BoxLayer([self.batch()])

    def batch(self, *, step: int = 1, untagged: Container[str] = ()) -> BoxBatch:
        """The boxes that can be edited, in reverse with a `step` of -1."""
        ids = self.ids[::step]
        return BoxBatch(
            self.corners[::step],
            list(map(self.style, ids)),
            lambda index: "" if ids[index] in untagged else self.drawn(ids[index]).tag,
        )

    def style(self, box: str) -> BoxStyle:
        raise NotImplementedError

    def adding(self, state: BoxState) -> Change:
        raise NotImplementedError

    def editing(self, box: str, state: BoxState) -> Change:
        raise NotImplementedError

    def deleting(self, box: str) -> Change:
        raise NotImplementedError

    def enter(self) -> None:
        self.canvas.use(self.tool, [self])
        self.refresh()

    def selected_boxes(self) -> list[str]:
        return self.selection

    def handlers(self) -> Handlers:
        return {
            "delete": self.delete,
            "cancel": self._cancel,
            "difficult": self.toggle_difficult,
            "crowd": self.toggle_crowd,
            "occluded": self.toggle_occluded,
            "select_all": lambda: self.select_also(self.ids),
            "next_landmark": partial(self._step_selection, 1),
            "previous_landmark": partial(self._step_selection, -1),
            **{f"class_{n + 1}": partial(self._choose_nth_class, n) for n in range(9)},
            **nudge_handlers(partial(self._nudge, WHOLE)),
            **nudge_handlers(self._resize, "resize"),
        }

    def refresh(self) -> None:
        if not self.active:
            return
        self.live.refresh()
        boxes = self.editable_boxes = self.read_boxes()
        self._attributes = ImageAttributes(self.workspace.study, self.workspace.item)
        self.states, self.ids = BoxStates(boxes), list(boxes)
        self.corners = as_array(
            [corners_of(box) if isinstance(box, Box) else box.corners for box in boxes.values()]
        )
        *self._others, self.selected = [box for box in self.selection if box in boxes] or [""]
        self.redraw()
        self.refreshed.emit()

    def redraw(self) -> None:
        self.layer = self.make_layer()
        self.canvas.redraw()

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        study = self.workspace.study
        item = study.items.get(self.workspace.item)
        if item and not item.image and not self.workspace.data.curves:
            left, top, right, bottom = extent(study, item, self.workspace.sees).ravel().tolist()
            paint_blank_image(painter, viewport, (left, top, right, bottom))
        self.layer.paint(painter, viewport)

    @property
    def scale(self) -> float | None:
        item = self.workspace.study.items.get(self.workspace.item)
        return item.scale if item else None

    @property
    def bounds(self) -> Corners | None:
        item = self.workspace.study.items.get(self.workspace.item)
        return (0, 0, item.width, item.height) if item and item.width and item.height else None

    @property
    def label(self) -> str:
        """The class of the next box; empty if the project offers none."""
        offered = [label.id for label in offered_classes(self.workspace.study)]
        return self._label if self._label in offered else next(iter(offered), "")

    @property
    def shown_label(self) -> str:
        """The class that the panels show as chosen."""
        return self.states[self.selected].label if self.selected else self.label

    @property
    def selection(self) -> list[str]:
        return [*self._others, self.selected] if self.selected else []

    @property
    def subjects(self) -> list[str]:
        """The boxes that the arrows, the flags and Delete act on."""
        return self.selection or ([self._just_drawn] if self._just_drawn in self.states else [])

    @property
    def subject(self) -> str:
        """The box for a command that takes just one."""
        return self.subjects[0] if len(self.subjects) == 1 else ""

    def wanted_subjects(self) -> list[str]:
        """The `subjects` of a command, which is told to the user if there are none."""
        if not self.subjects:
            self.workspace.warned.emit("Click a box to select it first.")
        return self.subjects

    def attributes_of(self, box: str) -> Attributes:
        return self._attributes.of(self.editable_boxes[box])

    def occluded(self, box: str) -> bool:
        return box in self.editable_boxes and is_occluded(self.attributes_of(box))

    def selection_prompt(self) -> Prompt | None:
        """The prompt while several boxes are selected."""
        hint = "Drag one to move all. Digits relabel, Delete removes, Esc deselects."
        count = len(self.selection)
        return Prompt(f"Selected: {counted(count, 'box')}", hint) if count > 1 else None

    def class_name(self, label: str) -> str:
        if known := self.workspace.study.classes.get(label):
            return known.name
        return "unknown class" if label else DEFAULT_CLASS

    def drawn(self, box: str) -> DrawnBox:
        state = self.states.get(box) or BoxState(self.label, (0, 0, 0, 0))
        tag = self.class_name(state.label)
        if state.difficult:
            tag += " · difficult"
        if state.crowd:
            tag += " · crowd"
        if self.occluded(box):
            tag += " · occluded"
        return DrawnBox(state.corners, self.style(box), tag)

    def select(self, box: str) -> None:
        self.selected = box if box in self.states else ""
        self._just_drawn, self._others = "", []
        self._show_selection()

    def select_several(self, boxes: Sequence[str]) -> None:
        self.select(boxes[-1] if boxes else "")
        if boxes[1:]:
            self._others = list(boxes[:-1])
            self._show_selection()

    def select_also(self, boxes: Sequence[str]) -> None:
        """Add what a rubber band or Select all takes in."""
        self.select_several(list(dict.fromkeys([*self.selection, *boxes])))

    def _show_selection(self) -> None:
        self.canvas.update()
        self.refreshed.emit()
        self.changed.emit()

    def show_box(self, box: str) -> None:
        """Select a box, and bring it into sight."""
        self.select(box)
        self.reveal_selected()

    def reveal_selected(self) -> None:
        if self.selected:
            self.canvas.reveal(np.reshape(self.states[self.selected].corners, (2, 2)).mean(axis=0))

    def draw(self, corners: Corners) -> None:
        self.selected = ""
        self.store(self.adding(BoxState(self.label, corners)))

    def reshape(self, corners: Corners) -> None:
        self._edit("move", lambda box: replace(self.states[box], corners=corners))

    def shift(self, dx: float, dy: float) -> None:
        states = self.states
        self._edit(
            "move", lambda box: replace(states[box], corners=shifted(states[box].corners, dx, dy))
        )

    def choose_class(self, label: str) -> None:
        """For the boxes to come, and for the selected ones. One just drawn keeps its class."""
        self._label = label
        if self.selected:
            self._edit("relabel", lambda box: replace(self.states[box], label=label))
        self.refreshed.emit()
        self.changed.emit()

    def toggle_difficult(self) -> None:
        on = not all(self.states[box].difficult for box in self.subjects)
        self._edit("flag", lambda box: replace(self.states[box], difficult=on))

    def toggle_crowd(self) -> None:
        on = not all(self.states[box].crowd for box in self.subjects)
        self._edit("flag", lambda box: replace(self.states[box], crowd=on))

    def toggle_occluded(self) -> None:
        self.set_attributes({OCCLUDED: not all(map(self.occluded, self.subjects))})

    def set_attributes(self, edits: AttributeEdits) -> None:
        def alter(box: str) -> BoxState:
            text = self._attributes.edited(self.editable_boxes[box], edits)
            return replace(self.states[box], attributes=text)

        self._edit("set attributes of", alter)

    def delete(self) -> None:
        if changes := list(map(self.deleting, self.subjects)):
            self.selected = self._just_drawn = ""
            self.workspace.apply(as_one_step("delete", changes))

    def store(self, change: Change) -> None:
        """Apply a change whose first record is a box, and keep that box as the subject."""
        self.store_all("", [change], select=bool(self.selected))

    def store_all(
        self, verb: str, changes: Sequence[Change], *, select: bool, beside: Sequence[str] = ()
    ) -> None:
        """Likewise for several, as one step. They may be selected, `beside` some other boxes."""
        records = [change.put[0] for change in changes]
        ids = [one.id for one in records if isinstance(one, Box | BoxCorrection | PreLabel)]
        self._just_drawn = ids[-1]
        if select:
            *self._others, self.selected = [*beside, *ids]
        self.workspace.apply(as_one_step(verb, changes))

    def _edit(self, verb: str, alter: Callable[[str], BoxState]) -> None:
        states = {box: alter(box) for box in self.wanted_subjects()}
        altered = {box: state for box, state in states.items() if state != self.states[box]}
        if changes := [self.editing(box, state) for box, state in altered.items()]:
            same = [box for box in states if box not in altered]
            self.store_all(verb, changes, select=bool(self.selected), beside=same)

    def _nudge(self, handle: BoxHandle, right: int, down: int) -> None:
        """By the image's own pixels."""
        down = -down if self.canvas.viewport.y_up else down

        def resized(box: str) -> BoxState:
            state = self.states[box]
            moved = dragged(state.corners, handle, right, down, self.bounds)
            has_area = all(np.subtract(moved[2:], moved[:2]) > 0)
            return replace(state, corners=moved) if has_area else state

        if self.subjects and handle == WHOLE:
            group = as_array([self.states[box].corners for box in self.subjects])
            self.shift(*common_step(group, right, down, self.bounds))
        elif self.subjects:
            self._edit("resize", resized)

    def _resize(self, right: int, down: int) -> None:
        """Moves the corner at the bottom right of the screen."""
        self._nudge(BoxHandle(1, -1 if self.canvas.viewport.y_up else 1), right, down)

    def _choose_nth_class(self, index: int) -> None:
        offered = offered_classes(self.workspace.study)
        if index < len(offered):
            self.choose_class(offered[index].id)

    def _step_selection(self, step: int) -> None:
        if self.ids:
            here = self.ids.index(self.selected) if self.selected else min(-step, 0)
            self.show_box(self.ids[(here + step) % len(self.ids)])

    def _cancel(self) -> None:
        self.tool.reset()
        self.select("")
