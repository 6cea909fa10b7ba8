"""Asks who is marking."""

import unicodedata
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from gcm_studio.ui.widgets.controls import boxed, button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog


class AnnotatorDialog(Dialog):
    named = Signal(str)

    def __init__(self, parent: QWidget, present: str, known: Sequence[str]) -> None:
        super().__init__(parent, "Who is marking?")
        self._known = known
        self.setMinimumWidth(400)
        self.name = QLineEdit(present, placeholderText="Your name or initials", maxLength=80)
        self.name.selectAll()
        why = "Your marks are kept under this name, apart from everyone else's."
        self.body.addWidget(label(why, "muted", wrap=True))
        self.body.addWidget(self.name)
        if known:
            annotators = QListWidget()
            annotators.setAccessibleName("Already in this project")
            annotators.addItems(known)
            annotators.setFixedHeight(min(len(known), 6) * annotators.sizeHintForRow(0) + 6)
            annotators.itemClicked.connect(lambda entry: self.name.setText(entry.text()))
            annotators.itemDoubleClicked.connect(self._answer)
            self.body.addWidget(label("Or choose someone who is already in this project", "muted"))
            self.body.addWidget(boxed(annotators))
        self._go = button("Continue", self._answer, role="primary")
        self.body.addLayout(row(None, button("Cancel", self.reject), self._go))
        self.name.textChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        self._go.setEnabled(bool(self.name.text().strip()))

    def _answer(self) -> None:
        """A known name typed in other letter case is the same annotator, not a second one."""
        typed = unicodedata.normalize("NFC", " ".join(self.name.text().split()))
        alike = [name for name in self._known if name.casefold() == typed.casefold()]
        is_respelt = bool(alike) and typed not in alike
        self.accept()
        self.named.emit(alike[0] if is_respelt else typed)
