"""The Review tab for landmarks: everyone's marks, their consensus, and the live gcm."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.model.records import LandmarkCorrection
from gcm_studio.project.review.correction_list import ListedCorrection
from gcm_studio.project.review.item_review import PlacedMark, review_item
from gcm_studio.project.review.landmark_corrections import Slot, slot_of
from gcm_studio.project.review.outliers.outlier import TITLES, Outlier
from gcm_studio.project.team.comments import Addressee, CommentSubject
from gcm_studio.text import counted
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.gcm.gcm_panel import GcmPanel
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.landmark_sheet import LandmarkSheet
from gcm_studio.ui.review.landmarks.consensus_layer import ConsensusLayer, MarkInspector
from gcm_studio.ui.review.landmarks.consensus_table import ConsensusTable
from gcm_studio.ui.review.landmarks.correcting import LandmarkCorrector
from gcm_studio.ui.review.landmarks.review_sheet import ReviewSheet
from gcm_studio.ui.review.landmarks.trace_layer import TraceLayer
from gcm_studio.ui.widgets.numbers import length_text
from gcm_studio.ui.widgets.panel import stacked


@dataclass(frozen=True)
class _Stop:
    """Where Space last went, on its way through the widest SDs."""

    item: str
    landmark: str
    rank: int


class ReviewLandmarks(View):
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "next_flagged": "Next outlier",
        "previous_flagged": "Previous outlier",
        "cancel": "Show the whole specimen",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._live = workspace.shared(LiveGcm)
        self.layer, self.traces = ConsensusLayer(), TraceLayer()
        self.tool = MarkInspector(lambda: self.layer, self._pick)
        self.gcm, self.consensus = GcmPanel(workspace), ConsensusTable(workspace)
        self.corrector = LandmarkCorrector(self, self.tool, self.consensus, self.select_marks)
        self.legend = self.corrector.legend
        self.below = self.queue = self.corrector.queue
        self.side = self._panels = stacked(self.legend, self.gcm)
        self.sheet = LandmarkSheet(self, ReviewSheet(workspace))
        self._last_stop: _Stop | None = None
        workspace.study_changed.connect(self.gcm.hide_without_curves)
        self.gcm.hide_without_curves()
        self._live.scored.connect(self._take_snapshot)
        self._live.marks_requested.connect(self._zoom_to_marks)
        self.queue.outlier_chosen.connect(self._show_outlier)
        self.queue.correction_chosen.connect(self._show_correction)
        self.queue.changed.connect(self._follow_choice)
        self.legend.changed.connect(self._deselect)
        self.legend.filled.connect(self._share_the_side, Qt.ConnectionType.QueuedConnection)
        workspace.item_changed.connect(self._deselect)
        workspace.item_changed.connect(self._show_item)
        workspace.landmark_changed.connect(self._deselect)

    def enter(self) -> None:
        self.canvas.use(self.tool, [self])
        self.workspace.choose_landmark("")
        self._take_snapshot()

    def handlers(self) -> Handlers:
        return {
            "next_landmark": partial(self._step_landmark, 1),
            "previous_landmark": partial(self._step_landmark, -1),
            "next_flagged": partial(self._step, 1),
            "previous_flagged": partial(self._step, -1),
            "keep": self.corrector.keep,
            "exclude": self.corrector.exclude,
            "swap": self.corrector.swap,
            "override": self.corrector.override,
            "absent": self.corrector.correct_to_absent,
            "leave_out": self.corrector.toggle_counted,
            "cancel": self._show_everything,
        }

    def comment_subject(self) -> CommentSubject:
        whose = (Addressee(slot.annotator, slot.repeat) for slot in self.corrector.slots)
        named = Addressee(self.legend.singled_out) if self.legend.singled_out else None
        return CommentSubject(self.workspace.landmark, chosen=next(whose, named))

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self.traces.paint(painter, viewport, self.layer.symbols, self.layer.singled_out)
        self.layer.paint(painter, viewport)

    def prompt(self) -> Prompt:
        truth, workspace = self._live.snapshot.truth, self.workspace
        if workspace.item not in truth.row:
            return Prompt("Reading the marks…")
        if self.tool.place:
            return self.corrector.request
        if outlier := self.queue.current:
            return _outlier_prompt(outlier)
        row = truth.row[workspace.item]
        if not ((truth.n[row] + truth.absent[row]).any() or self.traces.traces):
            return Prompt("No marks on this specimen yet", "Place its landmarks in Mark.")
        annotators = {placed.mark.annotator for placed in self.layer.review.marks}
        annotators |= {annotator for annotator, *_ in self.traces.traces}
        if self.legend.singled_out not in ("", *annotators):
            title = f"{self.legend.singled_out} has placed nothing on this specimen"
            return Prompt(title, "Esc shows everyone's marks again.")
        if workspace.landmark not in truth.column:
            hint = "+ is the mean, shading 1 SD. Click a mark to correct it. Space: next outlier."
            return Prompt(f"Marked by {counted(len(annotators), 'annotator')}", hint)
        return self._landmark_prompt(row, truth.column[workspace.landmark])

    def _landmark_prompt(self, row: int, column: int) -> Prompt:
        study, truth = self._live.snapshot.study, self._live.snapshot.truth
        name, sd = study.landmarks[self.workspace.landmark].name, truth.sd[row, column]
        facts = [f"Placed by {counted(truth.n[row, column], 'annotator')}"]
        if truth.absent[row, column]:
            facts.append(f"absent for {truth.absent[row, column]}")
        scale, on_image = self.layer.scale, self.layer.on_image
        facts.append("no SD yet" if np.isnan(sd) else f"SD {length_text(sd, scale, on_image)}")
        if truth.overridden[row, column]:
            facts.append("overridden" if truth.n[row, column] else "corrected to absent")
        title = f"{column + 1} of {len(truth.landmarks)}: {name}"
        return Prompt(title, f"{', '.join(facts)}. Esc shows the whole specimen.")

    def progress(self, item: str) -> ItemProgress:
        truth = self._live.snapshot.truth
        if item not in truth.row:
            return ItemProgress()
        votes = truth.n[truth.row[item]] + truth.absent[truth.row[item]]
        if not votes.any():
            return ItemProgress("not marked")
        return ItemProgress(counted(votes.max(), "annotator"), float((votes > 0).mean()))

    def _take_snapshot(self) -> None:
        if self.active:
            self._show_item()
            self.queue.refresh()
            self.legend.show_annotators(
                self.layer.symbols, self._live.snapshot.study.catalogue.left_out
            )
            self.changed.emit()

    def _show_item(self) -> None:
        if self.active:
            snapshot = self._live.snapshot
            item = snapshot.study.items.get(self.workspace.item)
            self.tool.leave()
            self.traces = TraceLayer.of(snapshot.study, self.workspace.item)
            self.layer = ConsensusLayer(
                review_item(snapshot.study, snapshot.truth, self.workspace.item),
                snapshot.study.landmarks,
                {name: index for index, name in enumerate(snapshot.annotators)},
                scale=item.scale if item else None,
                on_image=bool(item and item.image),
            )
            self._follow_choice()

    def _follow_choice(self) -> None:
        if self.active:
            chosen, annotator = self.workspace.landmark, self.legend.singled_out
            self.layer = replace(self.layer, chosen=chosen, singled_out=annotator)
            self.layer = replace(self.layer, selected=self.corrector.slots)
            self._offer_corrections()
            self.canvas.redraw()
            self.changed.emit()

    def _offer_corrections(self) -> None:
        for action in ("keep", "exclude", "swap"):
            self.queue.buttons[action].setEnabled(bool(self.layer.selected or self.queue.current))
        self.queue.buttons["override"].setEnabled(bool(self.layer.chosen))
        self.queue.withhold("override" if self.corrector.on_mirror_image else "not mirrored")
        annotator = self.corrector.annotator
        self.legend.offer(annotator, left_out=annotator in self.workspace.study.catalogue.left_out)

    def select_marks(self, landmark: str, slots: tuple[Slot, ...], singled_out: str) -> None:
        """Choose a landmark of this specimen, and select marks."""
        self.workspace.choose_landmark(landmark)
        self.legend.choose(singled_out)
        self.corrector.picked = slots
        self._follow_choice()

    def _deselect(self) -> None:
        self.corrector.picked = ()
        self.tool.reset()
        self.queue.deselect()
        self._follow_choice()

    def _pick(self, placed: PlacedMark | None) -> None:
        annotator = self.legend.singled_out
        if placed is None:
            self.select_marks("", (), annotator)
        else:
            own = annotator == placed.mark.annotator
            self.select_marks(placed.mark.landmark, (placed.slot,), annotator if own else "")

    def _share_the_side(self) -> None:
        """The legend gets the room that it needs, up to what the scores can spare."""
        if self.workspace.preferences.text("side/review_landmarks"):
            return  # the user has chosen
        total = self._panels.height()
        spare = total // 3 if self._live.snapshot.curves else 2 * total // 3
        height = min(self.legend.full_height(), spare)
        self._panels.setSizes([height, total - height])

    def _zoom_to_marks(self) -> None:
        points = self.layer.review.points_of(self.workspace.landmark)
        if len(points):
            self.canvas.zoom_to(points)
        else:
            self.canvas.fit()

    def _step_landmark(self, step: int) -> None:
        self.workspace.step_landmark(step)
        if spread := self.layer.review.spreads.get(self.workspace.landmark):
            self.canvas.reveal(spread.mean)

    def _show_outlier(self, outlier: Outlier) -> None:
        if outlier.item:
            self._show_marks(outlier.item, outlier.slots)

    def _show_correction(self, listed: ListedCorrection) -> None:
        slots = (slot_of(one) for one in listed.records if isinstance(one, LandmarkCorrection))
        self._show_marks(listed.first.item, tuple(slots))

    def _show_marks(self, item: str, slots: tuple[Slot, ...]) -> None:
        """An override's slot names no annotator."""
        self.workspace.go_to(item)
        own = tuple(slot for slot in slots if slot.annotator)
        landmarks = [slot.landmark for slot in slots]
        annotator = next((annotator for annotator, _, _ in own), "")
        self.select_marks(landmarks[0] if len(landmarks) == 1 else "", own, annotator)
        selected, spreads = self.layer.selected_marks, self.layer.review.spreads
        means = [
            spreads[one.mark.landmark].mean for one in selected if one.mark.landmark in spreads
        ]
        if selected:
            self.canvas.zoom_to(np.array([*means, *(one.point for one in selected)]))
        else:
            self._zoom_to_marks()

    def _step(self, step: int) -> None:
        self.queue.step(step, partial(self._step_by_sd, step))

    def _step_by_sd(self, step: int) -> None:
        truth, workspace = self._live.snapshot.truth, self.workspace
        sds = truth.sd.ravel()
        order = np.argsort(-sds, kind="stable")[: np.count_nonzero(~np.isnan(sds))]
        if not len(order):
            workspace.warned.emit("No landmark has an SD yet: that takes two annotators.")
            return
        rows, columns = np.unravel_index(order, truth.sd.shape)
        last, rank = self._last_stop, 0
        if last and (last.item, last.landmark) == (workspace.item, workspace.landmark):
            rank = (last.rank + step) % len(order)
        self._last_stop = _Stop(truth.items[rows[rank]], truth.landmarks[columns[rank]], rank)
        self._live.show_marks_at(self._last_stop.item, self._last_stop.landmark)

    def _show_everything(self) -> None:
        self.select_marks("", (), "")
        self.canvas.fit()


def _outlier_prompt(outlier: Outlier) -> Prompt:
    if outlier.is_mirrored_specimen:
        swaps = ", S swaps left and right" if "swapped" in outlier.why else ""
        keys = f"K keeps it, reflected in statistics; O: not mirrored; E excludes{swaps}."
        return Prompt("A mirror image of the other specimens", keys)
    what = "the marks" if outlier.kind == "incomplete" else outlier.what  # a long list of names
    keys = "K keeps, E excludes, S swaps" if outlier.kind == "swap" else "K keeps, E excludes"
    title = f"{TITLES[outlier.kind]}: {what} by {outlier.annotator}"
    return Prompt(title, f"{outlier.why}. {'K opens it' if outlier.conflict else keys}.")
