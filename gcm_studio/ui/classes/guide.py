"""A class's instruction and example crops: shown while marking, and edited in a dialog."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QIcon,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from gcm_studio.model.records import ClassExample
from gcm_studio.model.study import Study
from gcm_studio.project.classes.guide import (
    edit_guide,
    examples_of,
    has_guides,
    instruction_of,
    jpeg_of,
)
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    boxed,
    button,
    column,
    label,
    row,
    set_role,
    tooltip,
)
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_SMALL, _LARGE, _GAP = 68, 144, 4  # pixels
_LINES, _MOST_SHOWN = 3, 4  # of the instruction and the examples, in the strip


def example_picture(example: ClassExample, side: int) -> QPixmap:
    """The crop with its box, in a square."""
    picture = QPixmap(2 * side, 2 * side)
    picture.setDevicePixelRatio(2)
    picture.fill(Qt.GlobalColor.transparent)
    image = QImage.fromData(jpeg_of(example))
    if image.isNull():
        return picture
    zoom = side / max(image.width(), image.height())
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate((side - zoom * image.width()) / 2, (side - zoom * image.height()) / 2)
        painter.scale(zoom, zoom)
        painter.drawImage(0, 0, image)
        if len(example.corners) == 4:
            box = QRectF(QPointF(*example.corners[:2]), QPointF(*example.corners[2:]))
            for colour, width in (("#60000000", 3.0), ("white", 1.0)):
                painter.setPen(QPen(QColor(colour), width / zoom))
                painter.drawRect(box)
    return picture


class _ExampleStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QPixmap] = []

    def show_examples(self, examples: Sequence[ClassExample]) -> None:
        self.pictures = [example_picture(one, _SMALL) for one in examples[:_MOST_SHOWN]]
        self.setFixedSize(len(self.pictures) * (_SMALL + _GAP), _SMALL)
        self.setVisible(bool(examples))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place, picture in enumerate(self.pictures):
                painter.drawPixmap(place * (_SMALL + _GAP), 0, picture)


class ClassGuide(QFrame):
    """A strip under the image. It is there while any class has something to show, and of one
    height, so that choosing a class never moves the image."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[object, str] = (None, "")
        self._instruction = ""
        self.name, self.text = ElidedLabel(role="heading"), label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.examples = _ExampleStrip()
        layout = row(column(self.name, self.text, spacing=0), self.examples)
        layout.setContentsMargins(14, 6, 10, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setProperty("role", "panel")
        self.setFixedHeight(max(_SMALL, (_LINES + 1) * self.fontMetrics().lineSpacing()) + 12)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()

    def show_class(self, study: Study, class_id: str) -> None:
        if self._shown == (study.catalogue, class_id):
            return
        self._shown = (study.catalogue, class_id)
        text, examples = instruction_of(study, class_id), examples_of(study, class_id)
        self._instruction = text or ("" if examples else "No instructions or examples.")
        set_role(self.text, "" if text else "muted")
        self.name.setText(study.classes[class_id].name if class_id in study.classes else "")
        self.examples.show_examples(examples)
        self.setToolTip(tooltip(f"{text}\n\nClick to see it all, larger.".strip()))
        self.setVisible(has_guides(study))
        self._fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def _fit_text(self) -> None:
        width = self.width() - len(self.examples.pictures) * (_SMALL + _GAP) - 32
        room = int(_LINES * 0.88 * width)  # wrapping leaves ragged ends
        flowing = " ".join(self._instruction.split())
        self.text.setText(self.fontMetrics().elidedText(flowing, Qt.TextElideMode.ElideRight, room))


class ClassGuideDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, class_id: str) -> None:
        study = workspace.study
        super().__init__(parent, "Instructions and examples")
        self._workspace, self._class_id = workspace, class_id
        self._examples = examples_of(study, class_id)
        self._removed: list[ClassExample] = []
        hint = "What counts as this class, what does not, and where its box ends"
        self.text = QPlainTextEdit(instruction_of(study, class_id))
        self.text.setTabChangesFocus(True)
        self.text.setReadOnly(workspace.in_pack)
        self.text.setPlaceholderText("" if workspace.in_pack else hint)
        self.text.setFixedHeight(120)
        self.setMinimumWidth(4 * (_LARGE + 16) + 80)
        self.examples = _example_list(self._examples)
        self.body.addWidget(label(study.classes[class_id].name, "prompt", wrap=True))
        self.body.addWidget(self.text)
        if self._examples:
            self.body.addWidget(boxed(self.examples), 1)
        if workspace.in_pack:
            self.body.addLayout(row(None, button("Close", self.reject, role="primary")))
            return
        how = "To add an example, select a good box, and press the star above the list of classes."
        self.body.addWidget(label(how, "muted", wrap=True))
        self.remove_button = button("Remove this example", self._remove)
        self.remove_button.setEnabled(False)
        self.examples.itemSelectionChanged.connect(self._enable)
        self.save_button = button("Save", self._save, role="primary")
        cancel = button("Cancel", self.reject)
        self.body.addLayout(row(self.remove_button, None, cancel, self.save_button))
        self.remove_button.setVisible(bool(self._examples))

    def _enable(self) -> None:
        self.remove_button.setEnabled(bool(self.examples.selectedItems()))

    def _remove(self) -> None:
        place = self.examples.currentRow()
        self._removed.append(self._examples.pop(place))
        self.examples.takeItem(place)

    def _save(self) -> None:
        study, text = self._workspace.study, self.text.toPlainText()
        class_id = study.catalogue.class_merges.get(self._class_id, self._class_id)
        edit = partial(edit_guide, label=class_id, instruction=text, removed=self._removed)
        if self._workspace.try_apply(edit):
            self.accept()


def _example_list(examples: Sequence[ClassExample]) -> QListWidget:
    shown = QListWidget()
    shown.setViewMode(QListWidget.ViewMode.IconMode)
    shown.setMovement(QListWidget.Movement.Static)
    shown.setResizeMode(QListWidget.ResizeMode.Adjust)
    shown.setIconSize(QSize(_LARGE, _LARGE))
    shown.setFixedHeight((_LARGE + 14) * (1 if len(examples) <= 4 else 2) + 4)
    for example in examples:
        picture = example_picture(example, _LARGE)
        crop = QIcon(picture)
        crop.addPixmap(picture, QIcon.Mode.Selected)
        entry = QListWidgetItem(crop, "")
        entry.setSizeHint(QSize(_LARGE + 14, _LARGE + 14))
        shown.addItem(entry)
    return shown
