"""Mark, with the protocol's curves after its landmarks."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from PySide6.QtGui import QPainter

from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.project.traces.tracing import ItemTracing
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.mark_view import MarkLandmarks
from gcm_studio.ui.traces.curve_list import DrawingWay, ProtocolCurveList
from gcm_studio.ui.traces.knot_tool import KnotTool
from gcm_studio.ui.traces.tracer import Tracer
from gcm_studio.ui.widgets.controls import column, frame, label, row


class MarkWithCurves(MarkLandmarks):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **MarkLandmarks.titles_of_commands,
        "confirm": "End the curve",
        "absent": "Landmark or curve is absent",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tracer = Tracer(self, self.choice.marking, goes_on=True)
        self.knots = KnotTool(self.tracer, self.tool)
        self.curve_list = ProtocolCurveList(self.tracer, most_rows=3)
        self.way = DrawingWay(self.tracer)
        heading = row(label("Curves", "heading"), None, self.way)
        self._curves = frame(column(heading, self.curve_list, spacing=4))
        self.protocol.add_below(self._curves)
        self.tracer.changed.connect(self._show_curve)
        workspace.study_changed.connect(self._offer_curves)
        self._offer_curves()

    def enter(self) -> None:
        super().enter()
        self._offer_curves()
        if self._has_curves:
            self.tracer.catch_up()

    def handlers(self) -> Handlers:
        tracer = self.tracer
        return {
            **super().handlers(),
            "next_landmark": partial(self._step, 1),
            "previous_landmark": partial(self._step, -1),
            **(
                {"confirm": self._finish, "follow_line": tracer.toggle_follows}
                if self._has_curves
                else {}
            ),
        }

    def prompt(self) -> Prompt:
        if not self._has_curves or self._is_blank or self.choice.shown("landmarks").chosen is None:
            return super().prompt()
        if self.tracer.curve:
            return self.tracer.prompt()
        if self.workspace.landmark or self.marking.next_unplaced():
            return super().prompt()
        if self.tracer.tracing.next_untraced():
            return Prompt("A curve is still to be traced", "Choose it in the list of curves.")
        hint = "Press D for the next specimen, or drag a point or a curve to correct it."
        return Prompt("Every landmark and curve is marked", hint)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._has_curves:
            self.knots.paint_curves(painter, viewport)
        super().paint(painter, viewport)

    def put(self, pointer: Pointer, grabbed: str) -> None:
        if self._has_curves and not self.workspace.study.landmarks:
            self.workspace.warned.emit("Choose a curve, or press D for the next specimen.")
        else:
            super().put(pointer, grabbed)

    @property
    def _has_curves(self) -> bool:
        return bool(self.workspace.study.protocol_curves)

    def _marked(self, work_item: WorkItem) -> ItemProgress:
        if not self._has_curves or self.choice.shown("landmarks", work_item).chosen is None:
            return super()._marked(work_item)
        marking = self.choice.marking(work_item)
        tracing = ItemTracing(marking, self.workspace.annotator, work_item.repeat)
        done = len(marking.marks) + tracing.done
        total = len(self.workspace.study.landmarks) + len(tracing.entries)
        return ItemProgress(f"{done} of {total}" if done else "not marked", done / total)

    def _offer_curves(self) -> None:
        self._curves.setVisible(self._has_curves)
        tool = self.knots if self._has_curves else self.tool
        if self.active and self.canvas.tool is not tool:
            self.canvas.use(tool, [self.aids, self])
            self.tracer.resume()
            self.commands_changed.emit()

    def _show_curve(self) -> None:
        if self.active:
            self.protocol.guide.show_curve(self.tracer.curve)
            self.canvas.redraw()
            self.changed.emit()

    def _step(self, step: int) -> None:
        """Through the landmarks, and then the curves."""
        workspace, study = self.workspace, self.workspace.study
        if order := [*study.landmarks, *study.protocol_curves]:
            present = workspace.landmark or self.tracer.curve
            here = order.index(present) if present else min(-step, 0)
            wanted = order[(here + step) % len(order)]
            (workspace.choose_landmark if wanted in study.landmarks else self.tracer.choose)(wanted)

    def _finish(self) -> None:
        if self.tracer.curve:
            self.tracer.finish()

    def _set_absent(self) -> None:
        if not self.tracer.curve:
            super()._set_absent()
        elif self.choice.may_mark("landmarks"):
            self.tracer.set_absent()

    def _delete(self) -> None:
        """Until a curve has been begun, Delete takes back the landmark just placed."""
        if self.tracer.curve in self.tracer.tracing.traces:
            self.tracer.delete()
        else:
            super()._delete()

    def _nudge(self, right: int, down: int) -> None:
        if self.tracer.knot is not None:
            self.tracer.nudge(right, down)
        elif self.tracer.curve not in self.tracer.tracing.traces:
            super()._nudge(right, down)
            self.knots.magnified = self.tool.magnified

    def _cancel(self) -> None:
        self.knots.reset()
        self.tracer.choose("")
        super()._cancel()
