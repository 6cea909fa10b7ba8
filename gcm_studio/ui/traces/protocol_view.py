"""The protocol's editor, with further pages for its curves and measurements."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.traces.guide import guide_curves
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.tool import Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.landmarks.protocol_view import EditProtocol
from gcm_studio.ui.measurements.measurement_editor import MeasurementEditor
from gcm_studio.ui.measurements.measurement_layer import paint_measurement
from gcm_studio.ui.traces.curve_editor import CurveEditor
from gcm_studio.ui.traces.curve_layer import paint_curves
from gcm_studio.ui.traces.knot_tool import KnotTool
from gcm_studio.ui.traces.tracer import Tracer
from gcm_studio.ui.widgets.controls import column, frame, row
from gcm_studio.ui.widgets.segments import Segments

_PAGES = {"landmarks": "Landmarks", "curves": "Curves", "measurements": "Measurements"}


class EditWithCurves(EditProtocol):
    """A curve that is traced here is the user's trace of that specimen, as a click is a mark."""

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.tracer = Tracer(self, workspace.shared(MarksChoice).marking, goes_on=False)
        self.knots = KnotTool(self.tracer, Tool())
        self.curves = CurveEditor(self.tracer, self._finish)
        self.measurements = MeasurementEditor(workspace, self._finish)
        self.pages = Segments(_PAGES)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.side)
        self._stack.addWidget(self.curves)
        self._stack.addWidget(self.measurements)
        bar = row(self.pages)
        bar.setContentsMargins(14, 8, 14, 0)
        self.side = frame(column(bar, self._stack, spacing=0), "panel")
        self.pages.chosen.connect(self._turn_page)
        self.curves.typed.connect(self._leave_field)
        self.tracer.changed.connect(self._show_curve)
        self.measurements.list.currentRowChanged.connect(self._show_curve)

    def enter(self) -> None:
        super().enter()
        self.pages.choose("landmarks")
        self._stack.setCurrentIndex(0)

    def leave(self) -> None:
        self.curves.keep_typing()

    def handlers(self) -> Handlers:
        if self._on_measurements:
            delete = self.measurements.remove_chosen
            return {"delete": delete, "confirm": self._finish, "cancel": self._finish}
        if not self._on_curves:
            return super().handlers()
        return {
            "delete": self.tracer.delete,
            "confirm": self._confirm,
            "cancel": self._finish,
            "follow_line": self.tracer.toggle_follows,
        }

    def prompt(self) -> Prompt:
        if self._on_measurements:
            return Prompt("Measurements", "Add a distance, angle, ratio, curve length or area.")
        if not self._on_curves:
            return super().prompt()
        if self.tracer.curve:
            return self.tracer.prompt()
        return Prompt("Add a curve", "Name it, tie its ends to landmarks, and trace it here.")

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        study, guide = self.workspace.study, self._guide
        own = self.tracer.tracing.curves if self._on_curves else {}
        if guide is not None and guide.item == self.workspace.item:
            others = {id: one for id, one in guide_curves(study, guide).items() if id not in own}
            paint_curves(painter, viewport, study.protocol_curves, others)
        if self._on_curves:
            self.knots.paint_curves(painter, viewport)
        one, places = self.measurements.chosen, self.points()
        if self._on_measurements and one and one.parts and places.keys() >= set(one.parts):
            pixels = viewport.to_screen([places[part] for part in one.parts])
            paint_measurement(painter, one, pixels, series_colour(1))
        super().paint(painter, viewport)

    def points(self) -> dict[str, Floats]:
        return (self.tracer.tracing.places if self._on_curves else {}) or super().points()

    @property
    def _on_curves(self) -> bool:
        return self.pages.choice == "curves"

    @property
    def _on_measurements(self) -> bool:
        return self.pages.choice == "measurements"

    def _turn_page(self) -> None:
        self.editor.keep_typing()
        self.curves.keep_typing()
        self.editor.draw_links.setChecked(False)
        self._stack.setCurrentIndex(list(_PAGES).index(self.pages.choice))
        tools: dict[str, Tool] = {"landmarks": self.tool, "curves": self.knots}
        self.canvas.use(tools.get(self.pages.choice, Tool()), [self])
        self.tracer.choose(next(iter(self.workspace.study.protocol_curves), ""))
        self.commands_changed.emit()
        self.changed.emit()

    def _show_curve(self) -> None:
        if self.active:
            self.canvas.redraw()
            self.changed.emit()

    def _confirm(self) -> None:
        if self.tracer.in_order:
            self.tracer.finish()
        else:
            self._finish()
