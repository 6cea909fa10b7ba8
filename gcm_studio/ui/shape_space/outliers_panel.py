"""Specimens by their distance from the mean shape, each with its likely cause and its fix."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal

from gcm_studio.project.shape_space.outliers import ShapeOutlier, fix_outlier, shape_outliers
from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, label, menu_text, row, set_role
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column, Table

_LIMIT = "An outlier lies over 1.5 interquartile ranges above the upper quartile of the distances."


def _ranked(space: ShapeSpace) -> tuple[ShapeSpace, list[ShapeOutlier]]:
    return space, shape_outliers(space)


class ShapeOutliersPanel(Panel):
    chosen = Signal(str)  # an item
    opened = Signal(str, str)  # an item, and the landmark to look at

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Outliers")
        self._workspace = workspace
        self._asked: ShapeSpace | None = None
        self._space: ShapeSpace | None = None
        self.outliers: list[ShapeOutlier] = []
        self.count, self.table = label(role="muted", tip=_LIMIT), Table()
        self.table.setAccessibleName("Specimens furthest from the mean shape")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.why = label(role="muted", wrap=True)
        self.fix = button("", self._fix, role="primary", tip="Undo takes it back")
        self.open = button("Open", self._open, tip="Show the specimen and its marks")
        self.header.addWidget(self.count)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.why)
        self.body.addLayout(row(self.fix, self.open, None))
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        self.table.row_chosen.connect(self._choose)
        self.table.activated.connect(self._open)
        self._explain()

    @property
    def outlier(self) -> ShapeOutlier | None:
        row = self.table.chosen_row
        return None if row is None else self.outliers[row]

    def show_space(self, space: ShapeSpace) -> None:
        if space is not self._asked:
            self._asked = space
            self._worker.request(partial(_ranked, space))
        self._explain()

    def _take(self, result: tuple[ShapeSpace, list[ShapeOutlier]]) -> None:
        item = self.outlier.item if self.outlier else ""
        self._space, self.outliers = result
        distances = np.array([one.distance for one in self.outliers])
        causes = [one.title if one.cause or one.beyond else "" for one in self.outliers]
        self.table.show_columns(
            [
                Column("Specimen", [one.name for one in self.outliers]),
                Column("Likely cause", causes),
                Column("Distance", distances, "{:.3f}", "Procrustes distance to the mean shape"),
            ]
        )
        rows = {one.item: row for row, one in enumerate(self.outliers)}
        self.table.choose_row(rows.get(item))
        beyond = sum(one.beyond for one in self.outliers)
        more = " or more" if beyond == len(self.outliers) else ""
        self.count.setText(f"{beyond or 'None'}{more} beyond the limit")
        set_role(self.count, "warning" if beyond else "muted")
        self._explain()

    def _choose(self) -> None:
        self._explain()
        if self.outlier:
            self.chosen.emit(self.outlier.item)

    def _explain(self) -> None:
        outlier = self.outlier
        self.why.setText(outlier.why if outlier and (outlier.cause or outlier.beyond) else "")
        self.why.setVisible(bool(self.why.text()))
        self.open.setVisible(outlier is not None)
        self.fix.setVisible(bool(outlier and outlier.fix))
        self.fix.setText(menu_text(outlier.fix) if outlier else "")
        self.fix.setEnabled(self._space is self._asked)

    def _open(self) -> None:
        if outlier := self.outlier:
            self.opened.emit(outlier.item, next(iter(outlier.landmarks), ""))

    def _fix(self) -> None:
        workspace, space, outlier = self._workspace, self._space, self.outlier
        if not (space and outlier):
            return
        seen, now, item = space.study, workspace.study, outlier.item
        if seen.data(item) is not now.data(item) or seen.items[item] != now.items.get(item):
            workspace.warned.emit("The specimen has just changed. Look at it again first.")
        elif workspace.try_apply(lambda _: fix_outlier(space, outlier, workspace.annotator)):
            self.table.choose_row(None)
            self._explain()
            workspace.confirmed.emit(f"Fixed {outlier.name}. Undo takes it back.")
