"""The options of the View menu that act in Mark: the wireframe, following, and one landmark."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QPainter

from gcm_studio.project.landmarks.expected_place import expected_place
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view_options import ViewOptions
from gcm_studio.ui.landmarks.wireframe_tool import paint_wireframe
from gcm_studio.ui.measurements.measurement_layer import MeasurementLayer

if TYPE_CHECKING:
    from gcm_studio.ui.landmarks.mark_view import MarkLandmarks

_WHEN_TURNED_ON = {
    "follow_landmark": "While you are zoomed in, the view moves to each landmark in turn.",
    "one_landmark": "Each click now goes on to the next specimen that lacks this landmark.",
}


class MarkingAids(QObject):
    def __init__(self, view: "MarkLandmarks") -> None:
        super().__init__(view)
        self._view, self._workspace = view, view.workspace
        self._options = view.workspace.shared(ViewOptions)
        self._options.changed.connect(self._explain)
        self.measurements = MeasurementLayer(view)
        view.workspace.landmark_changed.connect(self._follow)

    @property
    def keeps_landmark(self) -> bool:
        """Whether one landmark is being marked across the specimens."""
        return self._options["one_landmark"] and self._view.follows_own_list

    def handlers(self) -> Handlers:
        options = ["follow_landmark", "wireframe", "measurements", "flip"]
        if self._view.follows_own_list:
            options.append("one_landmark")
        return {option: partial(self._options.toggle, option) for option in options}

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self.measurements.paint(painter, viewport)
        if self._options["wireframe"] and (links := self._workspace.study.catalogue.links):
            paint_wireframe(painter, viewport, links, self._view.points())

    def go_on_with(self, landmark: str) -> bool:
        """Go to the next specimen that lacks this landmark or, if none does, to the next landmark.

        Returns whether there was anywhere to go.
        """
        workspace = self._workspace
        order, specimens = list(workspace.study.landmarks), workspace.worklist
        at, here = order.index(landmark), specimens.index(workspace.work_item) + 1
        for wanted in order[at:] + order[:at]:
            route = specimens[here:] + specimens[:here] if wanted == landmark else specimens
            if found := next((one for one in route if self._lacks(one, wanted)), None):
                workspace.go_to_work_item(found)
                workspace.choose_landmark(wanted)
                if wanted != landmark:
                    name = workspace.study.landmarks[landmark].name
                    workspace.confirmed.emit(f"“{name}” is marked on every specimen.")
                return True
        return False

    def _lacks(self, work_item: WorkItem, landmark: str) -> bool:
        """Specimens that a click could not mark are passed over."""
        choice, study = self._view.choice, self._workspace.study
        if choice.shown("landmarks", work_item).chosen is None:
            return False
        marks = choice.marking(work_item).marks
        can_be_seen = study.items[work_item.item].image or study.data(work_item.item).curves
        return landmark not in marks and bool(can_be_seen or marks)

    def _follow(self) -> None:
        view, workspace = self._view, self._workspace
        if not (view.active and self._options["follow_landmark"]) or view.canvas.fitted:
            return
        points, landmark, image = view.points(), workspace.landmark, view.protocol.guide
        if landmark in points:  # it may be under the pointer, so it moves only if out of sight
            view.canvas.reveal(points[landmark])
        elif image.guide is not None and not image.covered and workspace.item:
            place = expected_place(workspace.study, image.guide, workspace.item, points, landmark)
            if place is not None:
                view.canvas.centre_on(place)

    def _explain(self, option: str) -> None:
        study, workspace = self._workspace.study, self._workspace
        if not (self._view.active and self._options[option]):
            return
        if option == "flip" and not any(map(self._options.flips, study.items)):
            side = study.settings.reflected_side
            workspace.warned.emit(f"No specimen is set as a {side} side yet, so none is flipped.")
        elif option == "wireframe" and not study.catalogue.links:
            workspace.warned.emit("The protocol has no wireframe yet. Draw one in its editor.")
        elif option in _WHEN_TURNED_ON:
            workspace.confirmed.emit(_WHEN_TURNED_ON[option])
        if option == "follow_landmark":
            self._follow()
