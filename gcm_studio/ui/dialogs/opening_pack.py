"""Unpacks a pack, with progress."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.project.packs.working import OpenedPack, open_pack
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.dialogs.messages import show_message
from gcm_studio.ui.widgets.job_bar import JobBar


class OpeningPack(Dialog):
    opened = Signal(object)  # an OpenedPack

    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent, "Opening the pack")
        self.setMinimumWidth(440)
        job = JobBar()
        self.body.addWidget(job)
        job.done.connect(self._finish)
        job.failed.connect(self._fail)
        job.ended.connect(self.reject)
        job.run(path.name, partial(open_pack, path))

    def _finish(self, pack: OpenedPack) -> None:
        self.opened.emit(pack)

    def _fail(self, text: str) -> None:
        show_message(self.parentWidget(), "The pack cannot be opened", text)
