"""Asks what to export, and where."""

from PySide6.QtWidgets import QWidget

from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.dialogs.dialog import Dialog


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, project: OpenProject) -> None:
        super().__init__(parent, "Export")
