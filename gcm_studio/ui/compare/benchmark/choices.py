"""The benchmark dialog's left column: what to compare, and on what."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from gcm_studio.correspondence.method import Options
from gcm_studio.locations import projects_folder
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.benchmark.plan import SWEPT, Plan, default_methods, read_numbers
from gcm_studio.project.benchmark.sources import (
    BenchmarkSource,
    project_name,
    read_project,
    read_sample,
    shape_samples,
)
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.storage.store import is_project
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, frame, label, menu_text, row, tooltip
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive
from gcm_studio.ui.widgets.option_boxes import OPTION_TIPS, option_box

Reader = Callable[[], BenchmarkSource]

_SWEEP_TIP = " Type several numbers, such as {}, to try each."
_STORED_TIP = "Also score the runs that the chosen projects hold, such as imported ones."


class BenchmarkChoices(QWidget):
    def __init__(self, workspace: Workspace | None, refuse: Callable[[str], None]) -> None:
        super().__init__()
        self._refuse = refuse
        self.setFixedWidth(290)
        self.sources: dict[QCheckBox, Reader] = {}
        self._folders: dict[Path, QCheckBox] = {}
        self._projects, samples = column(spacing=5), column(spacing=5)
        study = workspace.subset if workspace else Study()
        has_curves = bool(study.curve_names)
        if workspace is not None and has_curves:
            folder, notes = workspace.project.folder, subset_notes(study)
            own = BenchmarkSource(project_name(folder), study, tuple(notes))
            self._add_folder(folder, lambda: own)
            for note in notes:
                self._projects.addWidget(label(note, "small", wrap=True))
        for sample in shape_samples():
            box = _tick(samples, f"{sample.about.title} (sample)", sample.about.description)
            box.setChecked(not has_curves)
            self.sources[box] = partial(read_sample, sample)
        self.add = button("Add project…", self._browse, role="flat", symbol="plus")

        methods = column(spacing=5)
        self._methods = default_methods()
        self.methods = {one.name: _tick(methods, one.name, one.summary) for one in self._methods}
        self.stored = _tick(methods, "Stored runs", _STORED_TIP)
        stored = study.runs(Correspondence).values()
        self.stored.setChecked(any(run.method not in self.methods for run in stored))
        self.all_or_none = button("All or none", self._tick_all, role="flat")
        self.annotator = Chooser("Whose marks the method handmade follows")
        self.annotator.offer(study.annotators, none="Whoever marked most")
        self.annotator.setEnabled(self.annotator.count() > 1)

        self.sweeps = {name: QLineEdit(str(getattr(Options(), name))) for name in SWEPT}
        for (name, field), example in zip(self.sweeps.items(), ("64, 128", "3, 7"), strict=True):
            field.setToolTip(tooltip(OPTION_TIPS[name] + _SWEEP_TIP.format(example)))
            field.setAccessibleName(name.capitalize())
        self.iterations = option_box("iterations")
        self._lay_out(samples, methods)

    def _lay_out(self, samples: QVBoxLayout, methods: QVBoxLayout) -> None:
        lists = QScrollArea(widgetResizable=True)
        lists.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sets_title = row(label("Data sets", "heading"), None, self.add)
        methods_title = row(label("Methods", "heading"), None, self.all_or_none)
        parts = (sets_title, self._projects, samples, methods_title, methods, None)
        lists.setWidget(frame(column(*parts, spacing=5, margin=6), "panel"))
        fields: dict[str, QWidget] = {**self.sweeps, "iterations": self.iterations}
        numbers = row(spacing=6)
        for name, field in fields.items():
            field.setFixedHeight(self.iterations.sizeHint().height())
            numbers.addLayout(column(label(name.capitalize(), "muted"), field, spacing=2), 1)
        handmade = row(label("handmade by", "muted"))
        handmade.addWidget(self.annotator, 1)
        hint = label("To sweep, type several: 64, 128", "muted")
        self.setLayout(column(frame(column(lists, margin=5), "card"), numbers, hint, handmade))

    def plan(self) -> Plan:
        """Raises StudioError for numbers that cannot be used."""
        return Plan(
            methods=tuple(one for one in self._methods if self.methods[one.name].isChecked()),
            runs=None if self.stored.isChecked() else (),
            points=read_numbers(self.sweeps["points"].text(), "points"),
            nodes=read_numbers(self.sweeps["nodes"].text(), "nodes"),
            iterations=self.iterations.value(),
            annotator=self.annotator.choice or None,
        )

    def readers(self) -> list[Reader]:
        """Projects before samples, as they are listed."""
        boxes = dict.fromkeys([*self._folders.values(), *self.sources])
        return [self.sources[box] for box in boxes if box.isChecked()]

    def _add_folder(self, folder: Path, read: Reader) -> None:
        if folder not in self._folders:
            self._folders[folder] = _tick(self._projects, project_name(folder), str(folder))
            self.sources[self._folders[folder]] = read
        self._folders[folder].setChecked(True)

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add project", str(projects_folder())):
            look = partial(wait_for_drive, self, "Looking at the folder")
            folder = look(Path(name).resolve)
            if look(partial(is_project, folder)):
                self._add_folder(folder, partial(read_project, folder))
            else:
                self._refuse(f"{folder} is not a project.")

    def _tick_all(self) -> None:
        wanted = not all(box.isChecked() for box in self.methods.values())
        for box in self.methods.values():
            box.setChecked(wanted)


def _tick(layout: QVBoxLayout, text: str, tip: str) -> QCheckBox:
    box = QCheckBox(menu_text(text))
    box.setChecked(True)
    box.setToolTip(tooltip(tip))
    box.setMinimumWidth(60)
    layout.addWidget(box)
    return box
