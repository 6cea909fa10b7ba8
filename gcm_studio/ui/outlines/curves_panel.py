"""The named curves of the present item, and what can be done to the chosen one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget

from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import closed_up, end_gaps, joined, smoothed
from gcm_studio.project.outlines.changes import rename_curve, set_curves
from gcm_studio.text import unused
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.outlines.name_dialog import NameDialog
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.widgets.controls import button, icon_button, row
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.panel import Panel

_SMOOTHING_PIXELS = 4.0  # on the screen, so that zooming in makes it gentler


class CurvesPanel(Panel):
    def __init__(self, state: OutlineState, canvas: Canvas) -> None:
        super().__init__("Curves")
        self._state, self._canvas, self._workspace = state, canvas, state.workspace
        self._names: list[str] = []
        self.list = QListWidget()
        self.list.setMinimumHeight(56)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.currentRowChanged.connect(self._choose)
        self.add = icon_button("plus", "Start a curve with another name", self._add)
        self.rename = icon_button("pencil-simple", "Rename the curve", self._rename)
        self.remove = icon_button("trash", "Delete the curve", self.delete)
        self.smooth = button("Smooth", self._smooth, tip="Zoom in first to smooth less.")
        self.join = button("Join", self._join, tip="Join it to the open curve that ends nearest.")
        self.shut = button("Close up", self._close, tip="Link its two ends.")
        for small in (self.add, self.rename, self.remove):
            self.header.addWidget(small)
        self.body.addWidget(self.list, 1)
        self.body.addLayout(row(self.smooth, self.join, self.shut))

    def refresh(self) -> None:
        curves, curve = self._workspace.data.curves, self._state.curve
        self._names = sorted({*self._workspace.study.curve_names, self._state.name})
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([f"{n}  ·  {self._describe(curves.get(n))}" for n in self._names])
            self.list.setCurrentRow(self._names.index(self._state.name))
        for control in (self.rename, self.remove, self.smooth):
            control.setEnabled(curve is not None)
        self.shut.setEnabled(curve is not None and not curve.closed and len(curve.vertices) > 2)
        self.join.setEnabled(bool(self._partner()))

    def delete(self) -> None:
        study, item = self._workspace.study, self._workspace.item
        change = set_curves(study, item, "delete the curve", {self._state.name: None})
        self._state.apply(change, self._state.forget_unused_name)

    def _describe(self, curve: Curve | None) -> str:
        if curve is None:
            return "not on this specimen"
        item = self._workspace.study.items[self._workspace.item]
        own_unit = "px" if item.image else "units"
        length = curve.length * (item.scale or 1)
        figure = number_style(length, 4).format(length)
        unit = "mm" if item.scale else own_unit
        return f"{'closed' if curve.closed else 'open'}, {figure} {unit}"

    def _choose(self, index: int) -> None:
        self._state.choose(self._names[index], lasting=True)

    def _add(self) -> None:
        name = unused("curve", self._names)
        choose = partial(self._state.choose, lasting=True)
        dialog = NameDialog(self, "New curve", name, lambda name, _: choose(name))
        dialog.everywhere.hide()
        dialog.open()

    def _rename(self) -> None:
        NameDialog(self, "Rename the curve", self._state.name, self._take_name).open()

    def _take_name(self, name: str, everywhere: bool) -> None:
        study = self._workspace.study
        items = list(study.items) if everywhere else [self._workspace.item]
        change = rename_curve(study, items, self._state.name, name)
        self._state.apply(change, partial(self._state.choose, name, lasting=True))

    def _smooth(self) -> None:
        if curve := self._state.curve:
            width = _SMOOTHING_PIXELS / self._canvas.viewport.scale
            self._state.put("smooth the curve", {self._state.name: smoothed(curve, width)})

    def _close(self) -> None:
        if curve := self._state.curve:
            self._state.put("close the curve", {self._state.name: closed_up(curve)})

    def _partner(self) -> str:
        """The other open curve whose end is nearest to one of the chosen curve's."""
        curves = {n: c for n, c in self._workspace.data.curves.items() if not c.closed}
        if (own := curves.pop(self._state.name, None)) is None:
            return ""
        return min(curves, key=lambda name: end_gaps(own, curves[name]).min(), default="")

    def _join(self) -> None:
        """The name that stays is one that landmarks lie on, or else the shorter."""
        curves = self._workspace.data.curves
        marked = {landmark.curve for landmark in self._workspace.study.landmarks.values()}
        both = (self._state.name, self._partner())
        kept, gone = sorted(both, key=lambda name: (name not in marked, len(name)))
        self._state.choose(kept)
        self._state.put("join the curves", {kept: joined(curves[kept], curves[gone]), gone: None})
