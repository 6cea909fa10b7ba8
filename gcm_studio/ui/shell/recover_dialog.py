"""Offers the work that this computer kept while the project was at another folder."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage.stranded import StrandedWork
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.dialogs.messages import Message, show_message
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive

_TITLE = "Recover edits"
_ADVICE = (
    "If this is the same project, moved or renamed, add them. If it is a separate copy, leave "
    "them out. Nothing is deleted: File > Recover edits… offers them again."
)


class RecoverDialog(Message):
    def __init__(self, parent: QWidget, project: OpenProject, work: StrandedWork) -> None:
        text = f"This computer keeps work that the project lacks:\n\n{work.summary}\n\n{_ADVICE}"
        super().__init__(parent, _TITLE, text)
        self._project, self._work = project, work
        self.add = button("Add them", self._add, role="primary")
        self.leave_out = button("Leave them out", self._leave_out)
        self.later = button("Ask me later", self.reject)
        self.body.addLayout(row(self.later, None, self.leave_out, self.add))
        self.later.setFocus()  # adding cannot be undone, so a stray Enter must not do it

    def _add(self) -> None:
        self._project.add_stranded(self._work)
        self.accept()

    def _leave_out(self) -> None:
        try:
            wait_for_drive(self, "Saving", partial(self._project.store.decline, self._work))
        except StudioError as error:
            show_message(self.parentWidget(), _TITLE, str(error))
        self._project.take_in_arrivals()
        self.accept()


def offer_stranded(parent: QWidget, project: OpenProject, works: list[StrandedWork]) -> None:
    """One dialog after another."""
    if works:
        dialog = RecoverDialog(parent, project, works[0])
        dialog.finished.connect(lambda _: offer_stranded(parent, project, works[1:]))
        dialog.open()


def recover_edits(parent: QWidget, project: OpenProject) -> None:
    """Offer all that there is, even what was left out before."""
    if not project.store.stranded:
        show_message(parent, _TITLE, "This computer keeps no edits that the project lacks.")
    offer_stranded(parent, project, list(project.store.stranded))
