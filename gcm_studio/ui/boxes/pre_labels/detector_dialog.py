"""Runs a Hugging Face detector on the project's images, and makes its boxes the pre-labels."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import msgspec
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.class_mapping import with_new_classes
from gcm_studio.project.models.catalogue import DETR, detector_model
from gcm_studio.project.models.detecting import Detector, detect, open_detector, suggested_classes
from gcm_studio.tasks import Progress
from gcm_studio.text import counted
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from gcm_studio.ui.boxes.pre_labels.mapping_dialog import ClassMappingTable
from gcm_studio.ui.core.preferences import project_key
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.models.download_prompt import ensure_models
from gcm_studio.ui.widgets.controls import button, column, form, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import JobBar

_ABOUT = (
    "A detector's name on Hugging Face, or its folder. It runs on this computer, and its boxes "
    "become a run to score and to use as pre-labels."
)
_LAST_DETECTOR = "detector"


class _DetectorResult(msgspec.Struct):
    run: Detections
    new_classes: Change
    warnings: list[str]


class DetectorDialog(Dialog):
    """Two steps: loading the detector gives its classes, and running it gives the run."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Run a detector")
        self._workspace = workspace
        self._detector: Detector | None = None
        self.model = QLineEdit(workspace.preferences.text(_LAST_DETECTOR) or DETR.name)
        self.model.setAccessibleName("The detector's name or folder")
        self.model.textChanged.connect(self._unload)
        self.folder_button = button("Folder…", self._choose_folder, symbol="folder-open")
        self.table, self.name = ClassMappingTable(), QLineEdit()
        self.table.changed.connect(self._refresh)
        self.name.textChanged.connect(self._refresh)
        self.replaces, self.problem = (
            label(role="warning", wrap=True),
            label(role="error", wrap=True),
        )
        self.job = JobBar()
        self.job.done.connect(self._take)
        self.job.failed.connect(self.problem.setText)
        self.job.failed.connect(self._refresh)
        self.job.ended.connect(self._refresh)
        self.rejected.connect(self.job.cancel)
        self.go_button = button("", self._go_on, role="primary")
        naming = form()
        naming.addRow("Name of the run", self.name)
        self._loaded = QWidget()
        self._loaded.setLayout(column(self.table, naming, self.replaces, CoverageLine(workspace)))
        self.body.addWidget(label(_ABOUT, "muted", wrap=True))
        self.body.addLayout(row(self.model, self.folder_button))
        self.body.addWidget(self._loaded, 1)
        self.body.addWidget(self.job)
        self.body.addWidget(self.problem)
        self.body.addLayout(row(None, button("Close", self.reject), self.go_button))
        self.setMinimumWidth(560)
        self._refresh()

    def _refresh(self) -> None:
        study, is_idle = self._workspace.subset, not self.job.running
        images = sum(bool(item.image) for item in study.items.values())
        self._loaded.setVisible(self._detector is not None)
        for control in (self.model, self.folder_button, self._loaded, self.go_button):
            control.setEnabled(is_idle)
        self.go_button.setText(f"Run on {counted(images, 'image')}" if self._detector else "Load")
        self.replaces.setText("The run of this name will be replaced.")
        self.replaces.setVisible(self._run_name in self._workspace.study.runs(Detections))
        self.problem.setVisible(bool(self.problem.text()))

    @property
    def _run_name(self) -> str:
        return self.name.text().strip() or self.name.placeholderText()

    def _unload(self) -> None:
        self._detector = None
        self._refresh()

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The detector's folder"):
            self.model.setText(folder)
            self._go_on()

    def _go_on(self) -> None:
        self.problem.clear()
        try:
            if self._detector:
                self._run(self._detector)
            else:
                self._load()
        except StudioError as error:
            self.problem.setText(str(error))
        self._refresh()

    def _load(self) -> None:
        model = detector_model(self.model.text())
        if ensure_models(self, [model], ask_again=True):
            work = partial(open_detector, self.model.text(), download=False)
            self.job.run(f"Loading {model.title}…", work)

    def _run(self, detector: Detector) -> None:
        workspace, chosen = self._workspace, self.table.mapping
        if not any(chosen.values()):
            raise StudioError("Every class is left out. Click one to choose the project's for it.")
        classes, added = with_new_classes(workspace.study, chosen)
        used = {name: label for name, label in classes.items() if label}
        workspace.preferences.set(
            self._mapping_key(detector), msgspec.json.encode(classes).decode()
        )
        work = partial(_detect, workspace.subset, detector, used, added, self._run_name)
        self.job.run("Detecting… After a cancel, it goes on from where it was.", work)

    def _take(self, result: Detector | _DetectorResult) -> None:
        if isinstance(result, Detector):
            self._show_classes(result)
            return
        try:
            self._store(result)
        except StudioError as error:
            self.problem.setText(str(error))
            self._refresh()

    def _show_classes(self, detector: Detector) -> None:
        """Those that are in use come first: as they were last time, or else by their names."""
        study, preferences = self._workspace.study, self._workspace.preferences
        self._detector = detector
        preferences.set(_LAST_DETECTOR, self.model.text().strip())
        known = suggested_classes(study, detector.class_names)
        with suppress(msgspec.DecodeError):
            stored = preferences.text(self._mapping_key(detector))
            last = msgspec.json.decode(stored, type=dict[str, str])
            known |= {name: id_ for name, id_ in last.items() if not id_ or id_ in study.classes}
        names = sorted(
            detector.class_names, key=lambda name: (not known.get(name), name.casefold())
        )
        self.table.fill(study, {name: known.get(name, "") for name in names})
        self.name.setPlaceholderText(detector.model.title)
        self._refresh()
        centre = self.frameGeometry().center()  # or it would grow down, and off a small screen
        self.adjustSize()
        self.move(self.pos() + centre - self.frameGeometry().center())

    def _store(self, result: _DetectorResult) -> None:
        workspace, run = self._workspace, result.run
        if not run.scores.size:
            raise StudioError("It found nothing of these classes, so no run was stored.")
        workspace.project.add_in_background(result.new_classes.put, [run])
        workspace.go_to(view="mark_boxes")
        workspace.shared(PreLabelChoice).choose(run.name)
        found = f"{run.name}: {counted(run.scores.size, 'detection')}."
        signal = workspace.warned if result.warnings else workspace.confirmed
        signal.emit(" ".join([found, *result.warnings]))
        self.accept()

    def _mapping_key(self, detector: Detector) -> str:
        return project_key(self._workspace.project.folder, detector.model.name, "classes")


def _detect(
    study: Study,
    detector: Detector,
    classes: Mapping[str, str],
    new_classes: Change,
    name: str,
    progress: Progress,
) -> _DetectorResult:
    warnings: list[str] = []
    run = detect(study, detector, classes, name=name, progress=progress, warn=warnings.append)
    return _DetectorResult(run, new_classes, warnings)
