"""Making and changing an item's curves."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider, QWidget

from gcm_studio.project.outlines.impact import Move
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.drawing import Captions, draw_dot, draw_polyline, draw_ring
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.outlines.batch_panel import BatchPanel
from gcm_studio.ui.outlines.curve_tools import CutTool, PullTool, draw_stroke
from gcm_studio.ui.outlines.curves_panel import CurvesPanel
from gcm_studio.ui.outlines.outline_state import OutlineState, Pending
from gcm_studio.ui.outlines.pick_tool import PickTool, Tint
from gcm_studio.ui.outlines.threshold_box import ThresholdBox
from gcm_studio.ui.outlines.trace_tool import TraceTool
from gcm_studio.ui.segmenting.click_panel import ClickControls
from gcm_studio.ui.segmenting.click_to_outline import ClickToOutline
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments

_MOVED = "#f06a1d"
_TOOLS = {"pick": "Pick", "trace": "Trace", "pull": "Pull", "cut": "Cut", "click": "Click"}
_PROMPTS = {
    "pick": Prompt("Click the object", "Move the level until the tint covers it and no more."),
    "trace": Prompt("Click along the edge", "Start and end on a curve to redo that stretch."),
    "pull": Prompt("Drag the curve", "Zoom in, or lessen the reach, for finer changes."),
    "cut": Prompt("Click where to cut", "A closed curve opens. An open one falls in two."),
    "click": Prompt("Click the object to outline it"),
}
_TRACING = Prompt(
    "Click further along the edge",
    "The first point closes it, Enter ends it, Backspace steps back. Shift goes straight.",
)


def _paint_moves(painter: QPainter, viewport: Viewport, moves: list[Move]) -> None:
    for move in moves:
        start = viewport.to_screen(move.start)
        draw_ring(painter, start, 4, _MOVED, 2)
        if move.end is not None:
            end = viewport.to_screen(move.end)
            draw_polyline(painter, np.array([start, end]), _MOVED, 2)
            draw_dot(painter, end, 4, _MOVED)


class OutlineView(View):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "delete": "Delete the curve, or the last click",
        "confirm": "End the trace, or accept the outline",
        "next_flagged": "Next specimen to outline",
        "previous_flagged": "Previous specimen to outline",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.state = state = workspace.shared(OutlineState)
        self._pick, self.trace, self._pull = PickTool(state), TraceTool(state), PullTool(state)
        self.clicks = ClickToOutline(self, state)
        self._tools = {
            "pick": self._pick,
            "trace": self.trace,
            "pull": self._pull,
            "cut": CutTool(state),
            "click": self.clicks,
        }
        self.curves = CurvesPanel(state, canvas)
        self.side = self._build_side(self._tool_panel())
        if not any(item.image for item in workspace.study.items.values()):
            self.tools.choose("pull")
        for signal in (state.changed, workspace.study_changed, workspace.item_changed):
            signal.connect(self._refresh)
        workspace.leaving_item.connect(self.trace.finish)

    def _build_side(self, tools: Panel) -> QWidget:
        workspace, self.batch = self.workspace, BatchPanel(self.state)
        self.contact_sheet = button(
            "Contact sheet", partial(workspace.go_to, view="outline_sheet"), symbol="squares-four"
        )
        self.batch.header.addWidget(self.contact_sheet)
        self.onward = button("Mark landmarks", partial(workspace.go_to, view="mark_landmarks"))
        self.scale = button("Set the scale", partial(workspace.go_to, view="scale"), symbol="ruler")
        footer = row(self.scale, self.onward)
        footer.setContentsMargins(14, 4, 14, 12)
        layout = column(tools, self.batch, self.curves, footer, spacing=0)
        layout.setStretch(2, 1)
        return frame(layout, "panel")

    def _tool_panel(self) -> Panel:
        self.tools, self.threshold = Segments(_TOOLS), ThresholdBox(self.state)
        self.tools.chosen.connect(self.use)
        for key, (name, choice) in enumerate(self.tools.buttons.items(), start=1):
            choice.setToolTip(tooltip(f"{_PROMPTS[name].title} ({key})"))
        reach = QSlider(Qt.Orientation.Horizontal)
        reach.setRange(6, 200)
        reach.setValue(int(PullTool.reach))
        reach.setAccessibleName("Reach")
        reach.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        reach.valueChanged.connect(partial(setattr, self._pull, "reach"))
        self._reach = frame(row(label("Reach", "muted", tip="How much follows a drag."), reach))
        panel = Panel("This specimen")
        self.click_controls = ClickControls(self.clicks)
        for part in (self.tools, self.threshold, self._reach, self.click_controls):
            panel.body.addWidget(part)
        return panel

    def enter(self) -> None:
        self.use(self.tools.choice)

    def leave(self) -> None:
        self.trace.finish()

    def use(self, tool: str) -> None:
        self.trace.finish()
        self.tools.choose(tool)
        self.threshold.setVisible(tool == "pick")
        self._reach.setVisible(tool == "pull")
        self.click_controls.setVisible(tool == "click")
        self.canvas.use(self._tools[tool], [Tint(self.state), self] if tool == "pick" else [self])
        self._refresh()

    def handlers(self) -> Handlers:
        handlers: Handlers = {
            **{f"class_{key}": partial(self.use, tool) for key, tool in enumerate(_TOOLS, start=1)},
            "confirm": self._confirm,
            "cancel": self._cancel,
            "delete": lambda: self.trace.take_back() if self.trace.legs else self.curves.delete(),
            "undo": self._undo,
            "next_flagged": partial(self._go_on, 1),
            "previous_flagged": partial(self._go_on, -1),
        }
        return self.clicks.wrapped(handlers)

    def prompt(self) -> Prompt:
        state, tool = self.state, self.tools.choice
        title = _PROMPTS[tool].title
        if state.pending is not None:
            return Prompt("This is what would change", "Marks would go from the rings to the dots.")
        if self.trace.legs:
            return _TRACING
        if tool == "click" and (self.clicks.has_news or state.curve is None):
            return self.clicks.prompt(title)
        if self._pick.busy:
            return Prompt(
                "Finding its outline…", "Esc stops it. You can go on to the next specimen."
            )
        if tool in ("pull", "cut") and not self.workspace.data.curves:
            return Prompt("This specimen has no curve yet", "Pick or Trace makes one.")
        if tool == "pick" and state.photo is None and not state.loading:
            return Prompt("There is no image to pick from", "Trace, Pull and Cut need none.")
        if note := state.note(self.workspace.item):
            return Prompt(title, f"{note} Enter accepts it." if state.curve else note)
        if tool in ("pick", "trace") and state.loading:
            return Prompt(title, "Reading the image…")
        if tool in ("pick", "click") and state.curve is not None:
            return Prompt("It has an outline", "Click an object to replace it. Enter goes on.")
        if tool == "pick" and state.photo and state.photo.shades.bimodal:
            return Prompt("This is a mask", "Choose Outline all, or click one object.")
        return _PROMPTS[tool]

    def pending_step(self) -> str:
        if self.trace.legs:
            return "the trace's last click"
        return "the pick" if self._pick.busy else self.clicks.pending_step()

    def progress(self, item: str) -> ItemProgress:
        return self.state.progress(item)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        """The ends of open curves, the names if there are several, and the user's own marks."""
        workspace, curves = self.workspace, self.workspace.data.curves
        captions = Captions(painter, viewport.rect, [])
        for name, curve in curves.items():
            colour = colours().accent if name == self.state.name else colours().muted
            for end in () if curve.closed else viewport.to_screen(curve.vertices[[0, -1]]):
                draw_dot(painter, end, 4, colour)
            if len(curves) > 1:
                fill = colour if name == self.state.name else ""
                captions.draw(viewport.to_screen(curve.at(0.5)), name, fill=fill)
        pending = self.state.pending or Pending([], [])
        for curve in pending.curves:
            draw_stroke(painter, viewport.to_screen(curve.path))
        points = workspace.shared(MarksChoice).marking().points()
        paint_landmarks(painter, viewport, workspace.study.landmarks, points, "")
        _paint_moves(painter, viewport, pending.moves)

    def _undo(self) -> None:
        if self.trace.legs:
            self.trace.take_back()
        elif self._pick.busy:
            self._pick.cancel()
        else:
            self.workspace.undo()

    def _confirm(self) -> None:
        if self.trace.legs:
            self.trace.finish()
        else:
            self._go_on_from_here()

    def _go_on_from_here(self) -> None:
        self.state.dismiss_note()
        self._go_on(1)

    def _cancel(self) -> None:
        self.canvas.tool.reset()
        self._pick.cancel()

    def _go_on(self, step: int) -> None:
        if not self.go_to_unfinished(step):
            self.workspace.warned.emit("No other specimen lacks this curve or is flagged.")

    def _refresh(self) -> None:
        if self.active:
            self.state.load_photo()
            self.curves.refresh()
            self.canvas.redraw()
            self.changed.emit()
