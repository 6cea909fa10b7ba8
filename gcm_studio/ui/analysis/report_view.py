"""Analyse's page for the report."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gcm_studio.ui.analysis.report_panel import ReportPanel
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import column, frame, row


class ReportView(View):
    shows_items = steps_items = shows_side = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.report = ReportPanel(workspace)
        card = frame(column(self.report, margin=14), "card")
        card.setFixedWidth(520)
        self.centre, self.side = frame(column(row(None, card, None), None, margin=48)), QWidget()
        self.centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        workspace.study_changed.connect(self.enter)

    def enter(self) -> None:
        self.report.refresh()

    def prompt(self) -> Prompt:
        return Prompt("Report", "It opens in any browser, and needs no other file.")
