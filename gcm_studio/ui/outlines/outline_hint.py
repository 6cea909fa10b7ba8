"""The bar that leads a project of bare images to the Outline tab."""

from functools import partial

from PySide6.QtWidgets import QFrame

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import OUTLINE_TAB, ViewEntry, lacks_curves
from gcm_studio.ui.widgets.controls import ElidedLabel, button, icon_button, row


class OutlineHint(QFrame):
    """The bar. It goes once there is a curve, a landmark or a class of box."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace, self._tab, self._dismissed = workspace, "", False
        self.go = button("Make outlines", partial(workspace.go_to, view="outline"))
        text = ElidedLabel(
            "Landmarks and boxes need no outline. To study outlines, make them first."
        )
        layout = row(text, self.go, None, icon_button("x", "Dismiss", self._dismiss), spacing=14)
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        workspace.study_changed.connect(self._refresh)

    def show_view(self, entry: ViewEntry) -> None:
        self._tab = entry.tab
        self._refresh()

    def _dismiss(self) -> None:
        self._dismissed = True
        self.hide()

    def _refresh(self) -> None:
        unwanted = self._dismissed or self._tab == OUTLINE_TAB
        self.setVisible(not unwanted and lacks_curves(self._workspace))
