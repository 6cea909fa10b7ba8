"""Takes the user from one item that is to do to the next."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic

from PySide6.QtCore import QObject, Signal

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.text import counted
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.proposals.review_loop.proposal_queue import Proposed
from gcm_studio.ui.proposals.review_loop.steps_panel import StepsPanel


class ReviewRoute(QObject, Generic[Proposed]):
    """Through the seeds, and then the queue. Skipped items come last. The next is loaded ahead."""

    arrived = Signal()  # at an item that is to do, or at the review

    def __init__(self, view: View, panel: StepsPanel[Proposed]) -> None:
        super().__init__(view)
        self._view, self._panel, self._workspace = view, panel, view.workspace
        self._images = self._workspace.shared(ImageLoader)
        self._skipped: set[str] = set()
        self._waiting_at = self._choosing_at = self._place()
        self._images.loaded.connect(self._fetch_ahead)
        self._workspace.item_changed.connect(self._fetch_ahead)
        panel.seed_list.suggested.connect(self._go_to_first_seed)
        panel.began.connect(self._begin_review)
        panel.finished.connect(self._end_wait)
        panel.job.ended.connect(view.changed)  # refused or cancelled, the prompt must stop waiting
        panel.queue.limit_box.editingFinished.connect(self._leave_limit)

    def handlers(self) -> Handlers:
        return {
            "propose": self._panel.propose,
            "accept_confident": self._panel.queue.confident_accepted.emit,
            "next_flagged": partial(self._step, 1),
            "previous_flagged": partial(self._step, -1),
        }

    def suggest_seeds(self) -> None:
        """Unless there are some, or soon will be."""
        seed_list = self._panel.seed_list
        if not (seed_list.seeds or seed_list.choosing or self._panel.job.running):
            self._choosing_at = self._place()
            seed_list.suggest()

    def seeds_prompt(self) -> Prompt | None:
        """What to say in the first step, or None on a seed that is still to mark."""
        seed_list, item, noun = self._panel.seed_list, self._workspace.item, self._noun
        if self._panel.job.running:
            return Prompt("Learning from the seeds", "The review opens by itself.")
        if not seed_list.seeds:
            if seed_list.choosing:
                return Prompt("Choosing the seeds", "They will be the first to mark.")
            return Prompt("There are no seeds", f"Add this {noun}, or choose a number of seeds.")
        if not seed_list.unfinished:
            return Prompt("The seeds are marked", "Press Enter to propose the rest.")
        if item in seed_list.unfinished:
            return None
        title = "This seed is marked" if item in seed_list.seeds else f"This {noun} is not a seed"
        return Prompt(title, "Press Enter for the next seed.")

    def idle_prompt(self, exported: str) -> Prompt:
        """For an item with nothing to review. `exported` is empty if nothing was proposed."""
        ready = len(self._panel.waiting())
        if self._panel.arriving:
            more = "Press Enter for the most uncertain so far." if ready else ""
            return Prompt(f"Proposing: {ready:,} ready to review", more)
        if not ready and exported:
            return Prompt("The review is finished", f"File > Export writes the {exported}.")
        more = f"Press Enter for the most uncertain {self._noun}." if ready else ""
        return Prompt(f"Nothing is proposed on this {self._noun}", more)

    def go_to_first(self) -> None:
        if not self._view.active:
            return
        to_do, here = self._order(), self._workspace.item
        if to_do:
            at = to_do.index(here) + 1 if here in self._skipped and here in to_do else 0
            self._workspace.go_to(to_do[at % len(to_do)])
        self.arrived.emit()
        self._view.canvas.setFocus()

    def following_item(self) -> str:
        return next((item for item in self._order() if item != self._workspace.item), "")

    def skip(self) -> None:
        self._skipped.add(self._workspace.item)
        self.go_to_first()

    def accept_confident(
        self,
        accept: Callable[[Study, Mapping[str, Proposed]], Change],
        records: Callable[[Proposed], int],
        read_ahead: Callable[[Study], object] = lambda _: None,
    ) -> None:
        """`accept` may be called off the window's thread. `records` is how many an item makes."""
        panel = self._panel
        queue = panel.waiting() if panel.reviewing else {}
        confident = {item: own for item, own in queue.items() if panel.queue.is_confident(own)}
        if not confident:
            self._workspace.warned.emit(f"No {self._noun} has confident proposals.")
            return
        panel.accepting.apply(
            "Accepting",
            lambda study: accept(study, confident),
            records=sum(map(records, confident.values())),
            then=partial(self._move_past, set(confident)),
            read_ahead=read_ahead,
        )

    @property
    def _noun(self) -> str:
        return self._workspace.item_noun

    def _move_past(self, accepted: set[str]) -> None:
        if self._workspace.item in accepted:
            self.go_to_first()
        self._workspace.confirmed.emit(f"Accepted {counted(len(accepted), self._noun)}.")

    def _step(self, step: int) -> None:
        order, here = self._to_do(), self._workspace.item
        if order:
            at = order.index(here) if here in order else min(-step, 0)
            self._skipped.add(here)
            self._workspace.go_to(order[(at + step) % len(order)])

    def _to_do(self) -> list[str]:
        if not self._view.active:
            return []
        panel = self._panel
        return list(panel.waiting()) if panel.reviewing else panel.seed_list.unfinished

    def _order(self) -> list[str]:
        order = self._to_do()
        return [item for item in order if item not in self._skipped] or order

    def _place(self) -> tuple[str, object]:
        """Changes when the user moves on, or marks."""
        return self._workspace.item, self._workspace.data

    def _go_to_first_seed(self) -> None:
        """Unless the user has begun on this item while the seeds were being chosen."""
        if self._choosing_at[0] != self._workspace.item or self._choosing_at == self._place():
            self.go_to_first()
        self._choosing_at = ("", None)

    def _begin_review(self) -> None:
        self._skipped.clear()
        self._waiting_at = self._place()
        self.arrived.emit()
        if not self._panel.arriving:
            self.go_to_first()

    def _end_wait(self) -> None:
        """Start with the most uncertain, unless the user has started without waiting."""
        unmoved = self._waiting_at == self._place()
        if self._panel.reviewing and unmoved and self._workspace.item not in self._panel.waiting():
            self.go_to_first()

    def _leave_limit(self) -> None:
        """Enter in the box ends the typing, so that the next Enter accepts."""
        if self._panel.queue.limit_box.hasFocus():
            self._view.canvas.setFocus()

    def _fetch_ahead(self) -> None:
        """Once the image that is shown has come, so as not to hold that up."""
        items = self._workspace.study.items
        here = items.get(self._workspace.item)
        if here is not None and here.image and self._view.active and self._images.get(here):
            following = self.following_item()
            self._images.get(items.get(following, here))
