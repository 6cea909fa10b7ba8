"""Two runs side by side: by class, and by the images on which they differ most."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal

from gcm_studio.geometry.arrays import Ints
from gcm_studio.project.detections.error_analysis.cases import Selection, found_only, select
from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.ui.compare.detections.confidence_bar import confidence_text
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.error_analysis.page import COUNT, SHARE, AuditPage, CountTable
from gcm_studio.ui.compare.detections.map_card import figure_text
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    label,
    narrow_combo,
    row,
    set_entries,
)
from gcm_studio.ui.widgets.table import Column

_ONLY = {
    "A only": "True boxes that A finds and B does not, each run at its best confidence",
    "B only": "True boxes that B finds and A does not, each run at its best confidence",
}
_FALSE = dict.fromkeys(("A FP", "B FP"), "Its false positives, at its best confidence")


def _pair_of_columns(tips: dict[str, str], counts: Ints) -> list[Column]:
    """`counts` has a row for each run."""
    titles = zip(tips, counts, strict=True)
    return [Column(title, of_run, COUNT, tips[title]) for title, of_run in titles]


class RunsPage(AuditPage):
    image_chosen = Signal(str)
    all_runs_asked = Signal()

    def __init__(self, audits: LiveAudit) -> None:
        super().__init__(audits)
        self.first, self.other_runs = ElidedLabel(), narrow_combo()
        self.other_runs.setAccessibleName("Run B")
        self.other_runs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.other_runs.textActivated.connect(audits.choose_other_run)
        tip = "Its mAP, and the confidence of its best F1, from which its detections are counted"
        self.maps = [label(tip=tip), label(tip=tip)]
        self.classes, self.images = CountTable(), CountTable()
        self.classes.cell_clicked.connect(self._open_class)
        self.images.row_chosen.connect(self._go_to_image)
        self.images.cell_clicked.connect(self._open_image)
        first = row(label("A", "heading"), self.first, None, self.maps[0])
        second = row(label("B", "heading"), self.other_runs, self.maps[1])
        second.setStretch(1, 1)
        heading = label("Images on which they differ most", "heading")
        tip = "Any number of runs by class, size or field, and whether they can be told apart"
        self.all_runs = button("All runs, with 95% intervals", self.all_runs_asked.emit, tip=tip)
        self.note = ElidedLabel(role="muted")
        self.note.setText("Counts are at best F1, whatever the slider.")
        parts = (first, second, self.all_runs, self.classes, heading, self.images, self.note)
        self.set_content(column(*parts, spacing=4))

    def obstacle(self) -> str:
        if self.audits.live.run and not self.audits.other_runs:
            return "Import a second run of detections, to set it beside this one."
        return super().obstacle() or ("" if self.audits.comparison else "Working…")

    def show_audit(self, audit: Audit) -> None:
        both = self.audits.comparison
        assert both is not None
        self.first.setText(audit.scores.joined.run.name)
        set_entries(self.other_runs, list(self.audits.other_runs))
        self.other_runs.setCurrentText(both.audits[1].scores.joined.run.name)
        for shown, each in zip(self.maps, both.audits, strict=True):
            cut = confidence_text(each.best_confidence)
            shown.setText(f"mAP {figure_text(each.scores.map)}, from {cut}")
        rules = f"Average precision ({audit.scores.scoring.describe()})"
        lead = both.aps[0] - both.aps[1]
        classes = [
            Column("Class", audit.class_names),
            *(Column(name, ap, SHARE, rules) for name, ap in zip("AB", both.aps, strict=True)),
            Column("A−B", lead, "{:+z.3f}", "How far A's AP is above B's"),
            *_pair_of_columns(_ONLY, both.only_by_class),
        ]
        self.classes.show_bars(classes, np.abs(lead))
        items, order = audit.scores.study.items, both.images
        images = [
            Column("Image", [items[audit.scores.joined.items[n]].name for n in order.tolist()]),
            *_pair_of_columns(_ONLY, both.only_by_image[:, order]),
            *_pair_of_columns(_FALSE, both.false_by_image[:, order]),
        ]
        self.images.show_bars(images, both.difference[order].astype(np.float64))

    def _go_to_image(self, place: int) -> None:
        if both := self.audits.comparison:
            self.image_chosen.emit(both.audits[0].scores.joined.items[both.images[place]])

    def _open_class(self, place: int, title: str) -> None:
        if self.audits.audit:
            self._open(title, self.audits.audit.class_names[place], Selection("false", place))

    def _open_image(self, place: int, title: str) -> None:
        if both := self.audits.comparison:
            scores, image = both.audits[0].scores, int(both.images[place])
            name = scores.study.items[scores.joined.items[image]].name
            self._open(title, name, Selection("false", image=image))

    def _open(self, title: str, name: str, within: Selection) -> None:
        if (both := self.audits.comparison) is None or title not in (*_ONLY, *_FALSE):
            return
        which = "AB".index(title[0])
        audit = both.audits[which]
        run = audit.scores.joined.run.name
        if title in _ONLY:
            find = partial(found_only, both, which, within)
            self.audits.open_found(f"Found only by {run}: {name}", find)
        else:
            what = replace(within, confidence=audit.best_confidence)
            find = partial(select, audit.scores, audit.judged, what)
            self.audits.open_found(f"False positives of {run}: {name}", find)
