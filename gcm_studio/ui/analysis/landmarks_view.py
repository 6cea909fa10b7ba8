"""Analyse's page for the landmarks' inter-observer and intra-observer error."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import Spot, landmark_statistics
from gcm_studio.project.items.subsets import subsets_by
from gcm_studio.report.agreement_tables import Findings, landmark_findings
from gcm_studio.report.tables import ResultTable
from gcm_studio.tasks import cancellable
from gcm_studio.ui.analysis.agreement_panel import AgreementPanel
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.by_field import ByField, ValueRows
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.widgets.controls import column, frame, label, row
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import UNDEFINED, Column

_BY_FIELD, _BY_CURVE = "By field", "By curve"


def _headlines_by(
    measure: Callable[[Study], Findings | None], study: Study, field: str
) -> ValueRows:
    groups = subsets_by(study, field)
    found = [measure(group) for group in cancellable(groups.values())]
    texts = [{one.title: one.text for one in each.headlines} if each else {} for each in found]
    meanings = {one.title: one.meaning for each in found if each for one in each.headlines}
    sizes = np.array([len(group.items) for group in groups.values()])
    columns = [
        Column(f"{study.item_noun.title()}s", sizes, "{:,d}", "That have this value"),
        *(
            Column(title, [own.get(title, UNDEFINED) for own in texts], tip=meaning)
            for title, meaning in meanings.items()
        ),
    ]
    return ValueRows(field, list(groups), columns, np.zeros(len(sizes)))


class AnalyseLandmarks(View):
    shows_items = steps_items = False
    titles: tuple[str, ...] = (
        "By landmark",
        "By annotator",
        "Biases",
        "Procrustes ANOVA",
        _BY_CURVE,
    )

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.findings: Findings | None = None
        self._asked: Study | None = None
        self.tabs = Segments({title: title for title in (*self.titles, _BY_FIELD)})
        self.by_field = ByField(workspace, lambda: partial(_headlines_by, self.measure))
        self.by_field.hide()
        self._offer_curves()
        self.caption, self.table = label(role="muted", wrap=True), BarTable()
        self.empty = EmptyState("chart-bar", "Measuring…")
        layout = column(row(self.tabs, None), self.caption, self.table, self.empty, margin=12)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        layout.addWidget(self.by_field, 1)
        self.centre = frame(layout, "panel")
        self.centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.table.hide()
        self.summary = AgreementPanel()
        self.summary.body.insertWidget(1, CoverageLine(workspace))
        self.side = frame(column(self.summary, None, spacing=0), "panel")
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
        if self.findings is None or self.tabs.choice == _BY_FIELD:
            return None
        return self.findings.tables[self.titles.index(self.tabs.choice)]

    def enter(self) -> None:
        self.tabs.buttons[_BY_FIELD].setVisible(bool(self.workspace.field_names))
        if self.tabs.choice == _BY_FIELD and not self.workspace.field_names:
            self.tabs.choose(self.titles[0])
        if self.active and self._asked is not self.workspace.subset:
            self._asked = self.workspace.subset
            self._worker.request(partial(self.measure, self._asked))

    def prompt(self) -> Prompt:
        has_links = self.result is not None and any(self.result.spots)
        hint = "Click a row to see the marks where annotators differ most." if has_links else ""
        return Prompt("Inter-observer and intra-observer error", hint)

    def _take(self, findings: Findings | None) -> None:
        self.findings = findings
        self._offer_curves()
        self.summary.show_findings(findings)
        self._refresh()

    def _offer_curves(self) -> None:
        if button := self.tabs.buttons.get(_BY_CURVE):
            has_curves = bool(self.findings and len(self.findings.tables) == len(self.titles))
            button.setVisible(has_curves)
            if not has_curves and self.tabs.choice == _BY_CURVE:
                self.tabs.choose(self.titles[0])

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
        self.by_field.setVisible(self.tabs.choice == _BY_FIELD)
        self.empty.setVisible(not filled and self.tabs.choice != _BY_FIELD)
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
