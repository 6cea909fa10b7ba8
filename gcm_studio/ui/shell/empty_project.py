"""Stands in the place of the canvas while a project has no items."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gcm_studio.ui.widgets.controls import button, column, row
from gcm_studio.ui.widgets.drop_hint import DropHint


class EmptyProject(QWidget):
    def __init__(self, import_files: Callable[[], object]) -> None:
        super().__init__()
        hint = DropHint("Drop files or folders here", "Images, outlines, landmarks or boxes")
        hint.setMinimumSize(320, 160)
        self.go = button("Import…", import_files, role="primary", symbol="download-simple")
        parts = (row(None, hint, None), row(None, self.go, None))
        self.setLayout(column(None, *parts, None, spacing=16, margin=16))
