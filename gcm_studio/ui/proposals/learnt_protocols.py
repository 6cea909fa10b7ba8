"""Saving what was learnt from the seeds, and proposing from what another project saved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog

from gcm_studio.formats.protocol_file import SUFFIX
from gcm_studio.project.proposals.saved_seeds import (
    Reuse,
    reuse_protocol,
    save_protocol,
)
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button
from gcm_studio.ui.widgets.job_bar import JobBar

_KIND = f"GCM Studio protocols (*{SUFFIX})"


class LearntProtocolJob(JobBar):
    """It owns the two buttons, which the panel lays out."""

    opened = Signal(object)  # a SavedSeeds, whose landmarks are in the project by now

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._name = workspace, ""
        tip = "Save the landmarks with the seeds' images, to propose on other photographs"
        self.save = button("Save learnt…", self._save, role="flat", symbol="floppy-disk", tip=tip)
        tip = "Propose from a learnt protocol that another project saved. It needs no seeds here."
        self.open = button(
            "Reuse learnt…", self._open, role="flat", symbol="file-arrow-down", tip=tip
        )
        self.done.connect(self._report)

    def _save(self) -> None:
        study, offered = self._workspace.study, self._workspace.project.folder.with_suffix(SUFFIX)
        if name := QFileDialog.getSaveFileName(self, "Save learnt protocol", str(offered), _KIND)[
            0
        ]:
            out = Path(name if name.endswith(SUFFIX) else name + SUFFIX)
            self._name = out.name
            self.run(f"Saving {out.name}", lambda _: save_protocol(study, out))

    def _open(self) -> None:
        near = str(self._workspace.project.folder.parent)
        if name := QFileDialog.getOpenFileName(self, "Reuse a learnt protocol", near, _KIND)[0]:
            read = partial(reuse_protocol, self._workspace.study, Path(name))
            self.run(f"Reading {Path(name).name}", lambda _: read())

    def _report(self, result: Reuse | int) -> None:
        if isinstance(result, int):
            self._workspace.confirmed.emit(f"Saved {self._name}, with {counted(result, 'seed')}.")
            return
        if result.records:
            self._workspace.project.add_in_background(result.records)
        self.opened.emit(result.saved)
