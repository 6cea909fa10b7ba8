"""One image's true, disputed and rejected boxes, with the buttons that correct them."""

from collections.abc import Callable, Mapping

import numpy as np

from gcm_studio.geometry.boxes import as_array
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.project.boxes.box_changes import withdraw_corrections
from gcm_studio.ui.boxes.box_inspector import BoxInspector
from gcm_studio.ui.boxes.truth_view import TruthView
from gcm_studio.ui.widgets.controls import button, icon_button
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column, Table, Worded

_EDGES = ("left", "top", "right", "bottom")
_NO_SD = (np.nan, np.nan, np.nan, np.nan)


class TrueBoxTable(Panel):
    def __init__(
        self, view: TruthView, statuses: Callable[[], Mapping[str, str]], accept: Callable[[], None]
    ) -> None:
        """`statuses` says, by id, whether each box is a consensus, disputed and so on."""
        super().__init__("Boxes")
        self._statuses = statuses
        self._view, self._scale = view, view.scale
        self._shown: object = None
        self.inspector, self.table = BoxInspector(view), Table("This image has no box.")
        self.accept = button("Accept", accept, symbol="check", tip="Make it true (Enter)")
        self.withdraw = icon_button(
            "arrow-counter-clockwise", "Withdraw the correction on this box", self._withdraw
        )
        self.header.addWidget(self.inspector)
        self.header.addWidget(self.withdraw)
        self.header.addSpacing(6)
        self.header.addWidget(self.accept)
        self.body.addWidget(self.table)
        self.table.row_chosen.connect(self._choose)
        view.refreshed.connect(self._refresh)

    def _withdraw(self) -> None:
        view = self._view
        if view.subject and (correction := view.boxes[view.subject].correction):
            view.workspace.apply(withdraw_corrections(view.workspace.item, correction))

    def _choose(self, row: int) -> None:
        self._view.show_box(self._view.ids[row])

    def _refresh(self) -> None:
        view = self._view
        if self._shown is not view.boxes or self._scale != view.scale:
            self._shown, self._scale = view.boxes, view.scale
            self.table.show_columns(self._columns())
        self.table.choose_row(view.ids.index(view.selected) if view.selected else None)
        self.accept.setEnabled(self._statuses().get(view.selected) in ("Disputed", "Excluded"))
        self.withdraw.setEnabled(bool(view.subject and view.boxes[view.subject].correction))

    def _columns(self) -> list[Column]:
        view = self._view
        boxes = list(view.boxes.values())
        who = {box.id: box.annotator for box in view.workspace.data.boxes}
        statuses = self._statuses()

        def annotators(box: TrueBox) -> str:
            return ", ".join(sorted(who[member] for member in box.members if member in who))

        def status(box: TrueBox) -> str:
            return statuses[box.id] + (f" by {box.correction.reviewer}" if box.correction else "")

        sds = as_array([box.sd or _NO_SD for box in boxes])
        style = f"{number_style(sds * view.scale)} mm" if view.scale else "{:.1f} px"
        tip = "The sample SD of the {} edge. It needs two annotators."
        return [
            Column("Class", Worded(boxes, lambda box: view.class_name(box.label))),
            Column("Status", Worded(boxes, status)),
            Column("Drawn by", Worded(boxes, annotators)),
            Column("n", [len(box.members) for box in boxes], "{:d}", "How many annotators drew it"),
            *(
                Column(f"SD {edge}", sd * (view.scale or 1.0), style, tip.format(edge))
                for edge, sd in zip(_EDGES, sds.T, strict=True)
            ),
        ]
