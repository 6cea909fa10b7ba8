"""Saves the study's report, off the window's thread."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from gcm_studio.metrics.ap_protocols import ApProtocol
from gcm_studio.model.runs import Detections
from gcm_studio.ui.dialogs.messages import show_message
from gcm_studio.ui.dialogs.panel_dialog import PanelDialog
from gcm_studio.ui.widgets.controls import button, column, label, row
from gcm_studio.ui.widgets.job_bar import JobBar, Progress
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.workspace import Workspace

_ABOUT = "One web page with the protocol, team, agreement, scores, figures and methods."


class ReportPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Report")
        self._workspace, self._saved = workspace, Path()
        self.files, self.protocol = QCheckBox("Also save figures and tables as files"), QComboBox()
        for protocol in ApProtocol:
            self.protocol.addItem(f"mAP by {protocol}", str(protocol))
        self.protocol.setCurrentIndex(self.protocol.findData("coco"))
        self.save = button("Save report…", self._ask, role="primary", symbol="export")
        self.open, self.job = button("Open it", self._open), JobBar()
        about, buttons = label(_ABOUT, "muted", wrap=True), row(self.save, self.open, None)
        self.body.addLayout(column(about, self.protocol, self.files, buttons, self.job))
        self.open.hide()
        self.job.done.connect(self._announce)
        self.job.failed.connect(self._explain)

    def refresh(self) -> None:
        self.protocol.setVisible(bool(self._workspace.study.runs(Detections)))

    def _ask(self) -> None:
        folder, study = self._workspace.project.folder.resolve(), self._workspace.study
        title, protocol = folder.name.removesuffix(".gcm"), self.protocol.currentData()
        offered = str(folder.with_name(f"{title} report.html"))
        name = QFileDialog.getSaveFileName(self, "Save the report", offered, "Web page (*.html)")[0]
        if not name:
            return
        out = Path(name if Path(name).suffix else f"{name}.html")
        files = out.with_name(f"{out.stem} files") if self.files.isChecked() else None

        def write(progress: Progress) -> Path:
            from gcm_studio.report.document import save_report

            save_report(study, folder, out, files=files, protocol=protocol, progress=progress)
            return out

        self.job.run("Writing the report…", write)

    def _announce(self, out: Path) -> None:
        self._saved = out
        self.open.show()
        self._workspace.confirmed.emit(f"Saved {out}")

    def _explain(self, message: str) -> None:
        show_message(self, "The report was not saved", message)

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved))


def show_report(parent: QWidget, workspace: Workspace) -> None:
    panel = ReportPanel(workspace)
    panel.refresh()
    PanelDialog(parent, "Save a report", panel).open()
