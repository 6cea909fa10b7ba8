"""The middle of the shape space's page: the plot, its legend, and the choices around it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenu, QStackedWidget

from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shape_space.hover_card import HoverCard
from gcm_studio.ui.shape_space.legend import ShapeLegend
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.shape_space.options_bar import OptionsBar, tick_box
from gcm_studio.ui.shape_space.overlay_plot import OverlayPlot
from gcm_studio.ui.shape_space.scatter_plot import ScatterPlot
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.segments import Segments

_MOST_AXES, _MOST_NAMED, _LONGEST_NOTES = 20, 25, 300
_REPEATS = "A small dot for each annotator and repeat, joined to the specimen's consensus"


def _left_out(space: ShapeSpace) -> list[str]:
    lines = [f"{space.study.items[id].name}: {why}" for id, why in space.left_out.items()]
    rest = len(lines) - _MOST_NAMED
    return [*lines[:_MOST_NAMED], f"and {rest:,} more"] if rest > 0 else lines


def basis(space: ShapeSpace) -> str:
    """What the shape space is made of."""
    parts = [counted(len(space.items), "specimen")]
    if space.landmarks:
        parts.append(counted(len(space.landmarks), "landmark"))
    if semilandmarks := len(space.mean) - len(space.landmarks):
        parts.append(counted(semilandmarks, "semilandmark"))
    return ", ".join(parts)


class PlotArea(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._workspace, self._live = workspace, workspace.shared(LiveShapeSpace)
        self.kinds = Segments({"scatter": "PCA", "overlay": "Overlay"})
        self.across = Chooser("The component along the bottom", compact=True)
        self.up = Chooser("The component up the side", compact=True)
        self.field = Chooser("The field that gives the colours and markers", compact=True)
        self.repeats = tick_box("Repeats", _REPEATS)
        self.figures = QMenu(self)
        self.save = button("Save figure…", self._offer, symbol="export", tip="As SVG or PNG")
        self.scatter, self.overlay, self.legend = ScatterPlot(), OverlayPlot(), ShapeLegend()
        self.empty, self.job = EmptyState("circles-three", "Superimposing…"), JobBar()
        self.options, self.notes = OptionsBar(self._live), label(role="muted", wrap=True)
        self._axes = frame(row(label("x", "muted"), self.across, label("y", "muted"), self.up))
        self._colour = frame(row(label("Colour", "muted"), self.field))
        choices = (self.kinds, self._axes, self._colour, self.repeats)
        self._bar = frame(row(*choices, None, self.save, spacing=14))
        self._stack = QStackedWidget()
        for page in (self.empty, self.scatter, self.overlay):
            self._stack.addWidget(page)
        middle = row(self._stack, self.legend, spacing=0)
        layout = column(self._bar, middle, self.notes, self.job, self.options, margin=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.card = HoverCard(workspace, self)
        for chooser in (self.across, self.up, self.field):
            chooser.chosen.connect(self._choose)
        self.repeats.clicked.connect(self._choose)

    @property
    def plot(self) -> ScatterPlot | OverlayPlot:
        return self.scatter if self.kinds.choice == "scatter" else self.overlay

    def refresh(self) -> None:
        live, workspace = self._live, self._workspace
        result = live.result
        self.card.hide()
        self.options.show_options(workspace.study)
        self._bar.setVisible(result is not None)
        self._stack.setCurrentWidget(self.empty if result is None else self.plot)
        if result is None:
            self.empty.text.setText(live.problem or "Superimposing…")
            self.legend.hide()
            self.notes.hide()
            return
        space, is_scatter = result.space, self.plot is self.scatter
        count = min(len(space.explained), _MOST_AXES)
        for chooser, axis in zip((self.across, self.up), live.axes, strict=True):
            chooser.offer_titled({str(n): space.axis_label(n) for n in range(count)})
            chooser.choose(str(axis))
        self.field.offer(workspace.field_names, none="None")
        self.field.choose(live.field)
        self.repeats.setChecked(live.choices.repeats)
        self._axes.setVisible(is_scatter)
        self._colour.setVisible(bool(workspace.field_names))
        self.repeats.setVisible(is_scatter and len(space.repeats.row) > 0)
        self.legend.show_groups(result.groups)
        self._show_notes(space)
        if is_scatter:
            self.scatter.show_space(result, live.axes, repeats=live.choices.repeats)
        else:
            self.overlay.show_space(result)

    def _offer(self) -> None:
        self.figures.popup(self.save.mapToGlobal(self.save.rect().bottomLeft()))

    def _show_notes(self, space: ShapeSpace) -> None:
        share = space.repeats.share
        error = [] if share is None else [f"Observer error is {share:.1%} of the shape variance."]
        notes = " ".join([*error, *space.remarks])
        cut = notes if len(notes) <= _LONGEST_NOTES else f"{notes[:_LONGEST_NOTES]}…"
        self.notes.setText(cut)
        self.notes.setToolTip(tooltip("\n".join([*error, *space.remarks, *_left_out(space)])))
        self.notes.setVisible(bool(notes))

    def _choose(self) -> None:
        before, axes = self._live.axes, (int(self.across.choice), int(self.up.choice))
        if axes[0] == axes[1]:
            axes = (before[1], before[0])
        repeats, field = self.repeats.isChecked(), self.field.choice
        self._live.choose(replace(self._live.choices, axes=axes, field=field, repeats=repeats))
        if axes != before:
            self.scatter.fit()
