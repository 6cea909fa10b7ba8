"""The bar that offers, under Landmarks, to make specimens of an image's boxes."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import ElidedLabel, button, icon_button, row


class SpecimensHint(QFrame):
    """It shows in Mark, on an image with several boxes and no landmarks yet."""

    def __init__(self, workspace: Workspace, make: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace, self._wanted, self._dismissed = workspace, False, False
        self.go = button("Make specimens from boxes…", make)
        text, close = ElidedLabel("Is each box a specimen?"), icon_button("x", "Dismiss", self._end)
        layout = row(text, self.go, None, close, spacing=14)
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        for changed in (workspace.study_changed, workspace.item_changed):
            changed.connect(self._refresh)

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        self._refresh()

    def _end(self) -> None:
        self._dismissed = True
        self.hide()

    def _refresh(self) -> None:
        workspace, data = self._workspace, self._workspace.data
        offered = self._wanted and not (self._dismissed or workspace.hides_fields)
        self.setVisible(offered and len(data.boxes) > 1 and not (data.marks or data.curves))
