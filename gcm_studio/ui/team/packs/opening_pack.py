"""Takes in a file that was sent: a pack is opened, with progress, and returned work is merged."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.working import OpenedPack, open_pack
from gcm_studio.storage.packs.archive import is_pack
from gcm_studio.ui.team.packs.merge_dialog import MergeDialog
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive
from gcm_studio.ui.widgets.job_bar import JobBar


def receive_pack_files(
    parent: QWidget,
    project: OpenProject | None,
    paths: Sequence[Path],
    enter: Callable[[OpenedPack], None],
) -> None:
    all_packs = wait_for_drive(parent, "Looking at the files", lambda: all(map(is_pack, paths)))
    if len(paths) == 1 and all_packs:
        dialog = OpeningPack(parent, paths[0])
        dialog.opened.connect(enter)
        dialog.open()
    elif project is not None:
        MergeDialog(parent, project, paths).open()
    elif all_packs:
        show_message(parent, "One pack at a time", "Drop only the pack that is meant for you.")
    else:
        advice = "Open the project that the packs were made from, and drop the files on it."
        show_message(parent, "Returned work needs its project", advice)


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
