"""The Compare tab for boxes: a detector's mAP, and every detection behind it."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter
from typing import ClassVar

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget

from gcm_studio.errors import StudioError
from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.project.detections.confidence import ConfidentTallies
from gcm_studio.project.detections.error_analysis.accepting import Acceptance, accept_detection
from gcm_studio.project.detections.error_analysis.cases import Cases
from gcm_studio.project.detections.findings import (
    Finding,
    FindingsCache,
    ImageFindings,
    Verdict,
    confident,
)
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.boxes.box_batch import BoxBatch, BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.boxes.truth_view import TruthView
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.detections import overlay
from gcm_studio.ui.compare.detections.box_styles import LEGEND, MISSED, RUN_LEGEND, TRUTH
from gcm_studio.ui.compare.detections.confidence_bar import ConfidenceBar
from gcm_studio.ui.compare.detections.error_analysis.gallery import Gallery
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.map_panel import MapPanel
from gcm_studio.ui.compare.detections.ranked_detections import RankedDetections
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import column, frame


class CompareDetections(TruthView):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **TruthView.titles_of_commands,
        "confirm": "Accept the detection",
        "keep": "Dismiss the case",
        "next_flagged": "Next error",
        "previous_flagged": "Previous error",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.findings = ImageFindings((), ())
        self.highlighted: Finding | None = None  # the detection chosen in the ranked table
        self._missed: set[str] = set()
        self._focused: list[DrawnBox] = []
        self._found = FindingsCache()
        self._listed: BoxScores | None = None  # the live scores when the gallery was opened
        self.audits = workspace.shared(LiveAudit)
        self.ranked, self.gallery = RankedDetections(self), Gallery(self)
        self._tallies, self.confidence_bar = ConfidentTallies(), ConfidenceBar(self.audits)
        self._lists = QStackedWidget()
        self.below = frame(column(self.confidence_bar, self._lists, spacing=0))
        self._lists.addWidget(self.ranked)
        self._lists.addWidget(self.gallery)
        self.side = self.panel = MapPanel(workspace)
        self.panel.class_chosen.connect(self._show_class)
        self.panel.only_class.toggled.connect(self.refresh)
        self.ranked.table_made.connect(self.panel.curve.show_table)
        self.ranked.detection_chosen.connect(self._show_detection)
        self.live.changed.connect(self._show_scores)
        self.panel.ranking_asked.connect(self.gallery.close_cases)
        self.panel.original.export_asked.connect(self._export_corrections)
        self.panel.two_runs.image_chosen.connect(self._show_image)
        self.audits.cases_opened.connect(self._open_cases)
        self.gallery.case_chosen.connect(self._show_case)
        self.gallery.closed.connect(self._show_ranking)
        pages, audits = self.panel.pages, self.audits
        for changed in (pages.currentChanged, audits.changed, audits.confidence_changed):
            changed.connect(self._follow_page)

    def enter(self) -> None:
        super().enter()
        self._show_scores()

    def show_run(self, name: str) -> None:
        self.live.choose_run(name)

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "next_flagged": partial(self._step, 1),
            "previous_flagged": partial(self._step, -1),
            "confirm": self._accept,
            "keep": self.gallery.dismiss,
            "export_corrections": self._export_corrections,
        }

    def editable(self, truth: BoxTruth) -> tuple[TrueBox, ...]:
        only = self._only_class
        return truth.boxes if only is None else tuple(b for b in truth.boxes if b.label == only)

    def style(self, box: str) -> BoxStyle:
        return MISSED if box in self._missed else TRUTH

    def drawn(self, box: str) -> DrawnBox:
        plain = super().drawn(box)
        return plain._replace(tag=f"Missed {plain.tag}") if box in self._missed else plain

    def make_layer(self) -> BoxLayer:
        self._follow_findings()
        only = self._only_class
        shown = [each for each in self.findings.findings if only in (None, each.label)]
        shown.sort(key=attrgetter("score"))
        both = self.audits.comparison if self._comparing else None
        if both:
            item, chosen = self.workspace.item, self.audits.choice.chosen_confidence
            found = BoxBatch.of(overlay.boxes_of_two_runs(both, item, self._found, chosen))
            legend, untagged = RUN_LEGEND, set(self.ids)
        else:
            scores = self.live.scores
            found = overlay.detection_boxes(scores, shown) if scores else BoxBatch.of(())
            # A found box needs no tag, as its detection names the class.
            legend, untagged = LEGEND, {each.partner.id for each in shown if each.partner}
        if self._focused:
            close_up = overlay.close_up(self._focused, list(self.batch()), list(found))
            return BoxLayer([BoxBatch.of(close_up)], legend)
        return BoxLayer([self.batch(untagged=untagged), found], legend)

    def _follow_findings(self) -> None:
        """Bring the findings on this image, and the highlighted one, up to date."""
        scores, item = self.live.scores, self.workspace.item
        every = ImageFindings((), ())
        if scores and item in scores.truths:
            every = self._found.get(scores, item)
        if self.gallery.case and self.gallery.case.item != item:
            self.gallery.leave_case()
        if (
            focused := self.highlighted
        ):  # its verdict may have changed, or its image or run have gone
            same = (each for each in every.findings if each.detection == focused.detection)
            self.highlighted = next(
                (each for each in same if each.corners == focused.corners), None
            )
        self._focused = self._boxes_to_focus()
        self.findings = confident(every, self._confidence)
        self.confidence_bar.show_hidden(len(every.findings) - len(self.findings.findings))
        self._missed = set() if self._comparing else {box.id for box in self.findings.missed}

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._focused:
            overlay.dim_around(painter, viewport, self._focused)
        super().paint(painter, viewport)

    def select(self, box: str) -> None:
        case, state = self.gallery.case, self.states.get(box)
        on_case = case and state and case.detection < 0 and state.corners == case.corners
        if self.highlighted or (case and not on_case):
            self.highlighted = None
            self.gallery.leave_case()
            self.redraw()
        super().select(box)

    def draw(self, corners: Corners) -> None:
        if self._only_class not in (None, self.label):
            self.panel.only_class.setChecked(False)
        self.highlighted = None
        self.gallery.leave_case()
        super().draw(corners)

    def prompt(self) -> Prompt:
        scores, item = self.live.scores, self.workspace.item
        if self.gallery.case:
            return self.gallery.prompt()
        if self.highlighted and self._focused and scores:
            return self._highlight_prompt(self.highlighted)
        if self.selected:
            hint = "Drag it or its handles, relabel or delete it. The score follows at once."
            return Prompt(f"True box: {super().drawn(self.selected).tag}", hint)
        if self.live.run is None:
            return Prompt("No detections yet", "Choose File > Import, and give a detector's boxes.")
        if scores is None or item not in scores.truths:
            return Prompt("Scoring…")
        if item in scores.left_out:
            hint = f"The run covers {scores.coverage.title}. Choose a subset to score other images."
            return Prompt("Not scored", hint)
        if not scores.truths[item].scored:
            return Prompt("Not scored", "This image has no truth yet. Mark it, or drag a true box.")
        if self._comparing:
            hint = "The slider sets which of A's boxes are drawn."
            return self.gallery.prompt() if self.gallery.cases else Prompt("Runs A and B", hint)
        verdicts = [finding.verdict for finding in self.findings.findings]
        true, false = verdicts.count(Verdict.TRUE), verdicts.count(Verdict.FALSE)
        missed = len(self.findings.missed)
        title = f"{true:,} TP, {false:,} FP, {missed:,} missed at IoU {scores.scoring.iou:.2f}"
        following = "case" if self.gallery.cases else "error"
        hint = f"Click a true box to correct it, or drag to add one. Space: next {following}."
        return Prompt(title, hint)

    def progress(self, item: str) -> ItemProgress:
        scores = self.live.scores
        if scores is None or item not in scores.truths or not scores.truths[item].scored:
            return ItemProgress("not scored")
        _, false, missed = self._tallies.get(scores, item, self._confidence)
        if false or missed:
            return ItemProgress(f"{false:,} FP, {missed:,} missed", 0.5)
        return ItemProgress("no errors", 1.0)

    @property
    def _confidence(self) -> float:
        scores = self.live.scores
        return self.audits.confidence if scores and scores.joined.run.scored else -np.inf

    @property
    def _comparing(self) -> bool:
        return self.panel.page is self.panel.two_runs and self.audits.comparison is not None

    @property
    def _only_class(self) -> str | None:
        """None while every class is shown."""
        only = self.panel.page is self.panel.ap and self.panel.only_class.isChecked()
        return self.panel.label if only else None

    def _boxes_to_focus(self) -> list[DrawnBox]:
        cases, case = self.gallery.cases, self.gallery.case
        if cases and case and not self.gallery.is_corrected(case):
            return overlay.focused_case(cases.scores, case)
        if self.highlighted and self.live.scores:
            return overlay.focused_finding(self.live.scores, self.highlighted)
        return []

    def _show_scores(self) -> None:
        if self.active:
            scores = self.live.scores
            if self._listed and not (scores and scores.is_like(self._listed)):
                self.gallery.close_cases()
            self.audits.refresh()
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
        self.highlighted = finding
        self.redraw()
        self.changed.emit()
        self.canvas.zoom_to(np.reshape(finding.corners, (2, 2)))

    def _follow_page(self) -> None:
        self.refresh()
        self.changed.emit()

    def _show_image(self, item: str) -> None:
        self.gallery.close_cases()
        self.workspace.go_to(item)
        self.canvas.fit()

    def _open_cases(self, title: str, cases: Cases) -> None:
        self._listed = self.live.scores
        self._lists.setCurrentWidget(self.gallery)
        self.gallery.open_cases(title, cases)

    def _show_ranking(self) -> None:
        self._listed = None
        self._lists.setCurrentWidget(self.ranked)

    def _show_case(self) -> None:
        case, self.highlighted, missed = self.gallery.case, None, ""
        if case:
            corners = [case.corners, case.true_corners or case.corners]
            self.canvas.zoom_to(np.reshape(corners, (-1, 2)))
            self.canvas.setFocus()
        if case and case.detection < 0:  # selected at once, to be dragged or deleted
            same = (b for b in self.boxes.values() if b.corners == case.corners)
            missed = next((box.id for box in same if box.label == case.label), "")
        self.redraw()
        super().select(missed)

    def _acceptance(self, focused: Finding) -> Acceptance:
        workspace, scores = self.workspace, self.live.scores
        assert scores is not None
        return accept_detection(workspace.study, scores, focused.detection, workspace.annotator)

    def _accept(self) -> None:
        if self.highlighted is None:
            self.gallery.accept()
            return
        try:
            self.workspace.apply(self._acceptance(self.highlighted).change)
        except StudioError as error:
            self.workspace.warned.emit(str(error))

    def _highlight_prompt(self, focused: Finding) -> Prompt:
        try:
            hint = f"Enter {self._acceptance(focused).effect}."
        except StudioError as error:
            hint = str(error)
        return Prompt(self._focused[-1].tag, f"{hint} Esc shows every box.")

    def _export_corrections(self) -> None:
        from gcm_studio.project.exporting.corrected_labels import label_formats
        from gcm_studio.ui.compare.detections.error_analysis.label_changes_dialog import (
            LabelChangesDialog,
        )

        if formats := label_formats(self.workspace.subset):
            LabelChangesDialog(self.panel.window(), self.workspace, formats).open()
        else:
            self.workspace.warned.emit("There are no true boxes to export yet.")

    def _cancel(self) -> None:
        if not (self.selected or self.gallery.case):
            self.gallery.close_cases()
        super()._cancel()

    def _step(self, step: int) -> None:
        if self.gallery.cases:
            self.gallery.step(step)
        elif not self.go_to_next(step, lambda progress: 0 < progress.done < 1):
            self.workspace.warned.emit("No other image has an error.")
