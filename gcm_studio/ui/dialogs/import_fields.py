"""What the user tells an import: the files, how to read them, and where a new project goes."""

import re
from collections.abc import Container, Iterable
from pathlib import Path

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QKeySequence, QRegularExpressionValidator, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from gcm_studio.formats.limits import NAME_LENGTH
from gcm_studio.formats.naming import unused
from gcm_studio.formats.registry import FORMATS, SUFFIXES
from gcm_studio.locations import projects_folder
from gcm_studio.project.importing import DEFAULT_ANNOTATOR, ImportOptions
from gcm_studio.project.importing.options import SIZE_PATTERN, size_in
from gcm_studio.ui.dialogs.typed_path import typed_path
from gcm_studio.ui.theme import colours, icon
from gcm_studio.ui.widgets.controls import button, column, frame, icon_button, label, row, tooltip

_SUFFIX = ".gcm"
# Those of Windows, on every system, because projects travel.
_FORBIDDEN = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setSpacing(8)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def _caption(text: str, tip: str = "") -> QWidget:
    caption = label(text, tip=tip)
    caption.setMinimumWidth(76)
    return caption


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
        listing = frame(column(self.list, margin=5), "card")
        self.setLayout(column(label("Files", "heading"), listing, buttons))
        self._enable()

    def add(self, paths: Iterable[Path]) -> None:
        symbols = {True: icon("folder-simple", colours().accent), False: icon("file")}
        present = set(self.paths)
        for path in dict.fromkeys(path.absolute() for path in paths):
            if path not in present:
                entry = QListWidgetItem(symbols[path.is_dir()], path.name or str(path))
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


def _choices(*entries: tuple[str, object]) -> QComboBox:
    box = QComboBox()
    box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for title, value in entries:
        box.addItem(title, value)
    return box


_TITLES_AND_TIPS = {
    "format": ("Format", "Settles files that can be read in several ways."),
    "closed": ("Curves", "A closed curve runs on from its last vertex to its first."),
    "points": ("Bare points", "For NTS, wide tables, x y files and MATLAB arrays."),
    "y_up": ("y runs", "Change it if the marks lie upside down on their image."),
    "scale_unit": ("Scale unit", "The unit in which the ruler was read, for TPS's SCALE."),
    "annotator_from": ("Annotators", "For a study with a file or folder a person."),
    "annotator": ("Annotator", "Who made the marks, where the file does not say."),
    "run": ("Run name", "For a correspondence, or a detector's boxes."),
    "size": ("Image size", "In pixels, for images that are not at hand."),
}


class OptionFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        formats = [(each.title, each.name) for each in FORMATS]
        self.format = _choices(("As the files show", None), *formats)
        self.closed = _choices(("As their ends show", None), ("Closed", True), ("Open", False))
        self.points = _choices(
            ("As their spacing shows", None), ("Landmarks", "landmarks"), ("Curves", "curves")
        )
        self.y_up = _choices(("As the format has it", None), ("Upward", True), ("Downward", False))
        self.annotator_from = _choices(
            ("One for all files", None),
            ("Each file's name", "file"),
            ("Name endings: AB in wings_AB", "ending"),
            ("Each file's folder", "folder"),
        )
        self.scale_unit = _choices(
            ("Not known: taken as mm", None),
            *(("Millimetres", "mm"), ("Centimetres", "cm"), ("Metres", "m")),
            *(("Micrometres", "um"), ("Nanometres", "nm"), ("Inches", "in")),
        )
        self.annotator = QLineEdit(maxLength=NAME_LENGTH.most)
        self.run = QLineEdit(placeholderText="Named after its file", maxLength=NAME_LENGTH.most)
        self.pixels = QLineEdit(placeholderText="From the images, or 640x480")
        self.pixels.setValidator(
            QRegularExpressionValidator(QRegularExpression(SIZE_PATTERN), self)
        )
        self._form = form = _form()
        form.setVerticalSpacing(5)
        self._by_option: dict[str, QComboBox | QLineEdit] = {
            "format": self.format,
            "closed": self.closed,
            "points": self.points,
            "y_up": self.y_up,
            "scale_unit": self.scale_unit,
            "annotator_from": self.annotator_from,
            "annotator": self.annotator,
            "run": self.run,
            "size": self.pixels,
        }
        for option, field in self._by_option.items():
            title, tip = _TITLES_AND_TIPS[option]
            field.setToolTip(tooltip(tip))
            field.setAccessibleName(title)
            form.addRow(_caption(title, tip), field)
        self.annotator_from.currentIndexChanged.connect(self._show_who_names)
        self._show_who_names(0)
        self.setLayout(column(label("How to read them", "heading"), form))
        for box in self.findChildren(QComboBox):  # which the layout has made its children
            box.currentIndexChanged.connect(self.changed)
        for line in (self.annotator, self.run, self.pixels):
            line.textChanged.connect(self.changed)
        self.show_only({"annotator"})

    def show_only(self, options: Container[str]) -> None:
        """A field that is filled in stays, so that nothing hidden steers the import."""
        for option, field in self._by_option.items():
            if isinstance(field, QComboBox):
                in_use = field.currentIndex() > 0
            else:
                in_use = bool(field.text()) or field.isModified()
            self._form.setRowVisible(field, option == "format" or option in options or in_use)

    def show_all(self) -> None:
        self.show_only(self._by_option)

    def _show_who_names(self, source: int) -> None:
        self.annotator.setEnabled(source == 0)
        usual = f"As in the file, or “{DEFAULT_ANNOTATOR}”"
        self.annotator.setPlaceholderText("Named as chosen above" if source else usual)

    @property
    def options(self) -> ImportOptions:
        return ImportOptions(
            closed=self.closed.currentData(),
            annotator=self.annotator.text().strip() or None,
            format=self.format.currentData(),
            run=self.run.text().strip() or None,
            size=size_in(self.pixels.text()),
            annotator_from=self.annotator_from.currentData(),
            points=self.points.currentData(),
            y_up=self.y_up.currentData(),
            scale_unit=self.scale_unit.currentData(),
        )

    def set_choices(self, options: ImportOptions) -> None:
        for box, value in (
            (self.format, options.format),
            (self.closed, options.closed),
            (self.annotator_from, options.annotator_from),
        ):
            box.setCurrentIndex([box.itemData(row) for row in range(box.count())].index(value))


class PlaceFields(QWidget):
    """The name and the place of a new project."""

    renamed = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = QLineEdit(maxLength=100)
        self.name.setAccessibleName("Project name")
        self.place = QLineEdit(str(projects_folder()))
        self.place.setAccessibleName("Place")
        self.name.textChanged.connect(self.renamed)
        self.place.textChanged.connect(self.moved)
        browse = icon_button("folder-open", "Choose where the project goes", self._browse)
        form = _form()
        form.addRow(_caption("Name"), self.name)
        shared = "For a team, choose a network drive or a synced folder."
        form.addRow(_caption("Place", shared), row(self.place, browse, spacing=4))
        self.setLayout(column(label("Project", "heading"), form))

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
        try:
            taken = self.folder.exists()
        except OSError as error:
            return f"That place cannot be used: {error.strerror}."
        return f"{self.folder.name} is already there. Choose another name." if taken else ""

    def suggest_name(self, paths: list[Path]) -> None:
        """After a single file or folder, or else after the folder that holds them."""
        if self.name.isModified() or not paths:
            return
        source = paths[0] if len(paths) == 1 else paths[0].parent
        name = _FORBIDDEN.sub(" ", source.name if source.is_dir() else source.stem).strip()
        taken = {path.stem for path in self.parent_folder.glob(f"*{_SUFFIX}")}
        self.name.setText(unused(name or "Study", taken))

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Place", str(self.parent_folder)):
            self.place.setText(str(Path(name)))
