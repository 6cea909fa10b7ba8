"""Previews files, then imports them into the open project or a new one."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.dialogs.dialog import Dialog


class ImportDialog(Dialog):
    project_created = Signal(object)  # the Path of the new project, which is closed again

    def __init__(self, parent: QWidget, paths: Sequence[Path], project: OpenProject | None) -> None:
        super().__init__(parent, "Import" if project else "New project")
