"""The bar that leads from landmarks to boxes or outlines, in a project of bare images."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import TASK_KEY, ViewEntry, lacks_curves
from gcm_studio.ui.widgets.controls import ElidedLabel, button, icon_button, row


class TaskHint(QFrame):
    """The bar. It goes once the user has chosen a task, or has made a curve, landmark or class."""

    def __init__(self, workspace: Workspace, show_task: Callable[[str], object]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace, self._view, self._dismissed = workspace, "", False
        self.boxes = button("Draw boxes", partial(show_task, "boxes"))
        self.outlines = button("Make outlines", partial(workspace.go_to, view="outline"))
        text, close = ElidedLabel("Not landmarks?"), icon_button("x", "Dismiss", self._dismiss)
        layout = row(text, self.boxes, self.outlines, None, close, spacing=14)
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        workspace.study_changed.connect(self._refresh)

    def show_view(self, entry: ViewEntry) -> None:
        self._view = entry.id
        self._refresh()

    def _dismiss(self) -> None:
        self._dismissed = True
        self.hide()

    def _refresh(self) -> None:
        settled = self._dismissed or self._workspace.preferences.text(TASK_KEY)
        offered = self._view == "mark_landmarks" and not settled
        self.setVisible(offered and lacks_curves(self._workspace))
