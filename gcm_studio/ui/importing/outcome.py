"""What came of reading the files: a preview with its summary, a question, or an error."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QTextCharFormat
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTextEdit, QWidget

from gcm_studio.errors import InputError
from gcm_studio.formats.source import Source
from gcm_studio.model.study import Study
from gcm_studio.project.importing import ChoiceNeeded, ImportOptions, ImportPlan, plan_import
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.importing.preview import ImportPreview
from gcm_studio.ui.widgets.controls import button, column, frame, label, row
from gcm_studio.ui.widgets.drop_hint import DropHint
from gcm_studio.ui.widgets.panel import EmptyState

_WHAT_CAN_BE_READ = (
    "Outlines and landmarks as CSV, TPS, NTS, StereoMorph, ImageJ, labelme or MATLAB.\n"
    "Landmarks and their predictions from DeepLabCut, SLEAP, ML-morph, COCO or YOLO pose.\n"
    "Boxes and detections as CSV, COCO, VOC, YOLO, CVAT or Label Studio files.\n"
    "Images, tables of fields such as species or site, or a folder with any of these."
)

_FIELD_OF_FLAG = {
    "(--points-are curves)": "under “Bare points”",
    "(--points-are landmarks)": "under “Bare points”",
    "(--annotator-from ending)": "under “Annotators”",
    "(--column ROLE=HEADER)": "under “Columns”",
    "(--by-order)": "under “Landmarks”",
    "(--y-up or --y-down)": "under “y runs”",
    "(--y-up)": "under “y runs”",
    "(--y-down)": "under “y runs”",
    "(--scale-unit)": "under “Scale unit”",
    "(--size WxH)": "under “Image size”",
    "by --format wide": "as a wide table, chosen under “Format”",
    "add --size WxH": "fill in “Image size”",
}


def _with_fields(message: str) -> str:
    """An import's messages name the command line's flags. Here, those are fields."""
    for flag, field in _FIELD_OF_FLAG.items():
        message = message.replace(flag, field)
    return message


@dataclass(frozen=True)
class Reading:
    before: Study
    folder: Path
    plan: ImportPlan | None  # beside a question, it is only something to look at
    question: ChoiceNeeded | None = None
    excerpt: str = ""  # the first lines of the file in question, where there is no plan

    @property
    def relevant(self) -> set[str]:
        """The options that bear on the files."""
        asked = {self.question.option} if self.question else set()
        return asked | set(self.plan.relevant if self.plan else ())


def read(study: Study, folder: Path, paths: list[Path], options: ImportOptions) -> Reading:
    """For a worker. Raises StudioError for bad input."""
    try:
        return Reading(study, folder, plan_import(study, folder, paths, options))
    except ChoiceNeeded as question:
        if question.option == "closed":  # seeing the curves as they were traced helps to answer
            as_traced = next(choice for choice in question.choices if choice.value is False)
            plan = read(study, folder, paths, options.answered(question, as_traced)).plan
            return Reading(study, folder, plan, question)
        if question.option == "annotator_from":
            plan = read(study, folder, paths, options.answered(question, question.choices[0])).plan
            return Reading(study, folder, plan, question)
        if question.option in ("where", "by_order"):
            return Reading(study, folder, None, question)
        return Reading(study, folder, None, question, _excerpt(Path(question.file)))


def _excerpt(path: Path) -> str:
    try:
        lines = Source(path).text.strip().splitlines()[:6]
    except InputError:  # it is a folder, or HDF5
        return ""
    return "\n".join(line.expandtabs(4)[:64] for line in lines)


class ImportOutcome(QStackedWidget):
    answered = Signal(object, object)  # a ChoiceNeeded, and the Choice
    retried = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._invitation = DropHint("Drop files or folders here", _WHAT_CAN_BE_READ)
        self._waiting = frame(column(EmptyState("hourglass", "Reading…")), "card")

        self.preview = ImportPreview()
        self.summary = QTextEdit(readOnly=True)
        self.summary.setFrameShape(QTextEdit.Shape.NoFrame)
        self.summary.document().setDocumentMargin(0)
        self.summary.setTabChangesFocus(True)
        self._report = frame(column(label("What was read", "heading"), self.summary, spacing=6))
        self.question = label("", "heading", wrap=True)
        self._asked_of = label("", "muted", wrap=True)
        self.answers: list[QPushButton] = []
        self._answer_row = row(None)
        self.excerpt = label()
        self.excerpt.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.excerpt.setMargin(6)
        asking = column(self.question, self._asked_of, self.excerpt, self._answer_row, margin=14)
        self._asking = frame(asking, "question")
        self._asking.hide()  # or the page would need room for a report and a question at once
        layout = column(None, self.preview, self._report, self._asking, None, margin=14)
        layout.setSpacing(14)
        layout.setContentsMargins(14, 10, 14, 14)
        layout.setStretch(1, 300)
        layout.setStretch(2, 170)
        self._result = frame(layout, "card")

        symbol = label()
        symbol.setPixmap(icon("warning-circle", colours().bad).pixmap(36, 36))
        self.error = label("", wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.error.setMinimumWidth(200)  # so that a long path does not widen the dialog
        advice = label("Nothing was changed. Correct the file or take it off the list.", "muted")
        parts = (symbol, label("This cannot be imported", "prompt"), self.error, advice)
        for part in parts:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.again = button("Read again", self.retried.emit)
        failure = column(None, *parts, row(None, self.again, None), None, spacing=10, margin=30)
        self._failure = frame(failure, "card")

        pages: tuple[QWidget, ...] = (self._invitation, self._waiting, self._result, self._failure)
        for page in pages:
            self.addWidget(page)

    def invite(self) -> None:
        self.setCurrentWidget(self._invitation)

    def wait(self) -> None:
        """A preview stays up until the next one is ready, so that typing does not flicker."""
        if self.currentWidget() is not self._result or self._report.isHidden():
            self.setCurrentWidget(self._waiting)

    def show_error(self, message: str) -> None:
        self.error.setText(_with_fields(message))
        self.setCurrentWidget(self._failure)

    def show_reading(self, reading: Reading) -> None:
        self.preview.setVisible(reading.plan is not None)
        self._report.setVisible(reading.question is None)
        self._asking.setVisible(reading.question is not None)
        if reading.plan is not None:
            self.preview.show_plan(reading.plan, reading.folder)
            self._summarise(reading.plan)
        if reading.question is not None:
            self._ask(reading.question)
            self.excerpt.setText(reading.excerpt)
            self.excerpt.setVisible(bool(reading.excerpt))
        self.setCurrentWidget(self._result)

    def _summarise(self, plan: ImportPlan) -> None:
        self.summary.clear()
        cursor = self.summary.textCursor()
        block = cursor.blockFormat()
        block.setBottomMargin(3)
        cursor.setBlockFormat(block)
        lines = [(f"Warning: {_with_fields(line)}", colours().warning) for line in plan.warnings]
        lines += [(_with_fields(line), colours().text) for line in plan.summary]
        for number, (line, colour) in enumerate(lines):
            style = QTextCharFormat()
            style.setForeground(QColor(colour))
            cursor.insertText(f"\n{line}" if number else line, style)
        self.summary.moveCursor(cursor.MoveOperation.Start)

    def _ask(self, question: ChoiceNeeded) -> None:
        self.question.setText(question.question)
        silent = f"{Path(question.file).name} does not say. "
        lead = "" if question.option == "annotator_from" else silent
        if question.option in ("marks_are", "by_order"):
            lead = f"This is about {Path(question.file).name}. "
        self._asked_of.setText(f"{lead}You can change your answer on the left.")
        for old in self.answers:
            old.hide()
            old.deleteLater()
        self.answers = [
            button(choice.label, partial(self.answered.emit, question, choice))
            for choice in question.choices
        ]
        for place, answer in enumerate(self.answers):
            self._answer_row.insertWidget(place, answer)
