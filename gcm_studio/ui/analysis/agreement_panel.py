"""The headline figures of observer error, and what the design cannot show."""

from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QLabel

from gcm_studio.report.agreement_tables import Findings
from gcm_studio.ui.widgets.controls import column, label, tooltip
from gcm_studio.ui.widgets.panel import Panel


class HeadlineFigure(NamedTuple):
    value: QLabel
    title: QLabel


class AgreementPanel(Panel):
    def __init__(self) -> None:
        super().__init__("Agreement")
        self.basis, self.notes = label(role="muted", wrap=True), label(role="warning", wrap=True)
        self.figures = [HeadlineFigure(label(role="figure"), label(role="muted")) for _ in range(4)]
        grid = QGridLayout()
        grid.setContentsMargins(0, 8, 0, 8)
        grid.setSpacing(14)
        for number, figure in enumerate(self.figures):
            grid.addLayout(column(*figure, spacing=0), *divmod(number, 2))
        self.body.addLayout(column(self.basis, grid, self.notes))

    def show_findings(self, findings: Findings | None) -> None:
        self.setVisible(findings is not None)
        if findings is None:
            return
        self.basis.setText(findings.basis)
        self.notes.setText("\n\n".join(findings.notes))
        for figure, headline in zip(self.figures, findings.headlines, strict=True):
            figure.value.setText(headline.text)
            figure.title.setText(headline.title)
            for part in figure:
                part.setToolTip(tooltip(headline.meaning))
