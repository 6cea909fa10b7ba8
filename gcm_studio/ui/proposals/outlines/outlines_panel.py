"""The seeds and the review of outlines."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox

from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemCurve, OutlineProposal
from gcm_studio.project.models.catalogue import FEATURES, MASKS
from gcm_studio.project.outlines.proposing import MOST_SEEDS, propose_outlines
from gcm_studio.project.outlines.reviewing import (
    CONFIDENT,
    FoundOutline,
    is_confident,
    is_open,
    proposal_of,
    records_of,
    seed_items,
    unreviewed,
)
from gcm_studio.tasks import Progress
from gcm_studio.text import counted
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.proposals.review_loop.arriving_job import Send
from gcm_studio.ui.proposals.review_loop.images_panel import (
    ImageSeeds,
    ImagesPanel,
    LearningReport,
    Work,
)
from gcm_studio.ui.proposals.review_loop.proposal_queue import QueueTerms
from gcm_studio.ui.widgets.controls import icon_button, tooltip

_SEED_COUNT = 2
_TERMS = QueueTerms[OutlineProposal](
    "specimen",
    "The share of the area that is expected to be wrong: 1 - IoU",
    lambda study: CONFIDENT,
    is_confident,
    can_accept=lambda proposal: bool(proposal.curve_version) or not proposal.flag,
    can_reject=lambda proposal, data: True,
    reject="No outline",
    reject_tip="For an image that does not show the specimen",
)


class OutlinesPanel(ImagesPanel[OutlineProposal]):
    """An outline that is being corrected keeps its place in the queue until the user goes on."""

    def __init__(self, state: OutlineState) -> None:
        workspace = state.workspace
        seeds = ImageSeeds(
            workspace, _SEED_COUNT, "landmarks", lambda study: seed_items(study, state.name)
        )
        super().__init__(workspace, seeds, _TERMS, (FEATURES, MASKS))
        self._state = state
        self._basis: tuple[object, object] = (None, None)
        self._waiting: dict[str, OutlineProposal] = {}
        self._held: OutlineProposal | None = None
        self._corrected: list[str] = []  # the latest first
        self._rejected: set[str] = set()
        self.redo = QCheckBox()
        self.redo.setToolTip(tooltip("Otherwise they stay, and are learnt from like the seeds."))
        self.bars.insertWidget(0, self.redo)
        show_sheet = partial(workspace.go_to, view="outline_sheet")
        self.sheet = icon_button("squares-four", "Contact sheet", show_sheet)
        self.first_row.addWidget(self.sheet)
        self.offer_switch("propose_outlines")

    @property
    def is_corrected(self) -> bool:
        """Whether the specimen shown had a proposal, and now has an outline of the user's own."""
        held, curve = self._held, self._state.curve
        return (
            held is not None
            and (held.item, held.curve) == (self._workspace.item, self._state.name)
            and curve is not None
            and curve.version != held.curve_version
            and proposal_of(self._workspace.study, held.item, held.curve) is None
        )

    def waiting(self) -> dict[str, OutlineProposal]:
        study, name, here = (
            self._workspace.subset_for("landmarks"),
            self._state.name,
            self._workspace.item,
        )
        if self._basis[0] is not study or self._basis[1] != name:
            earlier, self._waiting = list(self._waiting), unreviewed(study, name)
            self._basis = (study, name)
            if self._held is not None and self.is_corrected and here in earlier:
                entries = list(self._waiting.items())
                entries.insert(earlier.index(here), (here, replace(self._held, flag="")))
                self._waiting = dict(entries)
        if here in self._waiting:
            self._held = self._waiting[here]
        return self._waiting

    def settle(self) -> None:
        """The user has done with the specimen shown. If they corrected it, the rest learn."""
        is_corrected, self._held, self._basis = self.is_corrected, None, (None, None)
        if is_corrected:
            self._corrected.insert(0, self._workspace.item)
            self.relearn()

    def pass_over(self, item: str) -> None:
        """Propose on it no more, unless everything is proposed again."""
        self._rejected.add(item)

    def propose(self, *, resuming: bool = False) -> None:
        self.seed_list.refresh()
        has_seed = len(self.seed_list.unfinished) < len(self.seed_list.seeds)
        if resuming or not (self.redo.isChecked() and has_seed and (others := self._others())):
            super().propose(resuming=resuming)
            return
        study, name = self._workspace.study, self._state.name
        gone = tuple(ItemCurve(item, name, study.data(item).curves[name]) for item in others)
        self.redo.setChecked(False)
        change = Change(f"replace {counted(len(gone), 'outline')}", delete=gone)
        self._state.apply(change, super().propose)

    def refresh(self) -> None:
        others = 0 if self.reviewing or not self.seed_list.seeds else len(self._others())
        self.redo.setText(f"Replace the {counted(others, 'other outline')}")
        self.redo.setVisible(others > 0)
        self.sheet.setVisible(self.reviewing)
        super().refresh()

    def _others(self) -> list[str]:
        """The items with an outline that is neither a listed seed's nor a proposal."""
        listed = set(self.seed_list.seeds)
        return [
            one
            for one in self.seed_list.marked(self._workspace.subset_for("landmarks"))
            if one not in listed
        ]

    def _open_items(self, *, resuming: bool) -> list[str]:
        study, name = self._workspace.subset_for("landmarks"), self._state.name
        skipped = self._rejected | self.waiting().keys() if resuming else ()
        return [
            item.id
            for item in study.items.values()
            if item.image and item.id not in skipped and is_open(study, item.id, name)
        ]

    def _seeds(self) -> list[str] | None:
        """Corrections show what the others get wrong, so they come before accepted outlines."""
        own = self.seed_list.marked(self._workspace.study)
        latest = self._corrected[: MOST_SEEDS // 2]
        ranked = dict.fromkeys([*latest, *self.seed_list.seeds, *self._corrected, *own])
        return list(filter(set(own).__contains__, ranked))[:MOST_SEEDS] if latest else None

    def _work(self, items: list[str]) -> Work:
        study, seeds, name = self._workspace.study, self._seeds(), self._state.name
        self._rejected -= set(items)

        def work(pretrained: bool, progress: Progress, send: Send) -> LearningReport:
            made = propose_outlines(
                study, seeds, progress, curve=name, models=pretrained, found=send, items=items
            )
            method = "pretrained" if made.models else "built-in"
            basis = f"From {counted(len(made.seeds), 'seed')}, {method}"
            score = "" if made.left_out is None else f"\nLeave-one-out IoU: {made.left_out:.3f}"
            return LearningReport(f"{basis}.{score}", made.notes)

        return work

    def _store(self, results: list[FoundOutline]) -> None:
        """The outline that the user is judging stays as it is, unless it is flagged."""
        here = self._workspace.item
        shown = self.waiting().get(here) if self.reviewing else None
        kept = self._rejected | ({here} if shown and not shown.flag else set())
        records = records_of(self._workspace.study, (r for r in results if r.item not in kept))
        self._workspace.project.apply_without_undo(Change("propose outlines", tuple(records)))
