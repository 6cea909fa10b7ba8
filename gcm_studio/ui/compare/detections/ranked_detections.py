"""One class's detections from the most confident down: the table behind its AP."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from gcm_studio.geometry.arrays import Ints
from gcm_studio.project.detections.findings import (
    RankedTable,
    Verdict,
    findings_on_image,
    ranked_table,
)
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.boxes.box_inspector import BoxInspector
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import ElidedLabel, label
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column, Table

VERDICT_WORDS = {
    Verdict.FALSE: "FP",
    Verdict.TRUE: "TP",
    Verdict.IGNORED: "Ignored",
    Verdict.UNSCORED: "Unscored",
}


@dataclass(frozen=True)
class _Tabulated:
    ranked: RankedTable | None = None
    columns: Sequence[Column] = ()


class RankedDetections(Panel):
    table_made = Signal(object)  # a RankedTable, or None
    detection_chosen = Signal(object)  # a Finding

    def __init__(self, view: BoxView) -> None:
        super().__init__("Ranked detections")
        self._ranked: RankedTable | None = None
        self._class = ElidedLabel(role="muted")
        self.inspector, self.table = BoxInspector(view), Table()
        self.header.insertSpacing(1, 6)
        self.header.insertWidget(2, self._class)
        self.header.addWidget(label("True box", "muted"))
        self.header.addSpacing(6)
        self.header.addWidget(self.inspector)
        self.body.addWidget(self.table)
        self.table.row_chosen.connect(self._choose)
        self._worker = Latest(self)
        self._worker.done.connect(self._show)

    def show_class(self, scores: BoxScores | None, class_id: str) -> None:
        if scores is not None and class_id in scores.per_class:
            self._worker.request(partial(_tabulate, scores, class_id))
        else:
            self._worker.drop()
            self._show(_Tabulated())

    def _show(self, made: _Tabulated) -> None:
        ranked, before = made.ranked, self._ranked
        self._ranked = ranked
        self.table.if_empty = "The run has no detection of this class." if ranked else ""
        self._class.setText(ranked.scores.study.classes[ranked.label].name if ranked else "")
        self.table.show_columns(made.columns)
        if before and ranked and before.label != ranked.label:
            self.table.choose_row(None)
            self.table.scrollToTop()
        self.table_made.emit(ranked)

    def _choose(self, row: int) -> None:
        if ranked := self._ranked:
            self.detection_chosen.emit(findings_on_image(ranked.scores, ranked.detection[[row]])[0])


def _tabulate(scores: BoxScores, class_id: str) -> _Tabulated:
    ranked = ranked_table(scores, class_id)
    return _Tabulated(ranked, _columns(ranked))


def _texts(title: str, texts: list[str], chosen: Ints, tip: str = "") -> Column:
    """Many rows that each show one of a few texts."""
    keys = np.unique(texts, return_inverse=True)[1].astype(np.min_scalar_type(len(texts)))
    return Column(title, np.array(texts, dtype=object)[chosen], tip=tip, keys=keys[chosen])


def _columns(ranked: RankedTable) -> list[Column]:
    joined, items = ranked.scores.joined, ranked.scores.study.items
    names = [items[item].name for item in joined.items]
    words = [VERDICT_WORDS[verdict] for verdict in Verdict]
    confidence = np.where(joined.run.scored, joined.ranking.score[ranked.detection], np.nan)
    three = "{:.3f}"
    return [
        Column("Rank", np.arange(len(confidence)) + 1, "{:,d}", "Its place by falling score"),
        _texts("Image", names, joined.ranking.image[ranked.detection]),
        _texts("Verdict", words, ranked.verdict, "True positive, false positive or ignored"),
        Column("Score", confidence, three, "The detector's confidence"),
        Column("IoU", ranked.iou, three, "With the true box that it took, or else the nearest"),
        Column("Precision", ranked.precision, three, "The share of those so far that are true"),
        Column("Recall", ranked.recall, three, "The share of the true boxes found so far"),
        Column(
            "Interpolated", ranked.interpolated, three, "The best precision from this recall on"
        ),
    ]
