"""How to read the files of an import."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QRegularExpression, QSize, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from gcm_studio.formats.limits import NAME_LENGTH
from gcm_studio.formats.registry import FORMATS
from gcm_studio.project.importing import DEFAULT_ANNOTATOR, ImportOptions
from gcm_studio.project.importing.options import SIZE_PATTERN, size_in
from gcm_studio.ui.widgets.controls import column, form, label, narrow_combo, tooltip


@dataclass(frozen=True)
class _Field:
    title: str
    tip: str
    choices: Mapping[str, object] | None = None  # the value of each entry; none for typed text


_FIELDS = {
    "format": _Field(
        "Format",
        "Choose it if a file's format is ambiguous.",
        {"As the files show": None, **{each.title: each.name for each in FORMATS}},
    ),
    "closed": _Field(
        "Curves",
        "A closed curve runs on from its last vertex to its first.",
        {"As their ends show": None, "Closed": True, "Open": False},
    ),
    "points": _Field(
        "Bare points",
        "For NTS, tables and files of x and y, and MATLAB arrays.",
        {"As their spacing shows": None, "Landmarks": "landmarks", "Curves": "curves"},
    ),
    "dimensions": _Field(
        "Dimensions",
        "For coordinates that are only numbered, as MorphoJ's are. 3D points cannot be read.",
        {"As their count shows": None, "2D": 2},
    ),
    "marks_are": _Field(
        "Made by",
        "A model's predictions become a run, which Compare scores against the annotators. They "
        "never count as an annotator.",
        {"As the file shows": None, "An annotator": "truth", "A model: predictions": "predictions"},
    ),
    "run": _Field("Run name", "For predicted landmarks, a detector's boxes or a correspondence."),
    "by_order": _Field(
        "Landmarks",
        "How predicted landmarks join those of the protocol.",
        {"Join by name": None, "Join by order": True},
    ),
    "y_up": _Field(
        "y runs",
        "Change it if the marks lie upside down on their image.",
        {"As the format has it": None, "Upward": True, "Downward": False},
    ),
    "scale_unit": _Field(
        "Scale unit",
        "The unit in which the ruler was read, for TPS's SCALE.",
        {
            "Not known: taken as mm": None,
            "Millimetres": "mm",
            "Centimetres": "cm",
            "Metres": "m",
            "Micrometres": "um",
            "Nanometres": "nm",
            "Inches": "in",
        },
    ),
    "same_specimens": _Field(
        "Numbered",
        "For specimens that are only numbered 0, 1, 2…, where those numbers are in use.",
        {"Ask if they differ": None, "New specimens": False, "The same specimens": True},
    ),
    "annotator_from": _Field(
        "Annotators",
        "For a study with one file or folder for each annotator.",
        {
            "One for all files": None,
            "Each file's name": "file",
            "Name endings: AB in wings_AB": "ending",
            "Each file's folder": "folder",
        },
    ),
    "annotator": _Field("Annotator", "Who made the marks, where the file does not say."),
    "size": _Field("Image size", "In pixels, for images that are not at hand."),
    "where": _Field(
        "Run covers",
        "What the run may join, and is scored on: FIELD=VALUE, with ; between several.",
    ),
    "name_fields": _Field(
        "In names",
        "Reads fields from each name. {species}_{site}_* takes perch and north from "
        "perch_north_07.jpg; a star skips a part.",
    ),
    "folder_fields": _Field(
        "In folders",
        "Reads fields from each file's folders, its own last. species/site takes perch and north "
        "from perch/north/07.jpg; a star skips a folder.",
    ),
}
"""By the field of `ImportOptions` that each one sets."""

_ASKED = {"dimensions", "by_order"}  # the import asks for these where they matter


def caption(text: str, tip: str = "") -> QWidget:
    """All of one width, so that the dialog's forms line up."""
    result = label(text, tip=tip)
    result.setMinimumWidth(76)
    return result


def _combo(choices: Mapping[str, object]) -> QComboBox:
    box = narrow_combo()
    for title, value in choices.items():
        box.addItem(title, value)
    return box


class ScrolledFields(QScrollArea):
    """As tall as its fields where there is room, so that they never push the buttons away."""

    def __init__(self, fields: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._fields = fields
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(fields)
        for box in fields.findChildren(QComboBox):
            box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QComboBox) and event.type() == QEvent.Type.Wheel:
            event.ignore()  # it scrolls the fields, and changes none
            return True
        return super().eventFilter(watched, event)

    def sizeHint(self) -> QSize:
        return self._fields.sizeHint()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


class OptionFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {name: _combo(one.choices) for name, one in _FIELDS.items() if one.choices}
        self.annotator = QLineEdit(maxLength=NAME_LENGTH.most)
        self.run = QLineEdit(placeholderText="Named after its file", maxLength=NAME_LENGTH.most)
        self.pixels = QLineEdit(placeholderText="From the images, or 640x480")
        self.pixels.setValidator(
            QRegularExpressionValidator(QRegularExpression(SIZE_PATTERN), self)
        )
        self._lines = {"annotator": self.annotator, "run": self.run, "size": self.pixels}
        self.where = QLineEdit(placeholderText="Its own split, or split=val")
        self.name_fields = QLineEdit(placeholderText="Fields, as {species}_{site}_{n}")
        self.folder_fields = QLineEdit(placeholderText="Fields, as species/site")
        self._lines |= {
            "where": self.where,
            "name_fields": self.name_fields,
            "folder_fields": self.folder_fields,
        }
        self._form = form()
        self._form.setVerticalSpacing(5)
        for option, field in _FIELDS.items():
            control = self.boxes.get(option) or self._lines[option]
            control.setToolTip(tooltip(field.tip))
            control.setAccessibleName(field.title)
            self._form.addRow(caption(field.title, field.tip), control)
        self.setLayout(column(label("How to read them", "heading"), self._form))
        self.boxes["annotator_from"].currentIndexChanged.connect(self._show_who_names)
        self._show_who_names(0)
        for box in self.boxes.values():
            box.currentIndexChanged.connect(self.changed)
        for line in self._lines.values():
            line.textChanged.connect(self.changed)
        self.show_only({"annotator"})

    def show_only(self, options: Container[str]) -> None:
        """A field that is filled in stays, so that nothing hidden steers the import."""
        for option, box in self.boxes.items():
            in_use = option == "format" or box.currentIndex() > 0
            self._form.setRowVisible(box, option in options or in_use)
        for option, line in self._lines.items():
            in_use = bool(line.text()) or line.isModified()
            self._form.setRowVisible(line, option in options or in_use)

    def show_all(self) -> None:
        self.show_only(_FIELDS.keys() - _ASKED)

    def _show_who_names(self, source: int) -> None:
        self.annotator.setEnabled(source == 0)
        default = f"As in the file, or “{DEFAULT_ANNOTATOR}”"
        self.annotator.setPlaceholderText("Named as chosen above" if source else default)

    @property
    def options(self) -> ImportOptions:
        return ImportOptions(
            annotator=self.annotator.text().strip() or None,
            run=self.run.text().strip() or None,
            size=size_in(self.pixels.text()),
            where=tuple(filter(None, map(str.strip, self.where.text().split(";")))),
            name_fields=self.name_fields.text().strip() or None,
            folder_fields=self.folder_fields.text().strip() or None,
            **{option: box.currentData() for option, box in self.boxes.items()},
        )

    def set_choices(self, options: ImportOptions) -> None:
        self.where.setText("; ".join(options.where))
        for option, box in self.boxes.items():
            values = [box.itemData(index) for index in range(box.count())]
            box.setCurrentIndex(values.index(getattr(options, option)))
