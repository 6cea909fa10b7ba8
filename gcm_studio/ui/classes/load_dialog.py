"""Loading a list of classes from a file, after showing what it would change."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.class_lists import SUFFIXES, ListedClass, read_class_list
from gcm_studio.model.study import Study
from gcm_studio.project.classes.loading import LoadedList, load_classes
from gcm_studio.text import counted
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, row, set_role
from gcm_studio.ui.widgets.dialogs.dialog import Dialog


def choose_class_list(parent: QWidget, workspace: Workspace) -> None:
    near = str(workspace.project.folder.parent)
    kinds = f"Lists of classes ({' '.join('*' + suffix for suffix in SUFFIXES)})"
    if name := QFileDialog.getOpenFileName(parent, "Load a list of classes", near, kinds)[0]:
        LoadClassesDialog(parent, workspace, Path(name)).open()


class LoadClassesDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, "Load a list of classes")
        self._workspace, self._path = workspace, path
        self._entries: list[ListedClass] = []
        self.setMinimumWidth(520)
        self.outcome = label(f"Reading {path.name}…", wrap=True)
        self.retire = QCheckBox("Retire the classes that are not in the list. Their boxes stay.")
        self.retire.toggled.connect(self._describe)
        self.go = button("Load", self._apply, role="primary")
        self.go.setEnabled(False)
        self.body.addWidget(self.outcome)
        self.body.addWidget(self.retire)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))
        self.retire.hide()
        self._reader = Latest(self, catch=StudioError)  # a COCO file may be very large
        self._reader.done.connect(self._take)
        self._reader.failed.connect(self._fail)
        self._reader.request(lambda: read_class_list(path))

    def _loaded(self, study: Study) -> LoadedList:
        return load_classes(study, self._entries, retire_others=self.retire.isChecked())

    def _take(self, entries: list[ListedClass]) -> None:
        self._entries = entries
        self._describe()
        self.go.setFocus()

    def _describe(self) -> None:
        try:
            loaded = self._loaded(self._workspace.study)
        except StudioError as error:
            self._fail(error)
            return
        holds = f"{self._path.name} lists {counted(len(self._entries), 'class')}."
        self.outcome.setText("\n\n".join([holds, *loaded.lines]))
        self.retire.setVisible(loaded.leaves_some_out)
        self.go.setEnabled(True)

    def _fail(self, error: StudioError) -> None:
        self.outcome.setText(str(error))
        set_role(self.outcome, "error")

    def _apply(self) -> None:
        if self._workspace.try_apply(lambda study: self._loaded(study).change):
            self.accept()
