"""Click to box: each object becomes a tight box of the class that was chosen at its click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from gcm_studio.geometry.boxes import as_array
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.segmenting.candidates import MaskCandidate, usual_size_first
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.segmenting.click_panel import ClickControls
from gcm_studio.ui.segmenting.click_queue import ClickedObject
from gcm_studio.ui.segmenting.click_tool import ClickTool
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments

AddBox = Callable[[WorkItem, BoxState], None]

_TIPS = {"draw": "Draw and change boxes (B)", "click": "One click on an object gives its box (B)"}


class ClickToBox(ClickTool):
    """A plain click starts the next object, so a row of objects takes one click each."""

    first_hint = "Or drag a rough box. B goes back to drawing and changing boxes."
    next_hint = "So does a click on the next. Ctrl+click adds, right click removes."

    def __init__(self, view: BoxView, add_box: AddBox) -> None:
        super().__init__(view)
        self._boxes, self._choice = view, view.workspace.shared(MarksChoice)
        self._add_box = add_box

    def new_object(self, part: ImagePart) -> ClickedObject | None:
        if not self._choice.may_mark("boxes"):
            return None
        self.keep()
        self._boxes.select("")
        store = partial(self._store, self.workspace.work_item)
        label = self._boxes.label
        return ClickedObject(part, store, label, ranked=partial(self._ranked, part.item.id, label))

    def starts_next(self, clicked: ClickedObject, gesture: Gesture, pointer: Pointer) -> bool:
        if gesture.is_box:
            return True
        last = pointer.viewport.to_screen(clicked.gestures[-1].points[0])
        is_double = not pointer.dragged_from(Pointer(last, pointer.viewport))
        is_on_it = clicked.mask is not None and clicked.mask.covers(gesture.points[0])
        adds = pointer.modifiers & Qt.KeyboardModifier.ControlModifier
        return not (adds or is_double or is_on_it)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self._boxes.tool.paint(painter, viewport)  # the selected box
        super().paint(painter, viewport)

    def paint_object(self, painter: QPainter, viewport: Viewport, clicked: ClickedObject) -> None:
        super().paint_object(painter, viewport, clicked)
        if clicked.mask is not None:
            tag = self._boxes.class_name(clicked.label)
            box = self._boxes.drawn("")._replace(corners=clicked.mask.corners, tag=tag)
            BoxLayer.of([box]).paint(painter, viewport)

    def _ranked(self, item: str, label: str, masks: list[MaskCandidate]) -> list[MaskCandidate]:
        boxes = filter(self.workspace.sees, self.workspace.study.data(item).boxes)
        return usual_size_first(masks, as_array(corners_of(b) for b in boxes if b.label == label))

    def _store(self, work_item: WorkItem, clicked: ClickedObject) -> None:
        assert clicked.mask is not None
        self._add_box(work_item, BoxState(clicked.label, clicked.mask.corners))


class BoxToolPanel(Panel):
    """Chooses between drawing boxes and clicking objects."""

    def __init__(self, view: BoxView, add_box: AddBox) -> None:
        super().__init__("Tool")
        self._view, self.clicks = view, ClickToBox(view, add_box)
        self.tools = Segments({"draw": "Draw", "click": "Click"})
        self.controls = ClickControls(self.clicks)
        for name, choice in self.tools.buttons.items():
            choice.setToolTip(tooltip(_TIPS[name]))
        self.tools.chosen.connect(self.use)
        self.header.addWidget(self.tools)
        self.body.addWidget(self.controls)
        self.controls.hide()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def toggle(self) -> None:
        self.use("draw" if self.tools.choice == "click" else "click")

    def use(self, name: str = "") -> None:
        """Give the canvas a tool: the one named, or the one that was chosen last."""
        view, name = self._view, name or self.tools.choice
        self.tools.choose(name)
        self.controls.setVisible(name == "click")
        view.tool.leave()
        view.canvas.use(self.clicks if name == "click" else view.tool, [view])
        view.changed.emit()
