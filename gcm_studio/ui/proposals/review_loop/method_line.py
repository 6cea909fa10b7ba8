"""Says whether the built-in method or the pretrained models propose, and leads to the other."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from gcm_studio.project.models.availability import ModelState, state
from gcm_studio.project.models.catalogue import Model
from gcm_studio.ui.models.models_dialog import ModelsDialog
from gcm_studio.ui.widgets.controls import button, label, row

_WORDS = {
    ModelState.OFF: "built-in. The pretrained models do better, but are turned off.",
    ModelState.NO_EXTRA: "built-in. The pretrained models do better, but are not installed.",
    ModelState.NOT_DOWNLOADED: "built-in, until the pretrained models are downloaded.",
    ModelState.READY: "pretrained models, on this computer.",
}


class MethodLine(QWidget):
    def __init__(self, models: Sequence[Model]) -> None:
        super().__init__()
        self._models = models
        self.text = label(role="muted", wrap=True)
        tip = "Install, download or turn off the pretrained models"
        self.change = button("Models…", self._change, tip=tip)
        layout = row(self.text, self.change)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.refresh()

    def refresh(self) -> None:
        states = {state(model) for model in self._models}
        self.text.setText(f"Method: {next(_WORDS[one] for one in _WORDS if one in states)}")

    def _change(self) -> None:
        dialog = ModelsDialog(self)
        dialog.finished.connect(self.refresh)
        dialog.open()
