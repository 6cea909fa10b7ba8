"""Making the protocol: each click on the guide specimen adds a landmark, ready to be named."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.landmarks.protocol import add_landmark, find_guide, move_on_guide
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.landmarks.landmark_tool import LandmarkTool
from gcm_studio.ui.landmarks.protocol_editor import ProtocolEditor
from gcm_studio.ui.landmarks.wireframe_tool import WireframeTool, paint_wireframe

_SNAP_PIXELS = 24.0  # a new landmark clicked further than this from every curve is free


class EditProtocol(View):
    must_place = False
    lists_guide = True

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "delete": "Retire the landmark",
        "confirm": "Done",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tool = LandmarkTool(self)
        self.side = self.editor = ProtocolEditor(workspace, self._finish)
        self._guide = find_guide(workspace.study)
        self.wireframe = WireframeTool(workspace, self.points)
        self.editor.draw_links.toggled.connect(self._draw_links)
        self.editor.typed.connect(self._leave_field)
        workspace.study_changed.connect(self._find_guide)

    def enter(self) -> None:
        self._find_guide()
        self.editor.draw_links.setChecked(False)
        self.canvas.use(self.tool, [self])
        if self._guide is not None:
            self.workspace.go_to(self._guide.item)

    def handlers(self) -> Handlers:
        return {
            "next_landmark": partial(self.workspace.step_landmark, 1),
            "previous_landmark": partial(self.workspace.step_landmark, -1),
            "delete": self.editor.retire,
            "confirm": self._finish,
            "cancel": self._cancel,
        }

    def prompt(self) -> Prompt:
        if not self._on_guide:
            return Prompt(
                "This is not the guide specimen", "Use it as the guide, or go to the guide."
            )
        if self.editor.draw_links.isChecked():
            hint = "Go over a link again to remove it. A click beside the points ends the line."
            return Prompt("Click landmarks in turn to link them", hint)
        if landmark := self._without_point():
            return Prompt(f"Click where “{self.workspace.study.landmarks[landmark].name}” goes")
        number = len(self.workspace.study.landmarks) + 1
        hint = "Then type its name. Press Done after the last."
        if self.workspace.data.curves:
            hint = "Then type its name. Away from a curve, or with Shift, it is a free landmark."
        return Prompt(f"Click to add landmark {number}", hint)

    def progress(self, item: str) -> ItemProgress:
        is_guide = self._guide is not None and self._guide.item == item
        return ItemProgress("guide" if is_guide else "", float(is_guide))

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        landmarks = self.workspace.study.landmarks
        paint_wireframe(painter, viewport, self.workspace.study.catalogue.links, self.points())
        paint_landmarks(painter, viewport, landmarks, self.points(), self.workspace.landmark)

    def points(self) -> dict[str, Floats]:
        return self._guide.points if self._guide is not None and self._on_guide else {}

    def aim(self, pointer: Pointer, grabbed: str) -> Floats | None:
        if not self._on_guide:
            return None
        if landmark := grabbed or self._without_point():
            return self._marking.snap(landmark, pointer.point)
        curve = self.workspace.data.curves.get(self._curve_near(pointer))
        return pointer.point if curve is None else curve.at(curve.project(pointer.point))

    def put(self, pointer: Pointer, grabbed: str) -> None:
        self.editor.keep_typing()
        if not self._on_guide:
            self.workspace.warned.emit("Landmarks are added on the guide specimen.")
        elif landmark := grabbed or self._without_point():
            self.workspace.apply(move_on_guide(self._marking, landmark, pointer.point))
            self.select(landmark)
        else:
            change = add_landmark(self._marking, pointer.point, self._curve_near(pointer))
            self.workspace.apply(change)
            self.select(change.landmark)
            self.editor.start_naming()

    def select(self, landmark: str) -> None:
        self.workspace.choose_landmark(landmark)

    @property
    def _marking(self) -> ItemMarking:
        return ItemMarking(self.workspace.study, self.workspace.item, self.workspace.annotator)

    @property
    def _on_guide(self) -> bool:
        """Until there is a landmark, any specimen may become the guide."""
        if self._guide is None or not self.workspace.study.landmarks:
            return True
        return self._guide.item == self.workspace.item

    def _without_point(self) -> str:
        """The current landmark, if the guide does not show it yet."""
        return "" if self.workspace.landmark in self.points() else self.workspace.landmark

    def _curve_near(self, pointer: Pointer) -> str:
        if pointer.modifiers & Qt.KeyboardModifier.ShiftModifier:
            return ""
        reach = {"": _SNAP_PIXELS / pointer.viewport.scale}
        for name, curve in self.workspace.data.curves.items():
            reach[name] = float(np.hypot(*(curve.at(curve.project(pointer.point)) - pointer.point)))
        return min(reach, key=reach.__getitem__)

    def _find_guide(self) -> None:
        if self.active:
            self._guide = find_guide(self.workspace.study)
            self.changed.emit()

    def _leave_field(self) -> None:
        self.canvas.setFocus()

    def _draw_links(self, is_drawing: bool) -> None:
        self.canvas.use(self.wireframe if is_drawing else self.tool, [self])
        self.canvas.setFocus()
        self.changed.emit()

    def _cancel(self) -> None:
        if self.wireframe.last:
            self.wireframe.reset()
            self.canvas.update()
        elif self.editor.draw_links.isChecked():
            self.editor.draw_links.setChecked(False)
        else:
            self._finish()

    def _finish(self) -> None:
        self.editor.keep_typing()
        self.workspace.go_to(view="mark_landmarks")
