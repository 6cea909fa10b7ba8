"""The present specimen's side, in Mark."""

from PySide6.QtWidgets import QFrame

from gcm_studio.project.orientation.side_changes import set_sides
from gcm_studio.project.orientation.sides import SIDES
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.sides.sides_dialog import SidesDialog
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.segments import Segments


class SideRow(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._workspace = workspace
        self.sides = Segments({"": "None", "left": "Left", "right": "Right"})
        self.several = button(
            "More…",
            lambda: SidesDialog(workspace, self.window()).open(),
            role="flat",
            tip="Set sides from a field or from the mirror images, and choose which is reflected",
        )
        layout = row(label("Side", "muted"), self.sides, None, self.several)
        layout.setContentsMargins(14, 0, 14, 8)
        self.setLayout(layout)
        self.sides.chosen.connect(self._set)
        for signal in (workspace.study_changed, workspace.item_changed):
            signal.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)

    def refresh(self) -> None:
        workspace = self._workspace
        self.sides.choose(workspace.data.side if workspace.data.side in SIDES else "")
        self.setVisible(workspace.item in workspace.study.items and not workspace.hides_fields)

    def _set(self, side: str) -> None:
        workspace = self._workspace
        if side != workspace.data.side:
            workspace.apply(set_sides(workspace.study, {workspace.item: side}))
