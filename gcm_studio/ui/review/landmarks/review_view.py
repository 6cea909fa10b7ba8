"""Review, for landmarks: everyone's marks, their consensus, and the scores that they give."""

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
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.gcm.gcm_panel import GcmPanel
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.review.landmarks.annotator_legend import AnnotatorLegend
from gcm_studio.ui.review.landmarks.consensus_layer import ConsensusLayer, MarkInspector
from gcm_studio.ui.review.landmarks.consensus_table import ConsensusTable
from gcm_studio.ui.review.landmarks.correcting import LandmarkCorrector
from gcm_studio.ui.review.outlier_queue import OutlierQueue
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
        "next_flagged": "Next suspect",
        "previous_flagged": "Previous suspect",
        "cancel": "Show the whole item",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._live = workspace.shared(LiveGcm)
        self.layer = ConsensusLayer()
        self.judge = judge = LandmarkCorrector(self)
        self.tool = MarkInspector(lambda: self.layer, self._pick)
        self.legend, self.gcm = AnnotatorLegend(judge.toggle_counted), GcmPanel(workspace)
        self.consensus = ConsensusTable(workspace)
        commands = {
            "keep": (judge.keep, "The chosen mark is right, and leaves the queue (K)."),
            "exclude": (judge.exclude, "Take the chosen mark out of the consensus (E)."),
            "swap": (judge.swap, "Count two marks of one person for each other (S)."),
            "override": (judge.override, "Click the true place (O), or call it absent (M)."),
        }
        self.below = self.queue = OutlierQueue(workspace, "landmarks", self.consensus, commands)
        self.side = self._panels = stacked(self.legend, self.gcm)
        self._toured: _Stop | None = None
        self._live.scored.connect(self._take_snapshot)
        self._live.marks_requested.connect(self._zoom_to_marks)
        self.queue.outlier_chosen.connect(self._show_outlier)
        self.queue.correction_chosen.connect(self._show_correction)
        self.queue.changed.connect(self._follow_choice)
        self.legend.changed.connect(self._let_go)
        self.legend.filled.connect(self._share_the_side, Qt.ConnectionType.QueuedConnection)
        workspace.item_changed.connect(self._let_go)
        workspace.item_changed.connect(self._show_item)
        workspace.landmark_changed.connect(self._let_go)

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
            "keep": self.judge.keep,
            "exclude": self.judge.exclude,
            "swap": self.judge.swap,
            "override": self.judge.override,
            "absent": self.judge.correct_to_absent,
            "leave_out": self.judge.toggle_counted,
            "cancel": self._show_everything,
        }

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self.layer.paint(painter, viewport)

    def prompt(self) -> Prompt:
        truth, workspace = self._live.snapshot.truth, self.workspace
        if workspace.item not in truth.row:
            return Prompt("Reading the marks…")
        if self.tool.place:
            return self.judge.asking
        if outlier := self.queue.current:
            return _outlier_prompt(outlier)
        row = truth.row[workspace.item]
        if not (truth.n[row] + truth.absent[row]).any():
            return Prompt("No marks on this item yet", "Place its landmarks in Mark.")
        people = {placed.mark.annotator for placed in self.layer.review.marks}
        if self.legend.singled_out not in ("", *people):
            title = f"{self.legend.singled_out} has placed nothing on this item"
            return Prompt(title, "Esc shows everyone's marks again.")
        if workspace.landmark not in truth.column:
            hint = "+ is the mean, shading 1 SD. Click a mark to rule on it. Space: next suspect."
            return Prompt(f"Marked by {_people(len(people))}", hint)
        return self._landmark_prompt(row, truth.column[workspace.landmark])

    def _landmark_prompt(self, row: int, column: int) -> Prompt:
        study, truth = self._live.snapshot.study, self._live.snapshot.truth
        name, sd = study.landmarks[self.workspace.landmark].name, truth.sd[row, column]
        facts = [f"Placed by {_people(truth.n[row, column])}"]
        if truth.absent[row, column]:
            facts.append(f"absent for {truth.absent[row, column]}")
        facts.append("no SD yet" if np.isnan(sd) else f"SD {length_text(sd, self.layer.scale)}")
        if truth.overridden[row, column]:
            facts.append("overridden" if truth.n[row, column] else "ruled absent")
        title = f"{column + 1} of {len(truth.landmarks)}: {name}"
        return Prompt(title, f"{', '.join(facts)}. Esc shows the whole item.")

    def progress(self, item: str) -> ItemProgress:
        truth = self._live.snapshot.truth
        if item not in truth.row:
            return ItemProgress()
        votes = truth.n[truth.row[item]] + truth.absent[truth.row[item]]
        if not votes.any():
            return ItemProgress("not marked")
        return ItemProgress(_people(votes.max()), float((votes > 0).mean()))

    def _take_snapshot(self) -> None:
        if self.active:
            self._show_item()
            self.queue.refresh()
            self.legend.show_annotators(
                self.layer.people, self._live.snapshot.study.catalogue.left_out
            )
            self.changed.emit()

    def _show_item(self) -> None:
        if self.active:
            snapshot = self._live.snapshot
            item = snapshot.study.items.get(self.workspace.item)
            self.tool.leave()
            self.layer = ConsensusLayer(
                review_item(snapshot.study, snapshot.truth, self.workspace.item),
                snapshot.study.landmarks,
                {name: person for person, name in enumerate(snapshot.annotators)},
                scale=item.scale if item else None,
            )
            self._follow_choice()

    def _follow_choice(self) -> None:
        if self.active:
            chosen, person = self.workspace.landmark, self.legend.singled_out
            self.layer = replace(self.layer, chosen=chosen, singled_out=person)
            self.layer = replace(self.layer, held=self.judge.slots)
            self._offer_corrections()
            self.canvas.redraw()
            self.changed.emit()

    def _offer_corrections(self) -> None:
        for action in ("keep", "exclude", "swap"):
            self.queue.buttons[action].setEnabled(bool(self.layer.held or self.queue.current))
        self.queue.buttons["override"].setEnabled(bool(self.layer.chosen))
        person = self.judge.person
        self.legend.offer(person, left_out=person in self.workspace.study.catalogue.left_out)

    def hold(self, landmark: str, slots: tuple[Slot, ...], singled_out: str) -> None:
        """Choose a landmark of this item, and take marks in hand."""
        self.workspace.choose_landmark(landmark)
        self.legend.choose(singled_out)
        self.judge.picked = slots
        self._follow_choice()

    def _let_go(self) -> None:
        self.judge.picked = ()
        self.tool.reset()
        self.queue.let_go()
        self._follow_choice()

    def _pick(self, placed: PlacedMark | None) -> None:
        person = self.legend.singled_out
        if placed is None:
            self.hold("", (), person)
        else:
            own = person == placed.mark.annotator
            self.hold(placed.mark.landmark, (placed.slot,), person if own else "")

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
        person = next((person for person, _, _ in own), "")
        self.hold(landmarks[0] if len(landmarks) == 1 else "", own, person)
        held, spreads = self.layer.in_hand, self.layer.review.spreads
        means = [spreads[one.mark.landmark].mean for one in held if one.mark.landmark in spreads]
        if held:
            self.canvas.zoom_to(np.array([*means, *(one.point for one in held)]))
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
        last, rank = self._toured, 0
        if last and (last.item, last.landmark) == (workspace.item, workspace.landmark):
            rank = (last.rank + step) % len(order)
        self._toured = _Stop(truth.items[rows[rank]], truth.landmarks[columns[rank]], rank)
        self._live.show_marks_at(self._toured.item, self._toured.landmark)

    def _show_everything(self) -> None:
        self.hold("", (), "")
        self.canvas.fit()


def _outlier_prompt(outlier: Outlier) -> Prompt:
    what = "the pass" if outlier.kind == "incomplete" else outlier.what  # a long list of names
    keys = "K keeps, E excludes, S swaps" if outlier.kind == "swap" else "K keeps, E excludes"
    title = f"{TITLES[outlier.kind]}: {what} by {outlier.annotator}"
    return Prompt(title, f"{outlier.why}. {'K opens it' if outlier.conflict else keys}.")


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"
