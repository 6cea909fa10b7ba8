"""The bar under a project that came from a pack: whose it is, and the way to send work back."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QFrame, QPushButton

from gcm_studio.locations import projects_folder
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.project.team.packs.making import file_stem
from gcm_studio.project.team.packs.working import write_return
from gcm_studio.project.team.unfinished import (
    finish_images,
    own_unaccepted,
    own_unfinished,
    unaccepted_text,
    unfinished_text,
)
from gcm_studio.storage.packs.archive import RETURN_SUFFIX, PackLabel
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import ElidedLabel, button, row
from gcm_studio.ui.widgets.dialogs.messages import Message, show_message
from gcm_studio.ui.widgets.dialogs.saved_files import SavedFiles
from gcm_studio.ui.widgets.job_bar import JobBar

_ADVICE = (
    "Send this file to whoever gave you the pack. You can go on working and send again: "
    "each file holds all of your work so far."
)


class PackBar(QFrame):
    def __init__(self, workspace: Workspace, pack: PackLabel) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._workspace, self._pack, self._path = workspace, pack, Path()
        text = f"{pack.annotator}'s pack of “{pack.study}”. "
        text += "Your work stays on this computer until you send it back."
        self.send_button = button(
            "Send my work back…", self.send, role="primary", symbol="paper-plane-tilt"
        )
        self._job = JobBar()
        self._job.done.connect(self._show_saved)
        self._job.failed.connect(self._show_problem)
        layout = row(ElidedLabel(text, "muted"), self._job, self.send_button)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 6, 12, 6)
        self.setLayout(layout)

    def send(self) -> None:
        study, name = self._workspace.study, self._pack.annotator
        drawn, unaccepted = own_unfinished(study, name), own_unaccepted(study, name)
        if drawn or unaccepted:
            self._ask_about(drawn, unaccepted)
        else:
            self._save()

    def _ask_about(self, drawn: list[WorkItem], unaccepted: list[WorkItem]) -> None:
        workspace, images, parts = self._workspace, [*drawn, *unaccepted], []
        if drawn:
            advice = "Finish them if you have drawn every box on them. That accepts no proposal."
            parts += [unfinished_text(workspace.study, drawn), advice]
        if unaccepted:
            parts.append(unaccepted_text(workspace.study, unaccepted))
        text = "\n\n".join(parts)
        message = Message(self.window(), "Some images are not finished", text)

        def answer(title: str, act: Callable[[], None], role: str = "") -> QPushButton:
            def close_and_act() -> None:
                message.accept()
                act()

            return button(title, close_and_act, role=role)

        def finish() -> None:
            workspace.apply(finish_images(drawn, self._pack.annotator))
            self._save()

        def go_there() -> None:
            workspace.go_to(view="mark_boxes")
            if workspace.work_item not in images:
                workspace.go_to_work_item(min(images, key=lambda at: at not in workspace.worklist))

        answers = [answer("Finish and send", finish)] if drawn else []
        answers.append(answer("Go there", go_there, "primary"))
        cancel = button("Cancel", message.reject)
        message.body.addLayout(row(answer("Send anyway", self._save), None, cancel, *answers))
        answers[-1].setFocus()
        message.open()

    def _save(self) -> None:
        project, preferences = self._workspace.project, self._workspace.preferences
        start = Path(preferences.text("returns") or projects_folder())
        offered = str(start / f"{file_stem(self._pack)}{RETURN_SUFFIX}")
        kinds = f"Returned work (*{RETURN_SUFFIX})"
        name, _ = QFileDialog.getSaveFileName(self, "Save the file to send", offered, kinds)
        if name:
            self._path = path = Path(name.removesuffix(RETURN_SUFFIX) + RETURN_SUFFIX)
            preferences.set("returns", str(path.parent))
            store, study = project.store, project.study
            self._job.run("Saving your work…", lambda _: write_return(store, study, path))

    def _show_saved(self, held: str) -> None:
        lines = [f"{self._path.name}: {held}"]
        SavedFiles(self.window(), "Ready to send", _ADVICE, self._path.parent, lines).open()

    def _show_problem(self, text: str) -> None:
        show_message(self.window(), "Your work was not saved for sending", text)
