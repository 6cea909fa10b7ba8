"""Which classes are taken for which, at a confidence."""

import numpy as np

from gcm_studio.metrics.detections.thresholds import confused_pairs, confusion, confusion_order
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.ui.compare.detections.confidence_bar import ConfidenceFigures, confidence_text
from gcm_studio.ui.compare.detections.error_analysis.confusion_matrix import (
    ConfusionMatrix,
    cell_words,
)
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.error_analysis.page import COUNT, AuditPage, CountTable
from gcm_studio.ui.widgets.controls import column
from gcm_studio.ui.widgets.table import Column


class ConfusionPage(AuditPage):
    def __init__(self, audits: LiveAudit) -> None:
        super().__init__(audits)
        self.bar, self.matrix, self.pairs = (
            ConfidenceFigures(audits),
            ConfusionMatrix(),
            CountTable(),
        )
        self.pairs.if_empty = "No class is taken for another."
        self._pairs: list[list[int]] = []
        self._ordered: Audit | None = None
        self._order: list[int] = []
        self.set_content(column(self.bar, self.matrix, self.pairs, spacing=4))
        self.matrix.cell_clicked.connect(self._open)
        self.pairs.row_chosen.connect(self._open_pair)
        audits.confidence_changed.connect(self.refresh)

    def show_audit(self, audit: Audit) -> None:
        matrix, names = confusion(audit.judged, self.audits.confidence), audit.class_names
        self.bar.show_audit(audit)
        self.matrix.show_matrix(matrix, names, self._class_order(audit))
        pairs = confused_pairs(matrix)
        self._pairs, counts = pairs.tolist(), matrix[pairs[:, 0], pairs[:, 1]]
        columns = [
            Column("True class", [names[true] for true, _ in self._pairs]),
            Column("Detected as", [names[found] for _, found in self._pairs]),
            Column("Count", counts, COUNT, "Detections of the wrong class, at this confidence"),
        ]
        self.pairs.show_bars(columns, counts.astype(np.float64))
        self.pairs.fit_height(4)

    def _class_order(self, audit: Audit) -> list[int]:
        """Set once for a run, so that no cell moves as the user slides or corrects."""
        last, self._ordered = self._ordered, audit
        if last is not audit:
            if last is None or last.scores.joined is not audit.scores.joined:
                self._order = confusion_order(confusion(audit.judged, audit.best_confidence))
            used = [n for n, each in enumerate(audit.sweeps) if each.truths or len(each.kept)]
            self._order = list(dict.fromkeys([*self._order, *used]))
        return self._order

    def _open_pair(self, row: int) -> None:
        self.matrix.go_to(*self._pairs[row])
        self._open(*self._pairs[row])

    def _open(self, true: int, found: int) -> None:
        audit, confidence = self.audits.audit, self.audits.confidence
        if audit and min(true, found) < len(audit.class_names):
            pair = [true, found]
            self.pairs.choose_row(self._pairs.index(pair) if pair in self._pairs else None)
            words = cell_words(audit.class_names, true, found)
            what = Selection("cell", found, true, confidence=confidence)
            self.audits.open_cases(f"{words}, from {confidence_text(confidence)}", what)
