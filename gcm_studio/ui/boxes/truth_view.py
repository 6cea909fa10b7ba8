"""The base of Review and Compare for boxes, where an edit corrects the ground truth."""

from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.change import Change
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import BoxTruth, TruthCache
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.boxes.editing.box_table import dialog_handlers
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.workspace import Workspace


class TruthView(BoxView):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.boxes: dict[str, TrueBox] = {}
        self._cache = TruthCache()

    def handlers(self) -> Handlers:
        return {**super().handlers(), **dialog_handlers(self)}

    def truth_of(self, item: str) -> BoxTruth:
        return self._cache.get(self.workspace.study, item)

    def editable(self, truth: BoxTruth) -> tuple[TrueBox, ...]:
        return truth.boxes

    def read_boxes(self) -> dict[str, TrueBox]:
        self.boxes = {box.id: box for box in self.editable(self.truth_of(self.workspace.item))}
        return self.boxes

    def adding(self, state: BoxState) -> Change:
        workspace = self.workspace
        return box_changes.add_true_box(workspace.study, workspace.item, workspace.annotator, state)

    def editing(self, box: str, state: BoxState) -> Change:
        workspace = self.workspace
        return box_changes.correct_true_box(
            workspace.study, workspace.item, workspace.annotator, self.boxes[box], state
        )

    def deleting(self, box: str) -> Change:
        workspace = self.workspace
        return box_changes.reject_true_box(
            workspace.study, workspace.item, workspace.annotator, self.boxes[box]
        )
