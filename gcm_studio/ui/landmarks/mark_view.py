"""Mark, for landmarks: one click places the current landmark and moves on to the next."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.project.correspondences.curve_sets import marked_curves
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.gcm.gcm_panel import GcmPanel
from gcm_studio.ui.core.actions import Handlers, nudge_handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import CHOOSE_PROMPT, MarksChoice, unchosen_progress
from gcm_studio.ui.imported_marks.panel import ImportedMarksPanel
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.landmarks.landmark_tool import LandmarkTool
from gcm_studio.ui.landmarks.marking_aids import MarkingAids
from gcm_studio.ui.landmarks.protocol_panel import ProtocolPanel
from gcm_studio.ui.proposals.propose_hint import ProposeHint
from gcm_studio.ui.shape_space.compact_panel import ShapeSpacePanel
from gcm_studio.ui.sides.side_row import SideRow
from gcm_studio.ui.team.hidden_scores import HiddenWhileBlind
from gcm_studio.ui.widgets.controls import column, frame
from gcm_studio.ui.widgets.panel import stacked


class MarkLandmarks(View):
    follows_own_list = may_flip = True

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "occluded": "Landmark is occluded",
        "next_flagged": "Next unfinished specimen",
        "previous_flagged": "Previous unfinished specimen",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tool = LandmarkTool(self)
        self.protocol = ProtocolPanel(workspace, self._edit_protocol)
        self.choice = workspace.shared(MarksChoice)
        self.imported = ImportedMarksPanel(workspace, "landmarks")
        self.side = self._build_side()
        self.imported.refresh()
        self.aids = MarkingAids(self)
        self._just_placed = ""  # what the arrows and Delete act on while the next one is to do
        self._last_nudge: object = None  # its item, landmark and key
        self._forward = True  # the way that it went along the curve
        workspace.item_changed.connect(self._start_item)
        self.choice.changed.connect(self._start_item)
        workspace.landmark_changed.connect(self._follow_landmark)
        workspace.history_moved.connect(self._resume)

    def _build_side(self) -> QWidget:
        self.scores = HiddenWhileBlind(self.workspace, GcmPanel(self.workspace))
        self.scores.setMinimumHeight(260)  # or it makes the window outgrow a small screen
        self.hint = ProposeHint(self.workspace)
        self.side_row = SideRow(self.workspace)
        above = column(self.imported, self.protocol, self.side_row, self.hint, spacing=0)
        above.setStretch(1, 1)
        self.shape_space = ShapeSpacePanel(self)
        self.shape_space.toggled.connect(self._offer_scores)
        above.addWidget(self.shape_space)
        side = stacked(frame(above), self.scores)
        self.workspace.study_changed.connect(self._offer_scores)
        self._offer_scores()
        self.hint.refresh()
        self.side_row.refresh()
        return side

    def _offer_scores(self) -> None:
        """gcm measures along curves, and between specimens: until it can, it has no panel."""
        study = self.workspace.subset
        curves = marked_curves(study)
        on_curves = {one.id for one in study.landmarks.values() if one.curve in curves}
        marks = (study.data(item).marks for item in (study.items if on_curves else ()))
        marked = (own for own in marks if any(mark.landmark in on_curves for mark in own))
        has_scores = len(list(islice(marked, 2))) == 2
        self.shape_space.set_crowded(has_scores or bool(study.protocol_curves))
        self.scores.setVisible(has_scores and not self.shape_space.is_open)

    @property
    def marking(self) -> ItemMarking:
        return self.choice.marking()

    def enter(self) -> None:
        for panel in self.side.findChildren(ShapeSpacePanel):  # Propose has none
            panel.refresh()
        self.canvas.use(self.tool, [self.aids, self])
        self._start_item()

    def handlers(self) -> Handlers:
        return {
            "next_landmark": partial(self.workspace.step_landmark, 1),
            "previous_landmark": partial(self.workspace.step_landmark, -1),
            "next_flagged": partial(self._go_to_unfinished, 1),
            "previous_flagged": partial(self._go_to_unfinished, -1),
            "absent": self._set_absent,
            "occluded": self._toggle_occluded,
            "delete": self._delete,
            "cancel": self._cancel,
            "edit_protocol": self._edit_protocol,
            **self.aids.handlers(),
            **nudge_handlers(self._nudge),
        }

    def prompt(self) -> Prompt:
        landmarks, current = self.workspace.study.landmarks, self.workspace.landmark
        if not landmarks:
            hint = "" if self.workspace.in_pack else "Click the first one on a typical specimen."
            return Prompt("No landmarks yet", hint)
        marks = self.marking.marks
        if self.choice.shown("landmarks").chosen is None:
            return CHOOSE_PROMPT
        if self._is_blank:
            hint = "File > Import adds one."
            return Prompt("This specimen has no image or curve to mark", hint)
        if not current:
            if len(marks) < len(landmarks):
                return Prompt(f"{len(marks)} of {len(landmarks)} marked", "Click to go on.")
            hint = "Press D for the next specimen, or drag a point to correct it."
            return Prompt(f"All {len(landmarks)} marked", hint)
        landmark = landmarks[current]
        title = f"{list(landmarks).index(current) + 1} of {len(landmarks)}: {landmark.name}"
        if current not in marks:
            return Prompt(title, landmark.instruction or "Click to place it, or press M if absent.")
        if marks[current].point is None:
            return Prompt(title, "Absent on this specimen. Click to place it after all.")
        if marks[current].occluded:
            return Prompt(title, "Occluded: placed, though it cannot be seen. Q makes it visible.")
        return Prompt(title, "Click or drag to move it; the arrows nudge it; Delete removes it.")

    def progress(self, item: str) -> ItemProgress:
        return self._marked(WorkItem(item))

    def work_item_progress(self, work_item: WorkItem) -> ItemProgress:
        return self._marked(work_item) if work_item.repeat > 1 else self.progress(work_item.item)

    def _marked(self, work_item: WorkItem) -> ItemProgress:
        if (shown := self.choice.shown("landmarks", work_item)).chosen is None:
            return unchosen_progress(shown)
        done, total = len(self.choice.marking(work_item).marks), len(self.workspace.study.landmarks)
        return ItemProgress(f"{done} of {total}" if done else "not marked", done / max(total, 1))

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        landmarks = self.workspace.study.landmarks
        occluded = self.marking.occluded
        paint_landmarks(
            painter, viewport, landmarks, self.points(), self.workspace.landmark, occluded=occluded
        )

    @property
    def must_place(self) -> bool:
        return bool(self.workspace.landmark) and self.workspace.landmark not in self.marking.marks

    def points(self) -> dict[str, Floats]:
        return self._current_first(self.marking.points())

    def aim(self, pointer: Pointer, grabbed: str) -> Floats | None:
        landmark = self._target(grabbed)
        return self.marking.snap(landmark, pointer.point) if landmark else None

    def put(self, pointer: Pointer, grabbed: str) -> None:
        if not self.choice.may_mark("landmarks"):
            return
        landmark = self._target(grabbed)
        if not self.workspace.study.landmarks and self.workspace.in_pack:
            self.workspace.warned.emit("Only the project lead can add landmarks.")
        elif not self.workspace.study.landmarks:
            self._edit_protocol()
            if self.canvas.tool is not self.tool:  # the editor has opened
                self.canvas.tool.press(pointer)
                self.canvas.tool.release(pointer)
        elif self._is_blank:
            self.workspace.warned.emit("There is no image or curve here to put a mark on.")
        elif not landmark:
            self.workspace.warned.emit("Every landmark is marked. Press D for the next specimen.")
        else:
            self._mark(landmark, self.marking.place(landmark, pointer.point))

    def select(self, landmark: str) -> None:
        self.workspace.choose_landmark(landmark)

    def _current_first(self, points: dict[str, Floats]) -> dict[str, Floats]:
        """The points with the current landmark first, which is grabbed where two coincide."""
        current = self.workspace.landmark
        return {current: points[current], **points} if current in points else points

    @property
    def _is_blank(self) -> bool:
        """Whether a click would have nothing to go by."""
        item = self.workspace.study.items.get(self.workspace.item)
        return item is not None and not (
            item.image or self.workspace.data.curves or self.marking.marks
        )

    def _target(self, grabbed: str) -> str:
        return grabbed or self.workspace.landmark or self.marking.next_unplaced()

    def _mark(self, landmark: str, change: Change) -> None:
        is_new = landmark not in self.marking.marks
        self.workspace.apply(change)
        if not (is_new and self.aids.keeps_landmark and self.aids.go_on_with(landmark)):
            self._move_on(landmark)

    def _move_on(self, marked: str) -> None:
        if not self.must_place:
            self.workspace.choose_landmark(self.marking.next_unplaced(marked))
        self._just_placed = marked

    def _resume(self) -> None:
        """After undo or redo, the next click must not move a mark that is in place."""
        if self.active and self.workspace.landmark:
            self._move_on(self.workspace.landmark)

    def _start_item(self) -> None:
        if self.active:
            kept = self.workspace.landmark if self.aids.keeps_landmark else ""
            self.workspace.choose_landmark(kept or self.marking.next_unplaced())

    def _follow_landmark(self) -> None:
        self._just_placed = ""
        if self.active:
            self.tool.aim()

    def _subject(self) -> str:
        """The mark that the arrows and Delete act on."""
        marks = self.marking.marks
        return next(
            (one for one in (self.workspace.landmark, self._just_placed) if one in marks), ""
        )

    def _set_absent(self) -> None:
        if self.choice.may_mark("landmarks") and (landmark := self._target("")):
            self._mark(landmark, self.marking.set_absent(landmark))

    def _toggle_occluded(self) -> None:
        if (landmark := self._subject()) in self.marking.points():
            self.workspace.apply(self.marking.toggle_occluded(landmark))
        else:
            self.workspace.warned.emit("Place the landmark, or choose a placed one, first.")

    def _delete(self) -> None:
        if landmark := self._subject():
            self.workspace.apply(self.marking.delete(landmark))
            self.workspace.choose_landmark(landmark)

    def _nudge(self, right: int, down: int) -> None:
        landmark, viewport, marking = self._subject(), self.canvas.viewport, self.marking
        if landmark not in marking.points():
            return
        step = np.diff(viewport.to_item([(0, 0), (right, down)]), axis=0)[0]
        # Pressing one key again keeps the direction, so that a mark can be walked round a tip.
        key = (marking.item, landmark, np.sign(right), np.sign(down))
        if self._last_nudge != key:
            self._last_nudge, self._forward = key, marking.leads_forward(landmark, step)
        self.workspace.apply(marking.nudge(landmark, step, forward=self._forward))
        self.tool.leave()
        self.tool.magnified = self.points()[landmark]

    def _cancel(self) -> None:
        self.tool.reset()
        if self.workspace.landmark in self.marking.marks:
            self.workspace.choose_landmark("")
        self._start_item()

    def _go_to_unfinished(self, step: int) -> None:
        if not self.go_to_unfinished(step):
            self.workspace.confirmed.emit("No other specimen is left to mark.")

    def _edit_protocol(self) -> None:
        self.workspace.go_to(view="edit_protocol")
