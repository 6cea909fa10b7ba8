"""The specimens whose proposals await review, most uncertain first."""

from collections.abc import Callable, Mapping
from itertools import repeat

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from gcm_studio.project.proposals.accepting import confident_limit, is_confident
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.proposals.review_order import in_earlier_order
from gcm_studio.ui.proposals.wording import standing
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.table import Column, Table, Worded

_ABOUT_UNCERTAINTY = (
    "The uncertainty of the specimen's least certain landmark, in % of the curve's length or, "
    "with no curve, of the specimen's span"
)


class ProposalQueue(QWidget):
    """While the mouse is over the rows they keep their order, so that a click hits its aim."""

    limit_changed = Signal()
    all_absent = Signal()  # the user says that the image shows no specimen

    def __init__(
        self, workspace: Workspace, accept: Callable[[], None], accept_all: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._items: list[str] = []
        self._shown: tuple[Mapping[str, ItemProposals], float] = ({}, 0.0)
        self._pointed_at = False
        self.table = Table()
        self.table.row_chosen.connect(lambda at: workspace.go_to(self._items[at]))
        self.table.installEventFilter(self)
        self.limit_box = QDoubleSpinBox(minimum=0.01, maximum=25, singleStep=0.1, suffix="%")
        self._default = confident_limit(workspace.study)
        self.limit_box.setValue(100 * self._default)
        self.limit_box.setToolTip(
            tooltip(f"{_ABOUT_UNCERTAINTY}. A flagged or mirror image is never confident.")
        )
        self.limit_box.valueChanged.connect(self.limit_changed)
        self.accept = button("Accept specimen", accept, role="primary", symbol="check", tip="Enter")
        self.accept_all = button(
            "", accept_all, tip=f"{key_of('accept_confident')}. One undo takes them all back."
        )
        self.reason = label(role="warning", wrap=True)
        self.absent = button(
            "Set all absent",
            tip="For an image that does not show the specimen",
            act=self.all_absent.emit,
        )
        flag = row(self.reason, self.absent)
        flag.setStretch(0, 1)
        self._flag = frame(flag)
        limit = row(label("Confident up to uncertainty", "muted"), None, self.limit_box)
        buttons = row(self.accept_all, None, self.accept)
        self.controls = frame(column(self._flag, limit, buttons, spacing=6))  # the panel places it
        self.setLayout(column(self.table))

    @property
    def limit(self) -> float:
        return self.limit_box.value() / 100

    def show_queue(self, queue: Mapping[str, ItemProposals]) -> None:
        here = self._workspace.item
        if self._default != (default := confident_limit(self._workspace.study)):
            self._default = default
            self.limit_box.setValue(100 * default)
        if self._shown[0] is not queue or self._shown[1] != self.limit:
            self._fill(queue)
        self.table.choose_row(self._items.index(here) if here in queue else None)
        own = queue.get(here, ItemProposals())
        self.accept.setEnabled(bool(own.landmarks))
        self.reason.setText(f"{own.flag[:1].upper()}{own.flag[1:]}")
        self.absent.setVisible(bool(own.landmarks) and not self._workspace.data.marks)
        self._flag.setVisible(bool(own.flag))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self._pointed_at = event.type() == QEvent.Type.Enter
            queue, here = self._shown[0], self._workspace.item
            if not self._pointed_at and self._items != list(queue):
                self._fill(queue)
                self.table.choose_row(self._items.index(here) if here in queue else None)
        return False

    def _fill(self, queue: Mapping[str, ItemProposals]) -> None:
        items, self._shown = self._workspace.study.items, (queue, self.limit)
        self._items = in_earlier_order(queue, self._items) if self._pointed_at else list(queue)

        def name(item: str) -> str:
            remark = standing(queue[item])
            return f"{items[item].name}  ({remark})" if remark else items[item].name

        names = Worded(self._items, name)
        uncertainties = 100 * np.array([queue[item].uncertainty or np.nan for item in self._items])
        self.table.show_columns(
            [
                Column("Specimen", names),
                Column("Uncertainty", uncertainties, "{:.2f}%", _ABOUT_UNCERTAINTY),
            ]
        )
        confident = sum(map(is_confident, queue.values(), repeat(self.limit)))
        self.accept_all.setText(f"Accept {confident:,} confident")
        self.accept_all.setEnabled(confident > 0)
