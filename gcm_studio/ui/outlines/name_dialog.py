"""Asks for the name of a curve."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog


class NameDialog(Dialog):
    """`take` gets the name and whether the box is ticked, and may raise StudioError."""

    def __init__(
        self, parent: QWidget, title: str, name: str, take: Callable[[str, bool], None]
    ) -> None:
        super().__init__(parent, title)
        self._take = take
        self.field = QLineEdit(name, maxLength=200)
        self.field.setMinimumWidth(320)
        self.field.selectAll()
        self.everywhere = QCheckBox("On every specimen")
        self.problem = label(role="error", wrap=True)
        agree = button("OK", self._agree, role="primary")
        for part in (self.field, self.everywhere, self.problem):
            self.body.addWidget(part)
        self.body.addLayout(row(None, button("Cancel", self.reject), agree))
        agree.setDefault(True)

    def _agree(self) -> None:
        try:
            if not (name := " ".join(self.field.text().split())):
                raise StudioError("A curve needs a name.")
            self._take(name, self.everywhere.isChecked())
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            self.accept()
