"""The Analyse tab for landmarks: inter-observer and intra-observer error."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import Spot, landmark_statistics
from gcm_studio.report.agreement_tables import Findings, landmark_findings
from gcm_studio.report.tables import ResultTable
from gcm_studio.ui.analysis.agreement_panel import AgreementPanel
from gcm_studio.ui.analysis.report_panel import ReportPanel
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import column, frame, label, row
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column


class AnalyseLandmarks(View):
    shows_items = steps_items = False
    titles: tuple[str, ...] = ("By landmark", "By annotator", "Biases", "Procrustes ANOVA")

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.findings: Findings | None = None
        self._asked: Study | None = None
        self.tabs = Segments({title: title for title in self.titles})
        self.caption, self.table = label(role="muted", wrap=True), BarTable()
        self.empty = EmptyState("chart-bar", "Measuring…")
        layout = column(row(self.tabs, None), self.caption, self.table, self.empty, margin=12)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.centre = frame(layout, "panel")
        self.centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.table.hide()
        self.summary, self.report = AgreementPanel(), ReportPanel(workspace)
        self.side = frame(column(self.summary, None, self.report, spacing=0), "panel")
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        self.tabs.chosen.connect(self._open_table)
        self.table.clicked.connect(self._follow)
        self.table.activated.connect(self._follow)
        workspace.study_changed.connect(self.enter)

    @staticmethod
    def measure(study: Study) -> Findings | None:
        found = landmark_statistics(study)
        return landmark_findings(found) if found else None

    def show_marks_at(self, spot: Spot) -> None:
        self.workspace.shared(LiveGcm).show_marks_at(spot.item, spot.landmark)

    @property
    def result(self) -> ResultTable | None:
        return self.findings.tables[self.titles.index(self.tabs.choice)] if self.findings else None

    def enter(self) -> None:
        self.report.refresh()
        if self.active and self._asked is not self.workspace.study:
            self._asked = self.workspace.study
            self._worker.request(partial(self.measure, self._asked))

    def prompt(self) -> Prompt:
        has_links = self.result is not None and any(self.result.spots)
        hint = "Click a row to see the marks where annotators differ most." if has_links else ""
        return Prompt("Inter-observer and intra-observer error", hint)

    def _take(self, findings: Findings | None) -> None:
        self.findings = findings
        self.summary.show_findings(findings)
        self._refresh()

    def _open_table(self) -> None:
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.choose_row(None)
        self._refresh()
        self.table.scrollToTop()

    def _refresh(self) -> None:
        result = self.result
        filled = result is not None and result.size > 0
        self.table.setVisible(filled)
        self.caption.setVisible(filled)
        self.empty.setVisible(not filled)
        self.empty.text.setText(
            result.caption if result else "Nothing is marked yet. Begin in Mark."
        )
        if result is not None and filled:
            self.caption.setText(result.caption)
            columns = [Column(c.title, c.values, c.style, c.meaning) for c in result.columns]
            bars = result.main_figures()
            all_alike = bool((bars == bars[0]).all())  # such as counts, before there is an SD
            self.table.show_bars(columns, 0 * bars if all_alike else bars)
        self.changed.emit()

    def _follow(self, index: QModelIndex) -> None:
        result = self.result
        if (
            result
            and result.spots
            and (spot := result.spots[self.table.rows_as_shown[index.row()]])
        ):
            self.show_marks_at(spot)
