"""Review, for boxes: everyone's boxes, their consensus, and the disputes to settle."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from gcm_studio.metrics.box_consensus import TrueBox, corners_of
from gcm_studio.project.box_changes import withdraw_rulings
from gcm_studio.project.box_truth import BoxTruth
from gcm_studio.ui.actions import Handlers
from gcm_studio.ui.canvas.box_layer import BoxLayer, BoxLook, DrawnBox
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.panels.box_team import BoxTeam, ConsensusSettings
from gcm_studio.ui.panels.map_card import MapCard
from gcm_studio.ui.panels.true_box_table import TrueBoxTable
from gcm_studio.ui.theme import series_colour
from gcm_studio.ui.views.truth_view import TruthView
from gcm_studio.ui.views.view import ItemProgress, Prompt
from gcm_studio.ui.widgets.panel import stacked
from gcm_studio.ui.workspace import Workspace

_LOOKS = {
    "Consensus": BoxLook("#ffffff", quiet=True),
    "Ruled": BoxLook("#ffd84d", width=3, quiet=True),
    "Disputed": BoxLook("#ff7a45", line=Qt.PenStyle.DashLine, quiet=True),
    "Rejected": BoxLook("#9aa3b4", line=Qt.PenStyle.DotLine, quiet=True),
}


class ReviewBoxes(TruthView):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.standings: dict[str, str] = {}  # by box, a key of `_LOOKS`
        self.team, self.settings = BoxTeam(self), ConsensusSettings(self)
        self.score = MapCard(workspace)
        self.side = stacked(self.team, self.settings, self.score, sizes=(10, 0, 0))
        self.below = self.table = TrueBoxTable(self)

    def editable(self, truth: BoxTruth) -> tuple[TrueBox, ...]:
        self.standings = {
            **{box.id: "Ruled" if box.ruling else "Consensus" for box in truth.boxes},
            **{box.id: "Disputed" for box in truth.disputed},
            **{box.id: "Rejected" for box in truth.rejected},
        }
        return (*truth.disputed, *truth.boxes, *truth.rejected)

    def look(self, box: str) -> BoxLook:
        return _LOOKS[self.standings.get(box, "Ruled")]

    def drawn(self, box: str) -> DrawnBox:
        plain, standing = super().drawn(box), self.standings.get(box, "Ruled")
        if standing in ("Disputed", "Rejected"):
            return plain._replace(tag=f"{standing}: {plain.tag}")
        return plain

    def make_layer(self) -> BoxLayer:
        looks = {
            name: BoxLook(series_colour(person).name(), width=1.5, person=person)
            for person, name in enumerate(self.workspace.study.annotators)
        }
        left_out = self.workspace.study.catalogue.left_out
        marks = [
            DrawnBox(corners_of(box), looks[box.annotator])
            for box in self.workspace.data.boxes
            if box.repeat == 1 and box.annotator not in left_out
        ]
        fused = [self.drawn(box) for box in reversed(self.ids)]
        return BoxLayer([*marks, *fused], _LOOKS)

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "confirm": self.accept,
            "next_flagged": partial(self._step_disputes, 1),
            "previous_flagged": partial(self._step_disputes, -1),
        }

    def prompt(self) -> Prompt:
        truth = self.truth_of(self.workspace.item)
        if self.standings.get(self.selected) == "Disputed":
            votes = f"drawn by {self.boxes[self.selected].n} of {len(truth.annotators)}"
            hint = "Enter accepts it, Delete rejects it, Space goes to the next dispute."
            return Prompt(f"{self.drawn(self.selected).tag}, {votes}", hint)
        if self.selected:
            hint = "Any change here is a ruling: the annotators' own boxes stay as drawn."
            return Prompt(self.drawn(self.selected).tag, hint)
        if not truth.scored:
            return Prompt("Nobody has marked this image", "Draw in Mark, or press D for the next.")
        hint = "Space steps through the disputes. Click a box to correct it, or drag to add one."
        return Prompt(f"{len(truth.boxes):,} true, {len(truth.disputed):,} disputed", hint)

    def progress(self, item: str) -> ItemProgress:
        truth = self.truth_of(item)
        if truth.disputed:
            return ItemProgress(f"{len(truth.disputed):,} disputed", 0.5, flagged=True)
        if not truth.scored:
            return ItemProgress("not marked")
        return ItemProgress(f"{len(truth.boxes):,} true, n = {len(truth.annotators)}", 1.0)

    def accept(self) -> None:
        if self.standings.get(self.selected) in ("Disputed", "Rejected"):
            self.store(self.editing(self.selected, self.states[self.selected]))

    def withdraw(self) -> None:
        if self.subject and (ruling := self.boxes[self.subject].ruling):
            self.workspace.apply(withdraw_rulings(self.workspace.item, ruling))

    def _step_disputes(self, step: int) -> None:
        here = self._disputes(step)
        ahead = here[here.index(self.selected) + 1 :] if self.selected in here else here
        if not ahead:
            self.go_to_next(step, lambda item: bool(self.truth_of(item).disputed))
            ahead = self._disputes(step)
        if ahead:
            self.select(ahead[0])
            self.canvas.zoom_to(np.reshape(self.states[ahead[0]].corners, (2, 2)))
        else:
            self.workspace.told.emit("No box is disputed.")

    def _disputes(self, step: int) -> list[str]:
        return [box for box in self.ids if self.standings[box] == "Disputed"][::step]
