"""The attributes of the selected boxes, to set, add and take away."""

from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QScrollArea

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.extras.attributes import attribute_text
from gcm_studio.model.box_attributes import OCCLUDED
from gcm_studio.project.boxes.attributes import typed_attribute, values_in_use
from gcm_studio.text import counted, quoted
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.widgets.controls import button, form, frame, label, row, set_role
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_MIXED = "(they differ)"


class AttributesDialog(Dialog):
    """Only the values that are changed here are set, so the boxes keep their other differences."""

    def __init__(self, view: BoxView) -> None:
        own = list(map(view.attributes_of, view.subjects))
        super().__init__(view.canvas, f"Attributes of {counted(len(own), 'box')}")
        self._view = view
        self.values: dict[str, QComboBox] = {}
        self._before: dict[str, str] = {}
        self._in_use = values_in_use(view.workspace.study, map(view.attributes_of, view.ids))
        self._in_use.pop(OCCLUDED, None)
        fields = form()
        for name, known in self._in_use.items():
            texts = {attribute_text(each.get(name, "")) for each in own}
            self._before[name] = texts.pop() if len(texts) == 1 else _MIXED
            choice = self.values[name] = QComboBox(editable=True)
            choice.setCompleter(None)  # type: ignore[arg-type, unused-ignore]
            choice.setAccessibleName(name)
            is_flag = all(isinstance(value, bool) for value in known)
            choice.addItems(["", *map(attribute_text, (True, False) if is_flag else known)])
            choice.setEditText(self._before[name])
            fields.addRow(label(name), choice)
        self.new_name = QLineEdit(placeholderText="New attribute")
        self.new_value = QLineEdit(placeholderText="Text, a number, true or false")
        fields.addRow(self.new_name, self.new_value)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidget(frame(fields))
        self.note = label("A blank takes the attribute off the box.", "muted", wrap=True)
        self.apply_button = button("Apply", self._apply, role="primary")
        self.apply_button.setDefault(True)
        self.body.addWidget(area, 1)
        self.body.addWidget(self.note)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.apply_button))
        self.resize(480, min(230 + 42 * len(self.values), 600))
        next(iter(self.values.values()), self.new_name).setFocus()

    def _apply(self) -> None:
        texts = {name: choice.currentText() for name, choice in self.values.items()}
        texts = {name: text for name, text in texts.items() if text != self._before[name]}
        name, text = self.new_name.text().strip(), self.new_value.text().strip()
        try:
            if bool(name) != bool(text):
                raise StudioError(f"Give {quoted(name or text)} a {'value' if name else 'name'}.")
            if name:
                texts[OCCLUDED if name.lower() == OCCLUDED else name] = text
            edits = {name: typed_attribute(name, text) for name, text in texts.items()}
        except StudioError as error:
            self.note.setText(str(error))
            set_role(self.note, "warning")
            return
        for name, text in texts.items():  # a value that a file gave as text stays text
            known = {attribute_text(value): value for value in self._in_use.get(name, ())}
            edits[name] = known.get(text, edits[name]) if text else None
        self._view.set_attributes(edits)
        self.accept()
