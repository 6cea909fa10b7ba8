"""The σ that Mahalanobis gcm divides by."""

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from gcm_studio.model.change import Change
from gcm_studio.model.settings import setting
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog


class SigmaSettings(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Mahalanobis σ")
        self._workspace = workspace
        self.floor = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=100.0, singleStep=0.01)
        self.floor.setSuffix("% of outline")
        self.floor.setAccessibleName("σ floor")
        self.floor.setValue(100 * workspace.study.settings.sigma_floor)
        self.pooled = QCheckBox("Pool each landmark's σ over all specimens")
        self.pooled.setChecked(workspace.study.settings.pooled_sigma)
        self._shown = self._values()
        self.apply = button("Apply", self._apply, role="primary")
        self.apply.setDefault(True)

        def explain(text: str) -> None:
            self.body.addWidget(label(text, "muted", wrap=True))

        explain(
            "Each error is divided by σ, the SD of the annotators' marks of that landmark on "
            "that specimen. These settings hold for everyone on the project."
        )
        self.body.addLayout(row(label("σ floor"), self.floor, None))
        explain("The least σ, so that marks that agree by chance do not outweigh the others.")
        self.body.addWidget(self.pooled)
        explain(
            "Steadier for small teams. It also gives a σ to specimens that one annotator marked."
        )
        self.body.addLayout(row(None, button("Cancel", self.reject), self.apply))
        self.setFixedWidth(440)

    def _values(self) -> dict[str, object]:
        return {"sigma_floor": self.floor.value() / 100, "pooled_sigma": self.pooled.isChecked()}

    def _apply(self) -> None:
        values = self._values().items()
        records = tuple(setting(name, new) for name, new in values if new != self._shown[name])
        self._workspace.apply(Change("change the σ settings", put=records))
        self.accept()
