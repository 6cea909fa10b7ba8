"""The files and folders that an import reads."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from gcm_studio.formats.registry import SUFFIXES
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.widgets.controls import boxed, button, column, icon_button, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive


class FileList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self.list = QListWidget()
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setMinimumHeight(56)
        self.list.itemSelectionChanged.connect(self._enable)
        keys = QShortcut(self.list)
        keys.setKeys([QKeySequence("Del"), QKeySequence("Backspace")])
        keys.setContext(Qt.ShortcutContext.WidgetShortcut)
        keys.activated.connect(self._remove)
        self.add_files = button("Add files…", self._choose_files, symbol="file-plus")
        self.add_folder = button("Add folder…", self._choose_folder, symbol="folder-plus")
        self.remover = icon_button("trash", "Take the selected files off the list", self._remove)
        buttons = row(self.add_files, self.add_folder, None, self.remover)
        listing = boxed(self.list)
        self.setLayout(column(label("Files", "heading"), listing, buttons))
        self._enable()

    def add(self, paths: Iterable[Path]) -> None:
        symbols = {True: icon("folder-simple", colours().accent), False: icon("file")}
        present = set(self.paths)
        new = [path for path in map(Path.absolute, paths) if path not in present]
        kinds = wait_for_drive(self, "Looking at the files", lambda: {p: p.is_dir() for p in new})
        for path, is_folder in kinds.items():
            entry = QListWidgetItem(symbols[is_folder], path.name or str(path))
            entry.setToolTip(tooltip(str(path)))
            self.list.addItem(entry)
            self.paths.append(path)
        self.changed.emit()

    def _enable(self) -> None:
        self.remover.setEnabled(bool(self.list.selectedIndexes()))

    def _remove(self) -> None:
        for place in sorted((index.row() for index in self.list.selectedIndexes()), reverse=True):
            self.list.takeItem(place)
            del self.paths[place]
        self.changed.emit()

    def _near(self) -> str:
        return str(self.paths[-1].parent if self.paths else Path.home())

    def _choose_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        kinds = f"Tables, annotations and images ({patterns});;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, "Add files", self._near(), kinds)[0]:
            self.add(map(Path, names))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add folder", self._near()):
            self.add([Path(name)])
