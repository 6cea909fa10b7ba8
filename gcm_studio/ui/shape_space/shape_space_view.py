"""Analyse's page for the shape space."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.fields import SELECTED
from gcm_studio.tasks import Progress
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shape_space.deformation_panel import DeformationPanel, NamedShape
from gcm_studio.ui.shape_space.live_shape_space import GroupedSpace, LiveShapeSpace
from gcm_studio.ui.shape_space.outliers_panel import ShapeOutliersPanel
from gcm_studio.ui.shape_space.plot_area import PlotArea, basis
from gcm_studio.ui.shape_space.shape_plot import NOWHERE
from gcm_studio.ui.widgets.dialogs.messages import confirm, show_message
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive
from gcm_studio.ui.widgets.panel import stacked

_FIGURES = {"scatter": "PCA", "overlay": "Procrustes overlay", "grid": "Shape change"}
_FORMS = {"SVG drawing (*.svg)": ".svg", "PNG image (*.png)": ".png"}
_HINTS = {
    "scatter": "Click a specimen to open it, or a place to keep its shape. Drag to lasso a subset.",
    "overlay": "Point at a dot to see its specimen, and click to open it. Scroll to zoom.",
}
_ZOOM_STEP = 1.5


class ShapeSpaceView(View):
    shows_items = steps_items = shows_side = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.live = workspace.shared(LiveShapeSpace)
        self.live.watch(lambda: self.active)
        self.centre = self.area = area = PlotArea(workspace)
        self.deformation, self.outliers = DeformationPanel(), ShapeOutliersPanel(workspace)
        self.side = stacked(self.deformation, self.outliers, sizes=(11, 10))
        self._kept: dict[int, float] | str = {}  # a place by its scores, or a specimen's id
        for kind, title in _FIGURES.items():
            area.figures.addAction(f"{title}…", partial(self._save, kind))
        for plot in (area.scatter, area.overlay):
            plot.pointed.connect(self._point)
            plot.clicked.connect(self._click)
        area.scatter.lassoed.connect(self._make_subset)
        area.kinds.chosen.connect(self._refresh)
        area.legend.value_clicked.connect(self._show_group)
        area.job.done.connect(self._announce_saved)
        area.job.failed.connect(partial(show_message, area, "The figure was not saved"))
        self.deformation.changed.connect(self._show_kept)
        self.outliers.chosen.connect(self._keep)
        self.outliers.opened.connect(self._open)
        self.live.changed.connect(self._refresh)
        workspace.subset_changed.connect(area.scatter.fit)

    def enter(self) -> None:
        self.live.refresh()
        self._refresh()

    def leave(self) -> None:
        self.area.card.hide()

    def handlers(self) -> Handlers:
        return {
            "fit": lambda: self.area.plot.fit(),
            "zoom_in": lambda: self.area.plot.zoom(_ZOOM_STEP),
            "zoom_out": lambda: self.area.plot.zoom(1 / _ZOOM_STEP),
        }

    def prompt(self) -> Prompt:
        if self.live.result is None:
            return Prompt("Shape space")
        if self.live.busy:
            return Prompt(basis(self.live.result.space), "Superimposing…")
        return Prompt(basis(self.live.result.space), _HINTS[self.area.kinds.choice])

    def _refresh(self) -> None:
        if not self.active:
            return
        self.area.refresh()
        self.shows_side = self.live.result is not None
        if result := self.live.result:
            self.deformation.offer_groups(result)
            self.outliers.show_space(result.space)
            self._show_kept()
        self.changed.emit()

    def _kept_shape(self, result: GroupedSpace) -> NamedShape:
        """Until something is kept, it is the far end of the horizontal axis."""
        space, kept, across = result.space, self._kept, self.live.axes[0]
        if isinstance(kept, str) and kept in space.row:
            return NamedShape.of_specimen(space, space.row[kept])
        if isinstance(kept, dict) and set(kept) == set(self.live.axes):
            return NamedShape.at(space, kept)
        return NamedShape.at(space, {across: float(space.scores[:, across].max())})

    def _show_kept(self) -> None:
        if result := self.live.result:
            change = self.deformation.show_change(result, self._kept_shape(result))
            row = result.space.row.get(self._kept) if isinstance(self._kept, str) else None
            self.area.plot.show_current(row)
            ends = np.array([change.start.scores, change.end.scores])[:, self.live.axes]
            chosen = self._kept or self.deformation.end.choice
            self.area.scatter.show_change(ends if chosen and row is None else NOWHERE)

    def _keep(self, kept: dict[int, float] | str) -> None:
        self._kept = kept
        self.deformation.end.choose("")
        self._show_kept()

    def _show_group(self, value: str) -> None:
        self._kept = {}
        self.deformation.end.choose(value)
        self._show_kept()

    def _scores_at(self, place: Floats) -> dict[int, float]:
        return dict(zip(self.live.axes, place.tolist(), strict=True))

    def _point(self, place: Floats | None, row: int | None) -> None:
        result, area = self.live.result, self.area
        if result is None or not self.active:
            return
        area.plot.highlight(row)
        if row is not None:
            beside = area.plot.mapTo(area, area.plot.pointer.toPoint())
            area.card.show_specimen(result.space, row, self.live.field, beside)
            shape = NamedShape.of_specimen(result.space, row)
        elif place is not None and area.plot is area.scatter:
            shape = NamedShape.at(result.space, self._scores_at(place))
        else:
            shape = self._kept_shape(result)
        area.card.setVisible(row is not None)
        if not self.deformation.end.choice:
            self.deformation.show_change(result, shape)

    def _click(self, place: Floats, row: int | None) -> None:
        if row is not None and self.live.result:
            self._kept = item = self.live.result.space.items[row]
            self._open(item, "")
        elif self.area.plot is self.area.scatter:
            self._keep(self._scores_at(place))

    def _open(self, item: str, landmark: str) -> None:
        self.workspace.shared(LiveGcm).show_marks_at(item, landmark)

    def _make_subset(self, rows: list[int]) -> None:
        if not rows or self.live.result is None:
            self.workspace.warned.emit("No specimen is inside the lasso.")
            return
        items = self.live.result.space.items
        fields = [one for one in self.workspace.subset.conditions if one[0] != SELECTED]
        self.workspace.choose_subset([*fields, *((SELECTED, items[row]) for row in rows)])

    def _save(self, kind: str) -> None:
        result, live = self.live.result, self.live
        if result is None:
            return
        change = self.deformation.show_change(result, self._kept_shape(result))
        axes, repeats = live.axes, live.choices.repeats
        folder = self.workspace.project.folder
        offered = folder.with_name(f"{folder.name.removesuffix('.gcm')} {_FIGURES[kind]}")
        forms = ";;".join(_FORMS)
        name, form = QFileDialog.getSaveFileName(self.area, "Save the figure", str(offered), forms)
        if not name:
            return
        has_suffix = Path(name).suffix.lower() in _FORMS.values()
        path = Path(name if has_suffix else name + _FORMS.get(form, ".svg"))
        # With no suffix, the dialog saw another name.
        unasked = not has_suffix and wait_for_drive(self.area, "Looking at the folder", path.exists)
        if unasked and not confirm(self.area, f"{path.name} exists already.", "Replace it"):
            return

        def write(_progress: Progress) -> Path:
            from gcm_studio.report.shape_figures import save_shape_figure

            save_shape_figure(
                path,
                result.space,
                kind=kind,
                axes=axes,
                field=result.groups.field,
                reference=change.start.points,
                target=change.end.points,
                magnify=change.magnification,
                repeats=repeats,
            )
            return path

        self.area.job.run("Saving the figure…", write)

    def _announce_saved(self, path: Path) -> None:
        self.workspace.confirmed.emit(f"Saved {path.name}.")
