"""The specimens whose proposals await review, most uncertain first."""

from collections.abc import Callable, Mapping
from itertools import repeat

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from gcm_studio.project.proposals.accepting import CONFIDENT, is_confident
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, label, row, tooltip
from gcm_studio.ui.widgets.table import Column, Table, Worded

_ABOUT_UNCERTAINTY = (
    "The uncertainty of the specimen's least certain landmark, in % of the curve's length"
)


class ProposalQueue(QWidget):
    limit_changed = Signal()

    def __init__(
        self, workspace: Workspace, accept: Callable[[], None], accept_all: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._items: list[str] = []
        self._shown: tuple[object, float] = (None, 0.0)
        self.table = Table()
        self.table.row_chosen.connect(lambda at: workspace.go_to(self._items[at]))
        self.limit_box = QDoubleSpinBox(minimum=0.01, maximum=10, singleStep=0.1, suffix="%")
        self.limit_box.setValue(100 * CONFIDENT)
        self.limit_box.setToolTip(
            tooltip(f"{_ABOUT_UNCERTAINTY}. A mirror image is never confident.")
        )
        self.limit_box.valueChanged.connect(self.limit_changed)
        self.accept = button("Accept specimen", accept, role="primary", symbol="check", tip="Enter")
        self.accept_all = button(
            "", accept_all, tip=f"{key_of('accept_confident')}. One undo takes them all back."
        )
        limit = row(label("Confident up to uncertainty", "muted"), None, self.limit_box)
        self.setLayout(
            column(self.table, limit, row(self.accept_all, None, self.accept), spacing=6)
        )

    @property
    def limit(self) -> float:
        return self.limit_box.value() / 100

    def show_queue(self, queue: Mapping[str, ItemProposals]) -> None:
        here = self._workspace.item
        if self._shown[0] is not queue or self._shown[1] != self.limit:
            self._fill(queue)
        self.table.choose_row(self._items.index(here) if here in queue else None)
        self.accept.setEnabled(here in queue)

    def _fill(self, queue: Mapping[str, ItemProposals]) -> None:
        items, self._shown = self._workspace.study.items, (queue, self.limit)
        self._items = list(queue)
        names = Worded(
            self._items, lambda item: items[item].name + "  (mirrored)" * queue[item].mirrored
        )
        uncertainties = 100 * np.array([own.uncertainty for own in queue.values()])
        self.table.show_columns(
            [
                Column("Specimen", names),
                Column("Uncertainty", uncertainties, "{:.2f}%", _ABOUT_UNCERTAINTY),
            ]
        )
        confident = sum(map(is_confident, queue.values(), repeat(self.limit)))
        self.accept_all.setText(f"Accept {confident:,} confident")
        self.accept_all.setEnabled(confident > 0)
