"""The dialog that shows the state of the pretrained models, and where they come from."""

import os
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.models import availability
from gcm_studio.project.models.availability import ModelState
from gcm_studio.project.models.catalogue import FEATURES, MASKS, Model
from gcm_studio.project.models.files import hub_cache, own_folder
from gcm_studio.project.models.settings import MODELS_VARIABLE, model_settings, save_model_settings
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, set_role
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import JobBar

PRIVACY = "Only the download request leaves this computer. Your images and marks never do."

_PURPOSES = {FEATURES: "Learns outlines and boxes from examples", MASKS: "Finds an object's edge"}


def described(model: Model) -> str:
    size = f", {model.megabytes} MB" if model.megabytes else ""
    return f"{model.title} ({model.name}{size})"


class ModelsDialog(Dialog):
    """Lists the models that are `needed`, or else the two that the program itself uses."""

    def __init__(self, parent: QWidget, needed: Sequence[Model] = ()) -> None:
        super().__init__(parent, "Pretrained models")
        self._models = list(needed) or [FEATURES, MASKS]
        self.states = {model: label() for model in self._models}
        self.enabled = QCheckBox("Use pretrained models")
        self.place, self.note = label(role="muted", wrap=True), label(wrap=True)
        self.job = JobBar()
        self.folder_button = button("Use a folder…", self._choose_folder, symbol="folder-open")
        self.hub_button = button("Use Hugging Face", partial(self.change, folder=""))
        self.download_button = button("Download", self._download, symbol="download-simple")
        self.install = self._install_card()
        about = (
            "They are optional. Without them, outlines and boxes are learnt by built-in methods."
        )
        table = frame(self._table(), "card")
        parts = (self.install, self.enabled, table, self.place, self.job, self.note)
        for part in (label(about, wrap=True), *parts):
            self.body.addWidget(part)
        close = button("Close", self.accept, role="primary")
        buttons = (self.download_button, self.folder_button, self.hub_button)
        self.body.addLayout(row(*buttons, None, close))
        self.setMinimumWidth(620)
        self.enabled.clicked.connect(lambda on: self.change(enabled=on))
        self.job.ended.connect(self._show_state)
        self.job.done.connect(self._show_check)
        self.job.failed.connect(partial(self._say, role="error"))
        self.finished.connect(self.job.cancel)
        self._show_state()

    def change(self, **settings: bool | str) -> None:
        self.job.cancel()
        try:
            save_model_settings(replace(model_settings(), **settings))
        except StudioError as error:
            self._show_state()
            self._say(str(error), "error")
        else:
            self._show_state()

    def _table(self) -> QGridLayout:
        table = QGridLayout()
        table.setContentsMargins(14, 12, 14, 12)
        table.setVerticalSpacing(10)
        table.setColumnStretch(0, 1)
        for number, (model, state) in enumerate(self.states.items()):
            purpose = label(_PURPOSES.get(model, "Detects objects"), "muted")
            table.addLayout(column(label(described(model)), purpose, spacing=2), number, 0)
            table.addWidget(state, number, 1)
        return table

    def _install_card(self) -> QWidget:
        self.command = QLineEdit(availability.install_command(), readOnly=True)
        self.command.setAccessibleName("The command that installs the models' libraries")
        self.command.setCursorPosition(0)
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.command.text()))
        how = (
            "They need PyTorch and transformers, which take 1 GB or more. To install those, close "
            "GCM Studio and run this in a terminal:"
        )
        return frame(column(label(how, wrap=True), row(self.command, copy), margin=14), "card")

    def _show_state(self) -> None:
        settings, installed = model_settings(), availability.has_extra()
        fixed = bool(os.environ.get(MODELS_VARIABLE, "").strip())
        usable, reasons = installed and settings.enabled, []
        for model, text in self.states.items():
            state = availability.state(model)
            elsewhere = state is ModelState.NOT_DOWNLOADED and own_folder(model)
            reasons += [availability.why_not_ready(model)] if elsewhere else []
            text.setText("Not in the folder" if elsewhere else state.value)
            set_role(text, "good" if state is ModelState.READY else "muted")
        self.install.setVisible(not installed)
        self.enabled.setChecked(settings.enabled)
        self.enabled.setEnabled(not fixed)
        self.folder_button.setEnabled(usable and not fixed)
        self.hub_button.setVisible(bool(settings.folder))
        self.hub_button.setEnabled(usable and not fixed)
        only_check = settings.folder or availability.ready(*self._models)
        self.download_button.setText("Check" if only_check else "Download")
        self.download_button.setEnabled(usable and not self.job.running)
        if settings.folder:
            place = f"They are read from {settings.folder}. Nothing leaves this computer."
        else:
            into = f" into {hub_cache()}" if installed else ""
            place = f"They are downloaded from huggingface.co{into}. {PRIVACY}"
        self.place.setText(place + (f" {MODELS_VARIABLE} fixes these settings." if fixed else ""))
        self._say("\n".join(reasons), "warning")

    def _say(self, text: str, role: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))
        set_role(self.note, role)

    def _choose_folder(self) -> None:
        title = "The folder that holds a folder for each model"
        if folder := QFileDialog.getExistingDirectory(self, title, model_settings().folder):
            self.change(folder=folder)

    def _download(self) -> None:
        title = "Checking…" if availability.ready(*self._models) else "Downloading…"
        self.job.run(title, partial(availability.load, self._models))
        self._show_state()

    def _show_check(self, device: str) -> None:
        self._say(f"The files are whole, and run on the {device}.", "good")
