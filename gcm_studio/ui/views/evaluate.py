"""Evaluate: a detector's mAP, and every detection behind it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.box_consensus import TrueBox
from gcm_studio.project.box_findings import (
    Finding,
    ImageFindings,
    Verdict,
    image_findings,
    image_tally,
)
from gcm_studio.project.box_truth import BoxTruth
from gcm_studio.ui.actions import Handlers
from gcm_studio.ui.canvas.box_layer import BoxLayer, BoxLook, DrawnBox, paint_spotlight
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.panels.map_panel import MapPanel
from gcm_studio.ui.panels.ranked_detections import VERDICT_WORDS, RankedDetections
from gcm_studio.ui.views.truth_view import TruthView
from gcm_studio.ui.views.view import ItemProgress, Prompt
from gcm_studio.ui.workspace import Workspace

_TRUTH = BoxLook("#ffffff", width=1, tag_below=True, quiet=True)
_MISSED = BoxLook("#e879c6", line=Qt.PenStyle.DotLine, tag_below=True, quiet=True)
_UNCOUNTED = BoxLook("#9aa3b4", line=Qt.PenStyle.DashDotLine, quiet=True)
_LOOKS = {
    Verdict.TRUE: BoxLook("#1fc2a0", quiet=True),
    Verdict.FALSE: BoxLook("#ff7a45", line=Qt.PenStyle.DashLine, quiet=True),
    Verdict.IGNORED: _UNCOUNTED,
    Verdict.UNSCORED: _UNCOUNTED,
}
_LEGEND = {
    "Truth": _TRUTH,
    "True positive": _LOOKS[Verdict.TRUE],
    "False positive": _LOOKS[Verdict.FALSE],
    "Missed": _MISSED,
    "Not counted": _UNCOUNTED,
}


class Evaluate(TruthView):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.findings = ImageFindings((), ())
        self.spotlit: Finding | None = None  # the detection chosen in the ranked table
        self._missed: set[str] = set()
        self.below = self.ranked = RankedDetections(self)
        self.side = self.panel = MapPanel(workspace)
        self.panel.class_chosen.connect(self._show_class)
        self.panel.only_class.toggled.connect(self.refresh)
        self.ranked.table_made.connect(self.panel.curve.show_table)
        self.ranked.detection_chosen.connect(self._show_detection)
        self.live.changed.connect(self._show_scores)

    def enter(self) -> None:
        super().enter()
        self._show_scores()

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "next_flagged": partial(self._go_to_errors, 1),
            "previous_flagged": partial(self._go_to_errors, -1),
        }

    def editable(self, truth: BoxTruth) -> tuple[TrueBox, ...]:
        return tuple(box for box in truth.boxes if self._shows(box.label))

    def look(self, box: str) -> BoxLook:
        return _MISSED if box in self._missed else _TRUTH

    def drawn(self, box: str) -> DrawnBox:
        plain = super().drawn(box)
        return plain._replace(tag=f"Missed {plain.tag}") if box in self._missed else plain

    def make_layer(self) -> BoxLayer:
        scores, item = self.live.scores, self.workspace.item
        known = scores is not None and item in scores.truths
        self.findings = image_findings(scores, item) if scores and known else ImageFindings((), ())
        if lit := self.spotlit:  # its verdict may have changed, or its image or run have gone
            same = (f for f in self.findings.findings if f.detection == lit.detection)
            self.spotlit = next((f for f in same if f.corners == lit.corners), None)
        self._missed = {box.id for box in self.findings.missed}
        shown = [finding for finding in self.findings.findings if self._shows(finding.label)]
        found = {finding.partner.id for finding in shown if finding.partner}
        # A found box needs no tag, as its detection names the class.
        truth = [self.drawn(box) for box in self.ids if box not in found]
        truth += [self.drawn(box)._replace(tag="") for box in self.ids if box in found]
        shown.sort(key=lambda finding: finding.score)
        return BoxLayer([*truth, *map(self._drawn_detection, shown)], _LEGEND)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        super().paint(painter, viewport)
        if lit := self.spotlit:
            paint_spotlight(painter, viewport, lit.corners)
            corners, look, tag = self._drawn_detection(lit)
            boxes = [DrawnBox(lit.partner.corners, _TRUTH)] if lit.partner else []
            look = look._replace(width=3, quiet=False)
            boxes.append(DrawnBox(corners, look, f"{tag} · IoU {lit.iou:.2f}"))
            BoxLayer(boxes, _LEGEND).paint(painter, viewport)

    def select(self, box: str) -> None:
        if self.spotlit:
            self.spotlit = None
            self.canvas.redraw()
        super().select(box)

    def draw(self, corners: Corners) -> None:
        if not self._shows(self.label):
            self.panel.only_class.setChecked(False)
        self.spotlit = None
        super().draw(corners)

    def prompt(self) -> Prompt:
        scores, item = self.live.scores, self.workspace.item
        if self.selected:
            hint = "Drag it or its handles, relabel or delete it. The score follows at once."
            return Prompt(f"True box: {super().drawn(self.selected).tag}", hint)
        if self.live.run is None:
            return Prompt("No detections yet", "Choose File > Import, and give a detector's boxes.")
        if scores is None or item not in scores.truths:
            return Prompt("Scoring…")
        if not scores.truths[item].scored:
            return Prompt("Not scored", "This image has no truth yet. Mark it, or drag a true box.")
        true, false, missed = image_tally(scores, item)
        title = f"{true:,} TP, {false:,} FP, {missed:,} missed at IoU {scores.scoring.iou:.2f}"
        return Prompt(
            title, "Click a true box to correct it, or drag to add one. Space: next errors."
        )

    def progress(self, item: str) -> ItemProgress:
        scores = self.live.scores
        if scores is None or item not in scores.truths or not scores.truths[item].scored:
            return ItemProgress("not scored")
        _, false, missed = image_tally(scores, item)
        if false or missed:
            return ItemProgress(f"{false:,} FP, {missed:,} missed", 0.5)
        return ItemProgress("no errors", 1.0)

    def _shows(self, label: str) -> bool:
        return not self.panel.only_class.isChecked() or label == self.panel.label

    def _drawn_detection(self, finding: Finding) -> DrawnBox:
        look = _LOOKS[finding.verdict]
        tag = f"{VERDICT_WORDS[finding.verdict]} {self.class_name(finding.label)}"
        if self.live.scores and self.live.scores.joined.run.scored:
            tag += f" {finding.score:.2f}"
        return DrawnBox(finding.corners, look, tag)

    def _show_scores(self) -> None:
        if self.active:
            self.panel.show_scores()
            self.ranked.show_class(self.live.scores, self.panel.label)
            self.refresh()
            self.changed.emit()

    def _show_class(self, label: str) -> None:
        self.selected = ""
        self.choose_class(label)
        self.ranked.show_class(self.live.scores, label)
        self.refresh()

    def _show_detection(self, finding: Finding) -> None:
        self.workspace.go_to(finding.item)
        self.select("")
        self.spotlit = finding
        self.canvas.zoom_to(np.reshape(finding.corners, (2, 2)))

    def _go_to_errors(self, step: int) -> None:
        if not self.go_to_next(step, lambda item: 0 < self.progress(item).done < 1):
            self.workspace.told.emit("No other image has an error.")
