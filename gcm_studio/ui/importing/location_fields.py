"""The name and the place of a new project."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFileDialog,
    QLineEdit,
    QWidget,
)

from gcm_studio.locations import projects_folder
from gcm_studio.text import unused
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.importing.option_fields import caption
from gcm_studio.ui.widgets.controls import (
    column,
    form,
    icon_button,
    label,
    row,
)
from gcm_studio.ui.widgets.dialogs.typed_path import typed_path
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive

_SUFFIX = ".gcm"
# Those of Windows, on every system, because projects travel.
_FORBIDDEN = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
# Names that say nothing of the study.
_COMMON_NAMES = {"images", "img", "jpegimages", "photos", "photographs", "labels", "annotations"}


class LocationFields(QWidget):
    renamed = Signal()  # also when `problem` has news from the drive
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = QLineEdit(maxLength=100)
        self.name.setAccessibleName("Project name")
        self.place = QLineEdit(str(projects_folder()))
        self.place.setAccessibleName("Place")
        self._obstacles: dict[Path, str] = {}  # as last seen
        self._checker = Latest(self)
        self._checker.done.connect(self._note_obstacle)
        self.name.textChanged.connect(self.renamed)
        self.place.textChanged.connect(self.moved)
        browse = icon_button("folder-open", "Choose where the project goes", self._browse)
        fields = form()
        fields.addRow(caption("Name"), self.name)
        shared = "For a team, choose a network drive or a synced folder."
        fields.addRow(caption("Place", shared), row(self.place, browse, spacing=4))
        self.setLayout(column(label("Project", "heading"), fields))

    @property
    def parent_folder(self) -> Path:
        return typed_path(self.place.text())

    @property
    def folder(self) -> Path:
        return self.parent_folder / (self.name.text().strip().removesuffix(_SUFFIX) + _SUFFIX)

    def problem(self) -> str:
        """Why a project cannot be made here; empty if nothing is known against it."""
        name = self.name.text().strip().removesuffix(_SUFFIX)
        if not name:
            return "Give the project a name."
        if found := _FORBIDDEN.search(name):
            return f"A project's name cannot contain {found.group()}"
        if not self.parent_folder.is_absolute():
            return "Give the whole path of the project's place, or choose it."
        self._checker.request(partial(_obstacle_at, self.folder))
        return self._obstacles.get(self.folder, "")

    def stop_checking(self) -> None:
        """Before the folder is made, which would be taken for one that is in the way."""
        self._checker.drop()

    def suggest_name(self, paths: list[Path]) -> None:
        """After a single file or folder, or else after the folder that holds them."""
        if self.name.isModified() or not paths:
            return
        source = paths[0] if len(paths) == 1 else paths[0].parent
        if source.stem.casefold() in _COMMON_NAMES:
            source = source.parent
        place = self.parent_folder

        def free_name() -> str:
            name = _FORBIDDEN.sub(" ", source.name if source.is_dir() else source.stem).strip()
            return unused(name or "Study", {path.stem for path in place.glob(f"*{_SUFFIX}")})

        self.name.setText(wait_for_drive(self, "Looking at the folder", free_name))

    def _note_obstacle(self, found: tuple[Path, str]) -> None:
        folder, obstacle = found
        if obstacle != self._obstacles.get(folder, ""):
            self._obstacles[folder] = obstacle
            self.renamed.emit()

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Place", str(self.parent_folder)):
            self.place.setText(str(Path(name)))


def _obstacle_at(folder: Path) -> tuple[Path, str]:
    try:
        taken = folder.exists()
    except OSError as error:
        return folder, f"That place cannot be used: {error.strerror}."
    return folder, f"{folder.name} is already there. Choose another name." if taken else ""
