"""Defines one measurement: its name, its type, and its parts in the order of their clicks."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Measurement
from gcm_studio.project.measurements.definitions import (
    TYPES,
    curve_choices,
    define,
    part_choices,
    part_names,
)
from gcm_studio.ui.canvas.drawing import draw_ring
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.guide_image import GuideImage
from gcm_studio.ui.measurements.measurement_layer import paint_measurement
from gcm_studio.ui.widgets.controls import boxed, button, form, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.segments import Segments

_REFERENCE = Qt.ItemDataRole.UserRole


class _PickingGuide(GuideImage):
    def __init__(self, workspace: Workspace, pick: Callable[[str], None]) -> None:
        super().__init__(workspace)
        self._pick, self.draft = pick, Measurement("", "", "")
        self.setMinimumSize(420, 300)
        self.setToolTip(tooltip("Click the landmarks in order."))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        guide, parts = self.guide, self.draft.parts
        if guide and parts and not self.covered and guide.points.keys() >= set(parts):
            pixels = self._viewport(guide).to_screen([guide.points[part] for part in parts])
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for pixel in pixels:
                    draw_ring(painter, pixel, 7, series_colour(1), 2)
                if len(pixels) > 1:
                    paint_measurement(painter, self.draft, pixels, series_colour(1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.guide is not None and self.guide.points and not self.covered:
            pixels = self._viewport(self.guide).to_screen(list(self.guide.points.values()))
            distances = np.hypot(*(pixels - (event.position().x(), event.position().y())).T)
            self._pick(list(self.guide.points)[distances.argmin()])


class MeasurementDialog(Dialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, edited: Measurement | None = None
    ) -> None:
        super().__init__(parent, "Edit the measurement" if edited else "Add a measurement")
        self._workspace, self._id = workspace, edited.id if edited else ""
        self._parts = list(edited.parts) if edited else []
        self.name = QLineEdit(edited.name if edited else "", maxLength=200)
        titles = {type_: type_.capitalize() for type_ in TYPES} | {"length": "Curve length"}
        self.type = Segments(titles)
        self.type.buttons["length"].setEnabled(bool(curve_choices(workspace.study)))
        if edited and edited.type in TYPES:
            self.type.choose(edited.type)
        fields = form()
        fields.addRow("Type", row(self.type, None))
        fields.addRow("Name", self.name)
        self.guide, self.choices = _PickingGuide(workspace, self._pick), QListWidget()
        self.choices.setAccessibleName("What to measure")
        self.choices.setFixedWidth(220)
        self._hint, self._chosen = label(role="muted", wrap=True), label(wrap=True)
        self.problem = label(role="error", wrap=True)
        self.go = button("Save" if edited else "Add", self._save, role="primary")
        clear = button("Start again", self._start_again)
        self.body.addLayout(fields)
        self.body.addWidget(self._hint)
        self.body.addLayout(row(self.guide, boxed(self.choices)), 1)
        self.body.addWidget(self._chosen)
        self.body.addWidget(self.problem)
        self.body.addLayout(row(clear, None, button("Cancel", self.reject), self.go))
        self.type.chosen.connect(self._start_again)
        self.choices.itemClicked.connect(self._pick_entry)
        self.choices.itemActivated.connect(self._pick_entry)
        self._offer()

    @property
    def _draft(self) -> Measurement:
        return Measurement(self._id, "", self.type.choice, tuple(self._parts))

    def _offer(self) -> None:
        study, type_ = self._workspace.study, self.type.choice
        self._offered = part_choices(study, Measurement("", "", type_))
        self._curves = curve_choices(study) if type_ in ("length", "area") else {}
        self._offered = self._curves | ({} if type_ == "length" else self._offered)
        self._offered.pop(self._id, None)
        self.choices.clear()
        for reference, name in self._offered.items():
            QListWidgetItem(name, self.choices).setData(_REFERENCE, reference)
        self._hint.setText(f"Click {TYPES[type_]}.")
        self._show_draft()

    def _start_again(self) -> None:
        self._parts = []
        self._offer()

    def _pick_entry(self, entry: QListWidgetItem) -> None:
        self._pick(str(entry.data(_REFERENCE)))

    def _pick(self, part: str) -> None:
        if part in self._offered and self._parts[-1:] != [part]:
            stands_alone = bool(self._curves.keys() & {part, *self._parts})
            self._parts = [part] if stands_alone else [*self._parts, part]
            self._show_draft()

    def _show_draft(self) -> None:
        known = part_names(self._workspace.study, self._draft)
        names = [self._offered.get(*pair) for pair in zip(self._parts, known, strict=True)]
        joined = (" / " if self.type.choice == "ratio" else "-").join(names)
        self._chosen.setText(joined or "Nothing is chosen yet.")
        self.name.setPlaceholderText(f"{self.type.choice} {joined}" if joined else "")
        self.problem.clear()
        self.guide.draft = self._draft
        self.guide.update()

    def _save(self) -> None:
        name = self.name.text().strip() or self.name.placeholderText() or self.type.choice
        try:
            change = define(self._workspace.study, name, self.type.choice, self._parts, self._id)
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            self._workspace.apply(change)
            self.accept()
