"""The Compare tab for landmark predictions."""

from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.view import View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.panel import EmptyState, Panel


class ComparePredictions(View):
    shows_items = shows_side = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.side = Panel("Run")
        self.centre = EmptyState("crosshair", "File > Import adds a model's landmarks as a run.")
