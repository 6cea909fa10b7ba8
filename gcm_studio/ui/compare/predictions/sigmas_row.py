"""The choice of OKS's sigmas, and their export."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.predictions.sigmas import given_sigmas, write_sigmas
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, icon_button, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive

_SOURCES = {"measured": "Measured from this team", "coco": "COCO's", "given": "Given…"}
_KINDS = "JSON (*.json);;CSV (*.csv)"
_MEANING = "How far each landmark may be off in OKS, as a share of its specimen's size"


class SigmasRow(QWidget):
    def __init__(self, live: LivePredictions) -> None:
        super().__init__()
        self._live = live
        self.source = Chooser(_MEANING)
        self.export = icon_button("export", "Save these sigmas, for use elsewhere", self._export)
        layout = row(label("OKS sigmas", "muted"), self.source, self.export)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.source.chosen.connect(self._choose)

    def refresh(self) -> None:
        scored, choice = self._live.scored, self._live.choice("sigmas")
        sigmas = scored.errors.sigmas if scored and not scored.sigmas_refusal else None
        if choice:
            source = choice if choice in _SOURCES else "given"
        else:
            source = sigmas.source if sigmas else ""
        self.source.offer_titled(_SOURCES if source else {"": "None chosen", **_SOURCES})
        self.source.choose(source)
        self.source.setToolTip(tooltip(f"{_MEANING}.\n{sigmas.description if sigmas else ''}"))
        self.export.setEnabled(sigmas is not None)

    def _choose(self, source: str) -> None:
        if source == "given":
            dialog = SigmasDialog(self._live, self)
            dialog.rejected.connect(self.refresh)
            dialog.open()
        else:
            self._live.choose("sigmas", source)

    def _export(self) -> None:
        scored, workspace = self._live.scored, self._live.workspace
        offered = str(workspace.project.folder.with_suffix(".sigmas.json"))
        name, kind = QFileDialog.getSaveFileName(self, "Save sigmas", offered, _KINDS)
        if not (name and scored and scored.errors.sigmas):
            return
        out = Path(name if Path(name).suffix else name + (".csv" if "csv" in kind else ".json"))
        try:
            write = partial(write_sigmas, scored.study, scored.errors.sigmas, out)
            wait_for_drive(self, "Saving the sigmas", write)
        except StudioError as error:
            show_message(self, "The sigmas were not saved", str(error))
        else:
            workspace.confirmed.emit(f"Saved {out.name}.")


class SigmasDialog(Dialog):
    def __init__(self, live: LivePredictions, parent: QWidget) -> None:
        super().__init__(parent, "Give the sigmas of OKS")
        self._live = live
        self.setMinimumWidth(520)
        choice = live.choice("sigmas")
        self.text = QLineEdit("" if choice in _SOURCES else choice, placeholderText="0.05")
        self.text.setAccessibleName("Sigmas")
        self.problem = label(role="error", wrap=True)
        self.go = button("Use them", self._use, role="primary")
        how = "Type one number for all landmarks, or one for each in order, or choose a file."
        self.body.addWidget(label(how, wrap=True))
        self.body.addLayout(row(self.text, button("Choose a file…", self._browse)))
        self.body.addWidget(self.problem)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))

    def _browse(self) -> None:
        near = str(self._live.workspace.project.folder.parent)
        if name := QFileDialog.getOpenFileName(self, "Sigmas", near)[0]:
            self.text.setText(name)

    def _use(self) -> None:
        try:
            read = partial(given_sigmas, self._live.workspace.subset, self.text.text().strip())
            wait_for_drive(self, "Reading the sigmas", read)
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            self._live.choose("sigmas", self.text.text().strip())
            self.accept()
