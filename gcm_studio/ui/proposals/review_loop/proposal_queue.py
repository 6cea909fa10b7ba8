"""The items whose proposals await review, most uncertain first."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from gcm_studio.model.study import ItemData, Study
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.view import ItemProgress
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.table import Column, Table, Worded

_NAME_WIDTH = 200  # pixels in the narrowest panel; beyond it, a state goes under its name


class Reviewable(Protocol):
    """What is proposed on one item."""

    @property
    def uncertainty(self) -> float: ...

    @property
    def flag(self) -> str: ...


Proposed = TypeVar("Proposed", bound=Reviewable)


def flag_standing(proposed: Reviewable) -> str:
    return "flagged" if proposed.flag else ""


@dataclass(frozen=True)
class QueueTerms(Generic[Proposed]):
    """How one kind of proposal is worded and judged."""

    noun: str  # for an item
    about: str  # what the uncertainty means
    usual_limit: Callable[[Study], float]
    is_confident: Callable[[Proposed, float], bool]
    can_accept: Callable[[Proposed], bool]
    standing: Callable[[Proposed], str] = flag_standing  # why it comes first, or nothing
    unit: str = "%"  # of the uncertainty, which is then a fraction; or what it counts
    can_reject: Callable[[Proposed, ItemData], bool] = lambda proposed, data: False
    reject: str = ""  # the title of the button beside a flag
    reject_tip: str = ""
    highest_limit: float = 25  # in that unit


def in_earlier_order(items: Mapping[str, object], earlier: Iterable[str]) -> list[str]:
    """The items as they were listed before, and then the new ones.

    >>> in_earlier_order(dict.fromkeys("cab"), "adb")
    ['a', 'b', 'c']
    """
    return list(dict.fromkeys([*(item for item in earlier if item in items), *items]))


class ProposalQueue(QWidget, Generic[Proposed]):
    """While the mouse is over the rows they keep their order, so that a click hits its aim."""

    limit_changed = Signal()
    accepted = Signal()  # the item shown
    confident_accepted = Signal()
    rejected = Signal()  # the user says that the flagged image shows no specimen

    def __init__(self, workspace: Workspace, terms: QueueTerms[Proposed]) -> None:
        super().__init__()
        self._workspace, self._terms = workspace, terms
        self._factor, self._unit = (100, "%") if terms.unit == "%" else (1, f" {terms.unit}")
        self._items: list[str] = []
        self._shown: tuple[Mapping[str, Proposed], float] = ({}, 0.0)
        self._pointed_at = False
        self.table = Table()
        self.table.setWordWrap(True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.row_chosen.connect(lambda at: workspace.go_to(self._items[at]))
        self.table.installEventFilter(self)
        self.limit_box = QDoubleSpinBox(minimum=0.01, singleStep=0.1, suffix=self._unit)
        self._start_limit()
        self.limit_box.valueChanged.connect(self.limit_changed)
        self.accept = button(
            f"Accept {terms.noun}", self.accepted.emit, role="primary", symbol="check", tip="Enter"
        )
        tip = f"{key_of('accept_confident')}. One undo takes them all back."
        self.accept_all = button("", self.confident_accepted.emit, tip=tip)
        self.reason = label(role="warning", wrap=True)
        self.absent = button(terms.reject, self.rejected.emit, tip=terms.reject_tip)
        flag = row(self.reason, self.absent)
        flag.setStretch(0, 1)
        self._flag = frame(flag)
        limit = row(label("Confident up to uncertainty", "muted"), None, self.limit_box)
        buttons = row(self.accept_all, None, self.accept)
        self.controls = frame(column(self._flag, limit, buttons, spacing=6))  # the panel places it
        self.setLayout(column(self.table))

    def use_terms(self, terms: QueueTerms[Proposed]) -> None:
        """Others of the same noun and unit."""
        if terms is not self._terms:
            self._terms = terms
            self._start_limit()

    def _start_limit(self) -> None:
        terms = self._terms
        self._default = terms.usual_limit(self._workspace.study)
        self.limit_box.setMaximum(terms.highest_limit)
        self.limit_box.setValue(self._factor * self._default)
        self.limit_box.setToolTip(
            tooltip(f"{terms.about}. What is flagged or mirrored is never confident.")
        )

    @property
    def limit(self) -> float:
        return self.limit_box.value() / self._factor

    def is_confident(self, proposed: Proposed) -> bool:
        return self._terms.is_confident(proposed, self.limit)

    def progress(self, proposed: Proposed) -> ItemProgress:
        """For the list of items."""
        uncertain = not self.is_confident(proposed)
        text = self._terms.standing(proposed) or ("uncertain" if uncertain else "proposed")
        return ItemProgress(text, 0.0, uncertain)

    def show_queue(self, queue: Mapping[str, Proposed]) -> None:
        here = self._workspace.item
        if self._default != (default := self._terms.usual_limit(self._workspace.study)):
            self._default = default
            self.limit_box.setValue(self._factor * default)
        if self._shown[0] is not queue or self._shown[1] != self.limit:
            self._fill(queue)
        self.table.choose_row(self._items.index(here) if here in queue else None)
        own = queue.get(here)
        flag, has_any = (own.flag, self._terms.can_accept(own)) if own else ("", False)
        self.accept.setEnabled(has_any)
        self.reason.setText(f"{flag[:1].upper()}{flag[1:]}")
        can_reject = own is not None and self._terms.can_reject(own, self._workspace.data)
        self.absent.setVisible(can_reject)
        self._flag.setVisible(bool(flag))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self._pointed_at = event.type() == QEvent.Type.Enter
            queue, here = self._shown[0], self._workspace.item
            if not self._pointed_at and self._items != list(queue):
                self._fill(queue)
                self.table.choose_row(self._items.index(here) if here in queue else None)
        return False

    def _fill(self, queue: Mapping[str, Proposed]) -> None:
        items, self._shown = self._workspace.study.items, (queue, self.limit)
        self._items = in_earlier_order(queue, self._items) if self._pointed_at else list(queue)

        def name(item: str) -> str:
            remark = self._terms.standing(queue[item])
            return f"{items[item].name}  ({remark})" if remark else items[item].name

        names, metrics = Worded(self._items, name), self.table.fontMetrics()
        is_long = metrics.horizontalAdvance(max(names, key=len, default="")) > _NAME_WIDTH
        self.table.verticalHeader().setDefaultSectionSize(24 + metrics.height() * is_long)
        uncertainties = np.array([queue[item].uncertainty or np.nan for item in self._items])
        style, terms = "{:.2f}" + self._unit, self._terms
        self.table.show_columns(
            [
                Column(terms.noun.capitalize(), names),
                Column("Uncertainty", self._factor * uncertainties, style, terms.about),
            ]
        )
        limit = self.limit
        confident = sum(terms.is_confident(own, limit) for own in queue.values())
        self.accept_all.setText(f"Accept {confident:,} confident")
        self.accept_all.setEnabled(confident > 0)
