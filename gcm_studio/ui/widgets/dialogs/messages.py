"""Errors and questions."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import running_job


class Message(Dialog):
    def __init__(self, parent: QWidget | None, title: str, text: str) -> None:
        super().__init__(parent, title)
        self.text = label(text, wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumWidth(420)
        self.body.addWidget(self.text)


def show_message(parent: QWidget | None, title: str, text: str) -> None:
    message = Message(parent, title, text)
    message.body.addLayout(row(None, button("Close", message.accept, role="primary")))
    message.open()


def confirm(parent: QWidget, text: str, verb: str) -> bool:
    """Waits for the answer. Enter and Esc both decline."""
    message = Message(parent, "Are you sure?", text)
    cancel = button("Cancel", message.reject, role="primary")
    message.body.addLayout(row(None, button(verb, message.accept), cancel))
    cancel.setFocus()
    return message.exec() == QDialog.DialogCode.Accepted


def may_stop_jobs(holder: QWidget) -> bool:
    """Asks the user, if closing `holder` would cancel running work."""
    job = running_job(holder)
    return job is None or confirm(holder, f"This has not finished: {job.title}", "Stop it")
