"""The landmark marks that the reviewer has in hand, and the rulings on them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot
from gcm_studio.ui.core.view import Prompt

if TYPE_CHECKING:
    from gcm_studio.ui.review.landmarks.review_view import ReviewLandmarks

_PARTNER_PIXELS = 25.0  # how near a click must come to the other mark of a swap


class LandmarkCorrector:
    def __init__(self, view: "ReviewLandmarks") -> None:
        self._view, self._workspace = view, view.workspace
        self.picked: tuple[Slot, ...] = ()  # by a click, or from a list
        self.asking = Prompt("")  # while the tool waits for a click

    @property
    def slots(self) -> tuple[Slot, ...]:
        """What was picked or, failing that, the singled-out person's marks of the landmark."""
        view = self._view
        if self.picked or not (view.legend.singled_out and self._workspace.landmark):
            return self.picked
        return tuple(one.slot for one in view.layer.review.marks if view.layer.in_focus(one))

    @property
    def person(self) -> str:
        return self._view.legend.singled_out or next((who for who, _, _ in self.picked), "")

    def keep(self) -> None:
        if self._ready("keep"):
            self._view.queue.settle(self._reviewing().keep(self.slots))

    def exclude(self) -> None:
        if self._ready("exclude"):
            reviewing, slots, outlier = self._reviewing(), self.slots, self._view.queue.current
            if outlier and outlier.kind == "incomplete":
                slots += tuple(reviewing.slots_of(outlier.annotator, slots[0].repeat))
            self._view.queue.settle(reviewing.exclude(slots))

    def swap(self) -> None:
        if not self._ready("swap"):
            return
        view, slot, outlier = self._view, self.slots[0], self._view.queue.current
        if outlier and outlier.kind == "swap":
            self._swap(slot, self.slots[1].landmark)
            return
        person = slot.annotator
        view.hold("", (slot,), person)
        view.canvas.fit()
        self._ask(f"Click the mark of {person} to swap it with", partial(self._swap_at, slot))

    def override(self) -> None:
        if landmark := self._landmark():
            name = self._workspace.study.landmarks[landmark].name
            self._ask(f"Click the true place of {name}", partial(self._override, landmark))

    def correct_to_absent(self) -> None:
        if landmark := self._landmark():
            self._override(landmark, None)

    def toggle_counted(self) -> None:
        if name := self.person:
            counted = name in self._workspace.study.catalogue.left_out
            label = f"{'count' if counted else 'leave out'} {name}"
            self._workspace.apply(Change(label, put=(Annotator(name, counted),)))
        else:
            self._workspace.warned.emit("Click a name in the legend first.")

    def _ready(self, verb: str) -> bool:
        if self._view.queue.opens_conflict():
            return False
        if not self.slots:
            self._workspace.warned.emit(f"Click a mark to {verb}, or press Space for a suspect.")
        return bool(self.slots)

    def _landmark(self) -> str:
        if not self._workspace.landmark:
            self._workspace.warned.emit("Choose a landmark first.")
        return self._workspace.landmark

    def _reviewing(self) -> ItemCorrections:
        workspace, reason = self._workspace, self._view.queue.take_reason()
        return ItemCorrections(workspace.study, workspace.item, workspace.annotator, reason)

    def _ask(self, title: str, take: Callable[[Floats], None]) -> None:
        self.asking, self._view.tool.place = Prompt(title, "Esc cancels."), take
        self._view.changed.emit()

    def _override(self, landmark: str, point: Floats | None) -> None:
        self._view.tool.reset()
        self._workspace.apply(self._reviewing().override(landmark, point))

    def _swap_at(self, slot: Slot, point: Floats) -> None:
        person, landmark, repeat = slot
        layer, scale = self._view.layer, self._view.canvas.viewport.scale
        pixels = np.hypot(*(layer.points - point).T) * scale
        for index in np.argsort(pixels)[: np.count_nonzero(pixels < _PARTNER_PIXELS)]:
            owner, partner, its_repeat = layer.review.marks[index].slot
            if (owner, its_repeat) == (person, repeat) and partner != landmark:
                self._swap(slot, partner)
                return
        self._ask(f"Click another mark of {person}", partial(self._swap_at, slot))

    def _swap(self, slot: Slot, partner: str) -> None:
        try:
            self._view.queue.settle(self._reviewing().swap(slot, partner))
        except StudioError as error:
            self._workspace.warned.emit(str(error))
            self._view.changed.emit()
