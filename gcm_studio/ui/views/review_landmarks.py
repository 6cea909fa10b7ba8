"""Review, for landmarks: everyone's marks, their consensus, and the scores that they give."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator
from gcm_studio.project.item_review import review_item
from gcm_studio.project.landmark_rulings import Reviewing
from gcm_studio.ui.actions import Handlers
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.consensus_layer import ConsensusLayer, MarkInspector
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.live_gcm import LiveGcm
from gcm_studio.ui.panels.annotator_legend import AnnotatorLegend
from gcm_studio.ui.panels.consensus_table import ConsensusTable
from gcm_studio.ui.panels.gcm_panel import GcmPanel
from gcm_studio.ui.panels.suspect_queue import SuspectQueue
from gcm_studio.ui.views.view import ItemProgress, Prompt, View
from gcm_studio.ui.widgets.numbers import length_text
from gcm_studio.ui.widgets.panel import stacked
from gcm_studio.ui.workspace import Workspace


class ReviewLandmarks(View):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._live = workspace.shared(LiveGcm)
        self.layer = ConsensusLayer()
        self.tool = MarkInspector(lambda: self.layer, workspace.choose_landmark)
        self.legend, self.gcm = AnnotatorLegend(), GcmPanel(workspace)
        self.consensus = ConsensusTable(workspace)
        self.queue = SuspectQueue(workspace, self._show_suspect)
        self.below = stacked(self.queue, self.consensus, sizes=(3, 2))
        self.side = self._panels = stacked(self.legend, self.gcm)
        self._toured: tuple[tuple[str, str], int] | None = None  # the last place, and its SD rank
        self._live.scored.connect(self._take_snapshot)
        self._live.marks_requested.connect(self._zoom_to_marks)
        self.legend.changed.connect(self._follow_choice)
        self.legend.changed.connect(self.changed)
        self.legend.filled.connect(self._share_the_side)
        workspace.item_changed.connect(self._show_item)
        workspace.landmark_changed.connect(self._follow_choice)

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
            **{action: partial(self.queue.rule, action) for action in self.queue.buttons},
            "override": self._begin_override,
            "leave_out": self._toggle_counted,
            "cancel": self._show_everything,
        }

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self.layer.paint(painter, viewport)

    def prompt(self) -> Prompt:
        snapshot, workspace = self._live.snapshot, self.workspace
        truth = snapshot.truth
        if workspace.item not in truth.row:
            return Prompt("Reading the marks…")
        row = truth.row[workspace.item]
        if not (truth.n[row] + truth.absent[row]).any():
            return Prompt("No marks on this item yet", "Place its landmarks in Mark.")
        people = {placed.mark.annotator for placed in self.layer.review.marks}
        if self.legend.singled_out not in ("", *people):
            title = f"{self.legend.singled_out} has placed nothing on this item"
            return Prompt(title, "Esc shows everyone's marks again.")
        if workspace.landmark not in truth.column:
            hint = "Hover over a mark to see whose it is. Space steps through the suspects."
            return Prompt(f"Marked by {_people(len(people))}", hint)
        column = truth.column[workspace.landmark]
        name, sd = snapshot.study.landmarks[workspace.landmark].name, truth.sd[row, column]
        facts = [f"Placed by {_people(truth.n[row, column])}"]
        if truth.absent[row, column]:
            facts.append(f"absent for {truth.absent[row, column]}")
        facts.append("no SD yet" if np.isnan(sd) else f"SD {length_text(sd, self.layer.scale)}")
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
            self.legend.show_people(self.layer.people, self._live.snapshot.study.catalogue.left_out)
            self.changed.emit()

    def _show_item(self) -> None:
        if self.active:
            snapshot = self._live.snapshot
            self.tool.reset()
            item = snapshot.study.items.get(self.workspace.item)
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
            self.canvas.redraw()

    def _share_the_side(self) -> None:
        """The legend gets the room that it needs, up to what the scores can spare."""
        total = self._panels.height()
        spare = total // 4 if self._live.snapshot.curves else 2 * total // 3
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

    def _show_suspect(self, item: str, landmark: str, annotator: str) -> None:
        self._live.lead_to(item, landmark)
        self.legend.choose(annotator)

    def _begin_override(self) -> None:
        if self.workspace.landmark:
            self.tool.place = partial(self._override, self.workspace.landmark)
            self.workspace.told.emit("Click the landmark's true place. Esc cancels.")
        else:
            self.workspace.told.emit("Choose a landmark first.")

    def _override(self, landmark: str, point: Floats) -> None:
        workspace, reason = self.workspace, self.queue.reason.text()
        judge = Reviewing(workspace.study, workspace.item, workspace.annotator, reason)
        self.queue.reason.clear()
        workspace.apply(judge.override(landmark, point))

    def _toggle_counted(self) -> None:
        if name := self.legend.singled_out:
            counted = name in self.workspace.study.catalogue.left_out
            label = f"{'count' if counted else 'leave out'} {name}"
            self.workspace.apply(Change(label, put=(Annotator(name, counted),)))
        else:
            self.workspace.told.emit("Click a name in the legend first.")

    def _step(self, step: int) -> None:
        if self.queue.suspects:
            self.queue.step(step)
        else:
            self._step_by_sd(step)

    def _step_by_sd(self, step: int) -> None:
        truth, workspace = self._live.snapshot.truth, self.workspace
        sds = truth.sd.ravel()
        order = np.argsort(-sds, kind="stable")[: np.count_nonzero(~np.isnan(sds))]
        if not len(order):
            workspace.told.emit("No landmark has an SD yet: that takes two annotators.")
            return
        rows, columns = np.unravel_index(order, truth.sd.shape)
        rank = 0
        if self._toured is not None and self._toured[0] == (workspace.item, workspace.landmark):
            rank = (self._toured[1] + step) % len(order)
        place = (truth.items[rows[rank]], truth.landmarks[columns[rank]])
        self._toured = (place, rank)
        self._live.lead_to(*place)

    def _show_everything(self) -> None:
        self.tool.reset()
        self.legend.choose("")
        self.workspace.choose_landmark("")
        self.canvas.fit()


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"
