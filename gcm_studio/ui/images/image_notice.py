"""Says what is wrong with an item's image, and offers Relink."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from gcm_studio.model.records import Item
from gcm_studio.project.images.relinking import other_size
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.pyramid import ImagePyramid
from gcm_studio.ui.images.relink_dialog import RelinkDialog
from gcm_studio.ui.widgets.controls import button, label, row


class ImageNotice(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)  # a click here is no mark
        self._workspace = workspace
        self.text = label(wrap=True)
        self.relink = button(
            "Relink…", lambda: RelinkDialog(self.window(), workspace).open(), symbol="link"
        )
        layout = row(self.text, self.relink)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)

    def describe(self, item: Item | None, pyramid: ImagePyramid | None) -> None:
        text = ""
        if item and pyramid and pyramid.problem:
            text = f"The image cannot be shown. {pyramid.problem}"
        elif item and pyramid:
            whole = pyramid.levels[0]
            if mismatch := other_size(item, (whole.width(), whole.height())):
                text = f"{mismatch} It is drawn stretched to the size that the project has for it."
        self.text.setText(text)
        self.relink.setVisible(not self._workspace.in_pack)
        self.setVisible(bool(text))
