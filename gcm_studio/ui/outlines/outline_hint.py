"""The bar that leads from Boxes to landmarks or outlines, in a project of bare images."""

from functools import partial

from PySide6.QtWidgets import QFrame

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import TASK_KEY, ViewEntry, lacks_curves
from gcm_studio.ui.widgets.controls import ElidedLabel, button, icon_button, row


class OutlineHint(QFrame):
    """The bar. It goes once the user has chosen a task, or has made a curve, landmark or class."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace, self._task, self._dismissed = workspace, "", False
        self.go = button("Make outlines", partial(workspace.go_to, view="outline"))
        text = ElidedLabel("Studying shapes?")
        self.mark = button("Mark landmarks", partial(workspace.go_to, view="mark_landmarks"))
        layout = row(
            text, self.mark, self.go, None, icon_button("x", "Dismiss", self._dismiss), spacing=14
        )
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        workspace.study_changed.connect(self._refresh)

    def show_view(self, entry: ViewEntry) -> None:
        self._task = entry.task
        self._refresh()

    def _dismiss(self) -> None:
        self._dismissed = True
        self.hide()

    def _refresh(self) -> None:
        unwanted = (
            self._dismissed or self._task != "boxes" or self._workspace.preferences.text(TASK_KEY)
        )
        self.setVisible(not unwanted and lacks_curves(self._workspace))
