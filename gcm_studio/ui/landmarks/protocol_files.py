"""Saving the protocol to a file, and reusing a saved one."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import SUFFIX, SavedProtocol, read_protocol
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive

_KIND = f"GCM Studio protocols (*{SUFFIX})"


def save_protocol(workspace: Workspace, parent: QWidget) -> None:
    from gcm_studio.project.landmarks.protocol_reuse import write_protocol

    parent.setFocus()  # ends the typing of a name, which is an edit
    folder = workspace.project.folder
    offered = str(folder.with_suffix(SUFFIX))
    if name := QFileDialog.getSaveFileName(parent, "Save protocol", offered, _KIND)[0]:
        out = Path(name if name.endswith(SUFFIX) else name + SUFFIX)
        try:
            write = partial(write_protocol, workspace.study, folder, out)
            wait_for_drive(parent, "Saving the protocol", write)
        except StudioError as error:
            show_message(parent, "The protocol was not saved", str(error))
        else:
            workspace.confirmed.emit(f"Saved {out.name}.")


def reuse_protocol(workspace: Workspace, parent: QWidget) -> None:
    near = str(workspace.project.folder.parent)
    if name := QFileDialog.getOpenFileName(parent, "Reuse a protocol", near, _KIND)[0]:
        try:
            saved = wait_for_drive(
                parent, "Reading the protocol", partial(read_protocol, Path(name))
            )
            ReuseDialog(workspace, parent, saved).open()
        except StudioError as error:
            show_message(parent, "The protocol cannot be used", str(error))


class ProtocolFileButtons(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        save, reuse = (partial(act, workspace, self) for act in (save_protocol, reuse_protocol))
        self.save = button("Save…", save, symbol="floppy-disk", tip="For use in another project")
        tip = "Take in a protocol that was saved from another project"
        self.reuse = button("Reuse…", reuse, symbol="file-arrow-down", tip=tip)
        self.setLayout(row(self.save, self.reuse, None))


class ReuseDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, saved: SavedProtocol) -> None:
        super().__init__(parent, "Reuse a protocol")
        self._workspace, self._saved = workspace, saved
        self.setMinimumWidth(480)
        counts = {"landmark": len(saved.landmarks), "class": len(saved.classes)}
        holds = " and ".join(counted(count, word) for word, count in counts.items() if count)
        text = (
            f"It holds {holds or 'nothing'}. Those that this project has under the same name "
            "keep their marks, and nothing is removed."
        )
        self.with_guide = QCheckBox("Bring its guide image")
        self.with_guide.setChecked(True)
        note = "It only shows where landmarks go, and does not join this project's specimens."
        self.body.addWidget(label(text, wrap=True))
        if saved.guide is not None:
            self.body.addWidget(self.with_guide)
            self.body.addWidget(label(note, "muted", wrap=True))
        self.problem = label(role="error", wrap=True)
        self.go = button("Use it", self._adopt, role="primary")
        self.body.addWidget(self.problem)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))
        self.go.setDefault(True)

    def _adopt(self) -> None:
        from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol

        workspace, with_guide = self._workspace, self.with_guide.isChecked()
        folder = workspace.project.folder
        try:
            workspace.apply(
                adopt_protocol(workspace.study, folder, self._saved, with_guide=with_guide)
            )
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            self.accept()
