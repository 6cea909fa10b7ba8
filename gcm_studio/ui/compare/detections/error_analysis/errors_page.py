"""Errors by kind, with the mAP that fixing each would gain, and the same by class."""

import numpy as np

from gcm_studio.metrics.detections.error_kinds import BACKGROUND_IOU, ERRORS, Outcome
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.error_analysis.page import (
    COUNT,
    OUTCOME_WORDS,
    AuditPage,
    CountTable,
)
from gcm_studio.ui.compare.detections.map_card import figure_text
from gcm_studio.ui.widgets.controls import column, label
from gcm_studio.ui.widgets.table import Column

_WORDS = {kind: OUTCOME_WORDS[kind] for kind in ERRORS}
_SHORT = dict(zip(("Cls", "Loc", "Both", "Dup", "Bkg", "Miss"), ERRORS, strict=True))
_MEANINGS = {
    Outcome.WRONG_CLASS: "it fits a true box of another class",
    Outcome.POOR_FIT: "it overlaps a true box of its class, but too little",
    Outcome.CLASS_AND_FIT: "it overlaps a true box of another class, and too little",
    Outcome.DUPLICATE: "a more confident detection took its true box",
    Outcome.BACKGROUND: f"its IoU with every true box is under {BACKGROUND_IOU}",
    Outcome.MISSED: "a true box not found, not even by a classification or localisation error",
}


class ErrorKindsPage(AuditPage):
    def __init__(self, audits: LiveAudit) -> None:
        super().__init__(audits)
        self.caption = label(role="muted", wrap=True)
        self.kinds, self.classes = CountTable(), CountTable()
        self.kinds.cell_clicked.connect(self._open_kind)
        self.classes.cell_clicked.connect(self._open_class)
        self.set_content(column(self.caption, self.kinds, self.classes, spacing=4))

    def show_audit(self, audit: Audit) -> None:
        rules, now = audit.scores.scoring.describe(at_iou=True), audit.scores.map_at_iou
        self.caption.setText(f"Gains on mAP {figure_text(now)} ({rules}). Click a count.")
        meanings = {kind: f"{_WORDS[kind]}: {_MEANINGS[kind]}" for kind in ERRORS}
        gain = "How far the mAP would rise if every error of this kind, and no other, were fixed"
        kinds = [
            Column("Kind of error", list(_WORDS.values())),
            Column("Count", audit.counts.sum(axis=0), COUNT, "\n".join(meanings.values())),
            Column("mAP gain", audit.gains, "{:+.4f}", gain),
        ]
        self.kinds.show_bars(kinds, audit.gains)
        self.kinds.fit_height(len(ERRORS))
        counts = [Column(t, audit.counts[:, k], COUNT, meanings[k]) for t, k in _SHORT.items()]
        totals = audit.counts.sum(axis=1).astype(np.float64)
        self.classes.show_bars([Column("Class", audit.class_names), *counts], totals)

    def _open_kind(self, row: int) -> None:
        self.classes.choose_row(None)
        self.audits.open_cases(_WORDS[ERRORS[row]], Selection(ERRORS[row]))

    def _open_class(self, row: int, title: str) -> None:
        if audit := self.audits.audit:
            self.kinds.choose_row(None)
            kind = _SHORT.get(title)
            words = "False positives" if kind is None else _WORDS[kind]
            what = Selection("false" if kind is None else kind, row)
            self.audits.open_cases(f"{words}: {audit.class_names[row]}", what)
