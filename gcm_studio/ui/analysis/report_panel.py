"""Saves the study's report, off the window's thread."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from gcm_studio.metrics.detections.ap_metrics import ApMetric
from gcm_studio.model.runs import Detections
from gcm_studio.tasks import Progress
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.dialogs.panel_dialog import PanelDialog
from gcm_studio.ui.widgets.dialogs.saved_files import open_outside
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import Panel

_ABOUT = "One web page with the protocol, team, agreement, scores, figures and methods."


class ReportPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Report")
        self._workspace, self._out = workspace, Path()
        self.files, self.metrics = QCheckBox("Also save figures and tables as files"), QComboBox()
        for metric in ApMetric:
            self.metrics.addItem(f"mAP by {metric}", str(metric))
        chosen = workspace.shared(LiveMap).scoring.metric
        self.metrics.setCurrentIndex(self.metrics.findData(str(chosen)))
        self.metrics.setAccessibleName("Metric of the mAP")
        self.save = button("Save report…", self._ask, role="primary", symbol="export")
        self.open, self.job = (
            button("Open it", lambda: open_outside(self._out)),
            JobBar(keeps_room=True),
        )
        self.outcome = ElidedLabel(role="good")
        self._done = frame(row(self.outcome, None, self.open))
        self._done.hide()
        about, buttons = label(_ABOUT, "muted", wrap=True), row(self.save, None)
        self.body.addLayout(
            column(
                about,
                CoverageLine(workspace),
                self.metrics,
                self.files,
                self.job,
                self._done,
                buttons,
            )
        )
        self.job.done.connect(self._announce)
        self.job.failed.connect(self._explain)

    def refresh(self) -> None:
        self.metrics.setVisible(bool(self._workspace.study.runs(Detections)))

    def _ask(self) -> None:
        folder, study = self._workspace.project.folder, self._workspace.subset_for(None)
        title, metric = folder.name.removesuffix(".gcm"), self.metrics.currentData()
        offered = str(folder.with_name(f"{title} report.html"))
        name = QFileDialog.getSaveFileName(self, "Save the report", offered, "Web page (*.html)")[0]
        if not name:
            return
        self._out = out = Path(name if name.lower().endswith((".html", ".htm")) else f"{name}.html")
        files = out.with_name(f"{out.stem} files") if self.files.isChecked() else None
        shapes = self._workspace.shared(LiveShapeSpace)
        options, field = shapes.choices.options, shapes.field or None

        def write(progress: Progress) -> None:
            from gcm_studio.report.document import save_report

            save_report(
                study,
                folder,
                out,
                files=files,
                protocol=metric,
                progress=progress,
                shape_options=options,
                shape_field=field,
            )

        self._done.hide()
        self.job.run("Writing the report…", write)

    def _announce(self) -> None:
        self.outcome.setText(f"Saved {self._out.name}.")
        self.outcome.setToolTip(tooltip(str(self._out)))
        self._done.show()

    def _explain(self, message: str) -> None:
        show_message(self, "The report was not saved", message)


def show_report(parent: QWidget, workspace: Workspace) -> None:
    panel = ReportPanel(workspace)
    panel.refresh()
    PanelDialog(parent, "Save a report", panel, panel.save).open()
