"""The Review tab for boxes: everyone's boxes, their consensus, and the disagreements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from msgspec import structs
from PySide6.QtCore import Qt

from gcm_studio.geometry.boxes import as_array
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxCorrection
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.project.review.correction_list import ListedCorrection
from gcm_studio.project.review.outliers.boxes import correct_boxes
from gcm_studio.project.review.outliers.outlier import TITLES, Outlier
from gcm_studio.project.team.comments import CommentSubject
from gcm_studio.text import counted
from gcm_studio.ui.boxes.box_batch import BoxBatch, BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.boxes.truth_view import TruthView
from gcm_studio.ui.browsing.list_bar import ImageRequests
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.detections.map_card import MapCard
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.view import ItemProgress, Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.review.boxes.annotators_panel import BoxAnnotatorsPanel, ConsensusSettings
from gcm_studio.ui.review.boxes.disputes_dialog import DisputesDialog
from gcm_studio.ui.review.boxes.true_box_table import TrueBoxTable
from gcm_studio.ui.review.outlier_queue import OutlierQueue
from gcm_studio.ui.widgets.panel import stacked

_STYLES = {
    "Consensus": BoxStyle("#ffffff", quiet=True),
    "Corrected": BoxStyle("#ffd84d", width=3, quiet=True),
    "Disputed": BoxStyle("#ff7a45", line=Qt.PenStyle.DashLine, quiet=True),
    "Excluded": BoxStyle("#9aa3b4", line=Qt.PenStyle.DotLine, quiet=True),
}


class ReviewBoxes(TruthView):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        **TruthView.titles_of_commands,
        "confirm": "Accept the chosen box",
        "keep": "Keep the chosen box",
        "exclude": "Exclude the chosen box",
        "next_flagged": "Next disagreement",
        "previous_flagged": "Previous disagreement",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.statuses: dict[str, str] = {}  # by box, a key of `_STYLES`
        self._marks = BoxBatch.of(())  # everyone's own boxes, which a correction leaves as they are
        self._drawn: object = None  # what that was made from
        self.team, self.settings = BoxAnnotatorsPanel(self), ConsensusSettings(self)
        self.score = MapCard(workspace)
        self.side = stacked(self.team, self.settings, self.score, sizes=(10, 0, 0))
        if workspace.in_pack:  # which holds no run
            self.score.hide()
        self.table = TrueBoxTable(self, lambda: self.statuses, self.accept)
        commands: dict[str, tuple[Callable[[], object], str]] = {
            "keep": (partial(self.correct, keep=True), "The chosen box is right (K)."),
            "exclude": (
                partial(self.correct, keep=False),
                "Take the chosen box out of the consensus (E).",
            ),
            "settle…": (self._settle_many, "Keep or exclude many disputed boxes at once."),
        }
        self.below = self.queue = OutlierQueue(workspace, "boxes", self.table, commands)
        self.queue.outlier_chosen.connect(self._show_outlier)
        self.queue.correction_chosen.connect(self._show_correction)
        self.queue.changed.connect(self._follow_queue)
        self.refreshed.connect(self._offer_corrections)
        workspace.shared(ImageRequests).box_asked.connect(self.show_box)
        workspace.study_changed.connect(self._find_outliers)

    def enter(self) -> None:
        super().enter()
        self._find_outliers()

    def select(self, box: str) -> None:
        if box != self.selected or not box:
            self.queue.deselect()
        super().select(box)

    def select_also(self, boxes: Sequence[str]) -> None:
        """Not excluded boxes, which an edit would bring back."""
        super().select_also([box for box in boxes if self.statuses[box] != "Excluded"])

    def show_box(self, box: str) -> None:
        """An annotator's own box stands for the one that it is part of."""
        holders = (one.id for one in self.boxes.values() if box in one.members)
        super().show_box(box if box in self.boxes else next(holders, ""))

    def comment_subject(self) -> CommentSubject:
        if (outlier := self.queue.current) and outlier.boxes:
            return CommentSubject(boxes=outlier.boxes)
        chosen = self.boxes.get(self.selected)
        return CommentSubject(boxes=chosen.members if chosen else ())

    def adding(self, state: BoxState) -> Change:
        return self._with_reason(super().adding(state))

    def editing(self, box: str, state: BoxState) -> Change:
        return self._with_reason(super().editing(box, state))

    def deleting(self, box: str) -> Change:
        return self._with_reason(super().deleting(box))

    def editable(self, truth: BoxTruth) -> tuple[TrueBox, ...]:
        self.statuses = {
            **{box.id: "Corrected" if box.correction else "Consensus" for box in truth.boxes},
            **{box.id: "Disputed" for box in truth.disputed},
            **{box.id: "Excluded" for box in truth.rejected},
        }
        return (*truth.disputed, *truth.boxes, *truth.rejected)

    def style(self, box: str) -> BoxStyle:
        return _STYLES[self.statuses.get(box, "Corrected")]

    def drawn(self, box: str) -> DrawnBox:
        plain, status = super().drawn(box), self.statuses.get(box, "Corrected")
        if status in ("Disputed", "Excluded"):
            return plain._replace(tag=f"{status}: {plain.tag}")
        return plain

    def make_layer(self) -> BoxLayer:
        styles = {
            name: BoxStyle(series_colour(index).name(), width=1.5, annotator=index)
            for index, name in enumerate(self.workspace.study.annotators)
        }
        boxes, left_out = self.workspace.data.boxes, self.workspace.study.catalogue.left_out
        if self._drawn != (boxes, left_out, styles):
            self._drawn = (boxes, left_out, styles)
            marks = [box for box in boxes if box.repeat == 1 and box.annotator not in left_out]
            corners = as_array(map(corners_of, marks))
            self._marks = BoxBatch(corners, [styles[box.annotator] for box in marks])
        outlier = self.queue.current
        flagged = outlier.boxes if outlier and outlier.kind != "disputed" else ()
        highlighted = [
            DrawnBox(
                corners_of(box),
                styles[box.annotator]._replace(width=4),
                f"{box.annotator}: {self.class_name(box.label)}",
            )
            for box in boxes
            if box.id in flagged
        ]
        return BoxLayer([self._marks, self.batch(step=-1), BoxBatch.of(highlighted)], _STYLES)

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "confirm": self.accept,
            "keep": partial(self.correct, keep=True),
            "exclude": partial(self.correct, keep=False),
            "next_flagged": partial(self._step, 1),
            "previous_flagged": partial(self._step, -1),
        }

    def prompt(self) -> Prompt:
        if several := self.selection_prompt():
            return several
        truth = self.truth_of(self.workspace.item)
        if (outlier := self.queue.current) and outlier.kind != "disputed":
            title = f"{TITLES[outlier.kind]}: {outlier.what}, by {outlier.annotator}"
            keys = "K opens it" if outlier.conflict else "K keeps, E excludes"
            return Prompt(title, f"{outlier.why}. {keys}.")
        if self.statuses.get(self.selected) == "Disputed":
            votes = f"drawn by {self.boxes[self.selected].n} of {len(truth.annotators)}"
            hint = "K or Enter makes it true, E or Delete excludes it. Space: next disagreement."
            return Prompt(f"{self.drawn(self.selected).tag}, {votes}", hint)
        if self.selected:
            hint = "Any change here is a correction: the annotators' own boxes stay as drawn."
            return Prompt(self.drawn(self.selected).tag, hint)
        if not truth.scored:
            return Prompt("Nobody has marked this image", "Draw in Mark, or press D for the next.")
        hint = "Space: next disagreement. Click a box to correct it, or drag to add one."
        return Prompt(f"{len(truth.boxes):,} true, {len(truth.disputed):,} disputed", hint)

    def progress(self, item: str) -> ItemProgress:
        truth = self.truth_of(item)
        if truth.disputed:
            return ItemProgress(f"{len(truth.disputed):,} disputed", 0.5, flagged=True)
        if not truth.scored:
            return ItemProgress("not marked")
        return ItemProgress(counted(len(truth.boxes), "true box"), 1.0)

    def accept(self) -> None:
        if boxes := [b for b in self.selection if self.statuses[b] in ("Disputed", "Excluded")]:
            changes = [self.editing(box, self.states[box]) for box in boxes]
            self.store_all("accept", changes, select=True)

    def correct(self, *, keep: bool) -> None:
        """Keep or exclude the chosen disagreement's boxes or, with none, the selected box."""
        if self.queue.opens_conflict():
            return
        outlier, box = self.queue.current, self.subject
        if outlier and outlier.kind != "disputed":
            self.queue.settle(self._on_drawn(outlier.boxes, keep=keep))
        elif len(self.selection) > 1:
            (self.accept if keep else self.delete)()
        elif not box:
            self.workspace.warned.emit("Click a box first, or press Space for a disagreement.")
        elif not keep:
            self.queue.settle(self.deleting(box))
        elif self.statuses[box] == "Consensus":
            self.queue.settle(self._on_drawn(self.boxes[box].members, keep=True))
        elif self.statuses[box] == "Excluded":
            # They rejoin their group: to accept them alone would put them in its place.
            correction = self.boxes[box].correction
            assert correction is not None
            kept = self._on_drawn(correction.set_aside, keep=True)
            self.queue.settle(replace(kept, delete=(correction,)))
        else:
            self.queue.settle(self.editing(box, self.states[box]))

    def _on_drawn(self, boxes: tuple[str, ...], *, keep: bool) -> Change:
        at = self.workspace
        return self._with_reason(correct_boxes(at.study, at.item, boxes, at.annotator, keep=keep))

    def _with_reason(self, change: Change) -> Change:
        if not (reason := self.queue.take_reason()):
            return change
        put = (
            structs.replace(record, reason=reason) if isinstance(record, BoxCorrection) else record
            for record in change.put
        )
        return replace(change, put=tuple(put))

    def _find_outliers(self) -> None:
        if self.active:
            self.queue.refresh()

    def _follow_queue(self) -> None:
        if self.active:
            self.redraw()
            self._offer_corrections()
            self.changed.emit()

    def _offer_corrections(self) -> None:
        for name in ("keep", "exclude"):
            self.queue.buttons[name].setEnabled(bool(self.subject or self.queue.current))

    def _settle_many(self) -> None:
        DisputesDialog(self.queue, self.workspace, self.truth_of).open()

    def _step(self, step: int) -> None:
        self.queue.step(step, partial(self.workspace.warned.emit, "No box looks wrong."))

    def _show_outlier(self, outlier: Outlier) -> None:
        self._show_boxes(outlier.item, outlier.true_box, outlier.boxes)

    def _show_correction(self, listed: ListedCorrection) -> None:
        if isinstance(correction := listed.first, BoxCorrection):
            self._show_boxes(
                correction.item, correction.id, (*correction.set_aside, *correction.kept)
            )

    def _show_boxes(self, item: str, true_box: str, drawn: tuple[str, ...]) -> None:
        self.workspace.go_to(item)
        self.select(true_box)
        corners = [corners_of(box) for box in self.workspace.data.boxes if box.id in drawn]
        corners += [self.states[true_box].corners] if self.selected else []
        if corners:
            self.canvas.zoom_to(np.reshape(corners, (-1, 2)))
