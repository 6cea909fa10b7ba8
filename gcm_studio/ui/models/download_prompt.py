"""Asks before a pretrained model is downloaded, and shows the download's progress."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from gcm_studio.project.models.availability import ModelState, fetch, ready, state
from gcm_studio.project.models.catalogue import Model
from gcm_studio.project.models.files import hub_cache, own_folder
from gcm_studio.ui.models.models_dialog import PRIVACY, ModelsDialog, described
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.job_bar import JobBar

_DECLINED = "declined_models"  # a property of the main window


class DownloadPrompt(Dialog):
    """It is accepted once the models are there."""

    def __init__(self, parent: QWidget, models: Sequence[Model]) -> None:
        plural = "s" if len(models) > 1 else ""
        super().__init__(parent, f"Download the pretrained model{plural}?")
        self._models = models
        self.job, self.fault = JobBar(), label(role="error", wrap=True)
        self.download_button = button("Download", self._download, role="primary")
        self.decline_button = button("Not now", self.reject)
        source = f"From huggingface.co, once, into {hub_cache()}. {PRIVACY}"
        self.body.addWidget(label("\n".join(map(described, models)), wrap=True))
        self.body.addWidget(label(source, "muted", wrap=True))
        self.body.addWidget(self.job)
        self.body.addWidget(self.fault)
        self.body.addLayout(row(None, self.decline_button, self.download_button))
        self.setMinimumWidth(520)
        self.fault.hide()
        self.job.ended.connect(lambda: self.download_button.setEnabled(True))
        self.job.done.connect(self.accept)
        self.job.failed.connect(self._fail)
        self.rejected.connect(self.job.cancel)

    def _download(self) -> None:
        self.fault.hide()
        self.download_button.setEnabled(False)
        self.job.run("Downloading…", partial(fetch, self._models))

    def _fail(self, message: str) -> None:
        self.fault.setText(message)
        self.fault.show()
        self.download_button.setText("Try again")


def ensure_models(parent: QWidget, models: Sequence[Model], ask_again: bool = False) -> bool:
    """Whether they are ready, after a download if the user agrees. Waits for the answer.

    Args:
        ask_again: The user has asked for something that needs them. So an earlier refusal does not
            count, and if more than a download is lacking, the settings are shown.
    """
    missing = [model for model in models if not ready(model)]
    if not missing:
        return True
    if any(state(model) is not ModelState.NOT_DOWNLOADED or own_folder(model) for model in missing):
        if ask_again:
            ModelsDialog(parent, needed=missing).exec()
        return ready(*models)
    window, names = parent.window(), {model.name for model in missing}
    declined = set(window.property(_DECLINED) or ())
    if (ask_again or not names <= declined) and not DownloadPrompt(parent, missing).exec():
        window.setProperty(_DECLINED, sorted(declined | names))
    return ready(*models)
