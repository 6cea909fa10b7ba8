"""The landmark marks that the reviewer has selected, and the commands that correct them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot, slot_of
from gcm_studio.project.review.mirror_corrections import decide_mirroring, swap_sides
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.review.landmarks.annotator_legend import AnnotatorLegend
from gcm_studio.ui.review.landmarks.consensus_layer import MarkInspector
from gcm_studio.ui.review.outlier_queue import OutlierQueue
from gcm_studio.ui.widgets.panel import Panel

_PARTNER_PIXELS = 25.0  # how near a click must come to the other mark of a swap


class LandmarkCorrector:
    """Owns the queue and the legend, whose buttons are its commands."""

    def __init__(
        self,
        view: View,
        tool: MarkInspector,
        details: Panel,
        select: Callable[[str, tuple[Slot, ...], str], None],
    ) -> None:
        """`details` is the queue's third page. `select` takes a landmark, marks and a name."""
        self._view, self._workspace = view, view.workspace
        self._tool, self._select = tool, select
        commands = {
            "keep": (self.keep, "The chosen mark is right, and leaves the queue (K)."),
            "exclude": (self.exclude, "Take the chosen mark out of the consensus (E)."),
            "swap": (self.swap, "Count two marks of one annotator for each other (S)."),
            "override": (self.override, "Click the true place (O), or call it absent (M)."),
            "not mirrored": (self.deny_mirroring, "It is no mirror image: never reflect it (O)."),
        }
        self.queue = OutlierQueue(view.workspace, "landmarks", details, commands)
        self.queue.withhold("not mirrored")
        self.legend = AnnotatorLegend(self.toggle_counted)
        self.picked: tuple[Slot, ...] = ()  # by a click, or from a list
        self.request = Prompt("")  # while the tool waits for a click

    @property
    def slots(self) -> tuple[Slot, ...]:
        """The marks picked, or else the singled-out annotator's marks of the chosen landmark."""
        layer = self._tool.layer()
        if self.picked or not (self.legend.singled_out and self._workspace.landmark):
            return self.picked
        return tuple(one.slot for one in layer.review.marks if layer.in_focus(one))

    @property
    def annotator(self) -> str:
        return self.legend.singled_out or next((who for who, _, _ in self.picked), "")

    @property
    def on_mirror_image(self) -> bool:
        """Whether the commands are about the whole specimen, as a mirror image."""
        outlier = self.queue.current
        return bool(outlier and outlier.is_mirrored_specimen and not self.picked)

    def deny_mirroring(self) -> None:
        self.queue.settle(decide_mirroring(self._reviewing(), mirrored=False))

    def keep(self) -> None:
        if self.on_mirror_image:
            self.queue.settle(decide_mirroring(self._reviewing(), mirrored=True))
        elif self._ready("keep"):
            self.queue.settle(self._reviewing().keep(self.slots))

    def exclude(self) -> None:
        if self.on_mirror_image:
            self.queue.settle(self._reviewing().exclude(self._counted_slots()))
        elif self._ready("exclude"):
            reviewing, slots, outlier = self._reviewing(), self.slots, self.queue.current
            if outlier and outlier.kind == "incomplete":
                slots += tuple(reviewing.slots_of(outlier.annotator, slots[0].repeat))
            self.queue.settle(reviewing.exclude(slots))

    def swap(self) -> None:
        if self.queue.current and self.queue.current.kind == "mirror" and len(self.picked) != 1:
            self._swap_sides(list(self.picked) or self._counted_slots())
            return
        if not self._ready("swap"):
            return
        slot, outlier = self.slots[0], self.queue.current
        if outlier and outlier.kind == "swap":
            self._swap(slot, self.slots[1].landmark)
            return
        annotator = slot.annotator
        self._select("", (slot,), annotator)
        self._view.canvas.fit()
        self._ask(f"Click the mark of {annotator} to swap it with", partial(self._swap_at, slot))

    def override(self) -> None:
        if self.on_mirror_image and not self._workspace.landmark:
            self.deny_mirroring()
        elif landmark := self._landmark():
            name = self._workspace.study.landmarks[landmark].name
            self._ask(f"Click the true place of {name}", partial(self._override, landmark))

    def correct_to_absent(self) -> None:
        if landmark := self._landmark():
            self._override(landmark, None)

    def toggle_counted(self) -> None:
        if name := self.annotator:
            counted = name in self._workspace.study.catalogue.left_out
            label = f"{'count' if counted else 'leave out'} {name}"
            self._workspace.apply(Change(label, put=(Annotator(name, counted),)))
        else:
            self._workspace.warned.emit("Click a name under Annotators first.")

    def _ready(self, verb: str) -> bool:
        if self.queue.opens_conflict():
            return False
        if not self.slots:
            self._workspace.warned.emit(f"Click a mark to {verb}, or press Space for an outlier.")
        return bool(self.slots)

    def _counted_slots(self) -> list[Slot]:
        study = self._workspace.study
        marks, left_out = study.data(self._workspace.item).marks, study.catalogue.left_out
        counted = (
            m for m in marks if m.landmark in study.landmarks and m.annotator not in left_out
        )
        return [slot_of(mark) for mark in counted]

    def _swap_sides(self, slots: list[Slot]) -> None:
        try:
            self.queue.settle(swap_sides(self._reviewing(), slots))
        except StudioError as error:
            self._workspace.warned.emit(str(error))

    def _landmark(self) -> str:
        if not self._workspace.landmark:
            self._workspace.warned.emit("Choose a landmark first.")
        return self._workspace.landmark

    def _reviewing(self) -> ItemCorrections:
        workspace, reason = self._workspace, self.queue.take_reason()
        return ItemCorrections(workspace.study, workspace.item, workspace.annotator, reason)

    def _ask(self, title: str, take: Callable[[Floats], None]) -> None:
        self.request, self._tool.place = Prompt(title, "Esc cancels."), take
        self._view.changed.emit()

    def _override(self, landmark: str, point: Floats | None) -> None:
        self._tool.reset()
        self._workspace.apply(self._reviewing().override(landmark, point))

    def _swap_at(self, slot: Slot, point: Floats) -> None:
        annotator, landmark, repeat = slot
        layer, scale = self._tool.layer(), self._view.canvas.viewport.scale
        pixels = np.hypot(*(layer.points - point).T) * scale
        for index in np.argsort(pixels)[: np.count_nonzero(pixels < _PARTNER_PIXELS)]:
            owner, partner, its_repeat = layer.review.marks[index].slot
            if (owner, its_repeat) == (annotator, repeat) and partner != landmark:
                self._swap(slot, partner)
                return
        self._ask(f"Click another mark of {annotator}", partial(self._swap_at, slot))

    def _swap(self, slot: Slot, partner: str) -> None:
        try:
            self.queue.settle(self._reviewing().swap(slot, partner))
        except StudioError as error:
            self._workspace.warned.emit(str(error))
            self._view.changed.emit()
