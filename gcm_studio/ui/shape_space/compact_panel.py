"""A small PCA beside the image, which shows where the specimen being marked falls."""

from PySide6.QtCore import Qt, Signal

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.shape_space.outliers import outlier_limit
from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.ui.core.theme import icon
from gcm_studio.ui.core.view import View
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.shape_space.scatter_plot import ScatterPlot
from gcm_studio.ui.widgets.controls import ElidedLabel, icon_button, label, set_role, tooltip
from gcm_studio.ui.widgets.panel import Panel

_FOLD_KEY = "shape_space_panel"


def _standing(space: ShapeSpace, row: int | None) -> tuple[str, str]:
    """A few words on a specimen, and their style."""
    if row is None:
        return "Not plotted yet", "small"
    distance = space.distances[row]
    if distance > outlier_limit(space):
        return f"Outlier: {distance:.3f} from the mean", "warning"
    return f"{distance:.3f} from the mean", "small"


class ShapeSpacePanel(Panel):
    """It is absent while there is no shape space, in a pack, and where it could bias an annotator.

    The view calls `refresh` when it is entered. Folded, it is one line.
    """

    toggled = Signal()  # `is_open` has changed

    def __init__(self, view: View) -> None:
        super().__init__("Shape space")
        self._view, self._workspace = view, view.workspace
        workspace = view.workspace
        self._live = workspace.shared(LiveShapeSpace)
        self._live.watch(self._is_wanted, self._is_unfolded)
        self.is_open = self._is_crowded = False
        self.scatter, self.standing = ScatterPlot(compact=True), ElidedLabel(role="small")
        self.standing.setToolTip(tooltip("This specimen's Procrustes distance. It has the ring."))
        self._axes = label(role="small", tip="The components along the bottom and up the side")
        self._axes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open = icon_button(
            "arrows-out-simple", "Open the shape space", lambda: workspace.go_to(view="shape_space")
        )
        self.fold = icon_button("caret-down", "Fold or unfold the shape space", self._toggle)
        for part in (self.standing, self.open, self.fold):
            self.header.addWidget(part)
        self.scatter.setMinimumHeight(90)
        self.scatter.setMaximumHeight(130)
        self.body.setSpacing(0)
        self.body.setContentsMargins(14, 0, 14, 4)
        self.body.addWidget(self.scatter, 1)
        self.body.addWidget(self._axes)
        self.hide()
        self.scatter.pointed.connect(self._point)
        self.scatter.clicked.connect(self._go_to)
        self._live.changed.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)
        workspace.item_changed.connect(self._show_current)

    def set_crowded(self, crowded: bool) -> None:
        """Whether another panel wants its room. It then stays folded until the user opens it."""
        if crowded != self._is_crowded:
            self._is_crowded = crowded
            self.refresh()

    def refresh(self) -> None:
        live = self._live
        if not self._view.active:
            return
        live.refresh()
        result = live.result if self._is_wanted() else None
        is_open = result is not None and self._is_unfolded()
        self.scatter.setVisible(is_open and self.is_open)  # the other panel has its turn between
        if is_open != self.is_open:
            self.is_open = is_open
            self.toggled.emit()
        self.scatter.setVisible(is_open)
        self._axes.setVisible(is_open)
        self.fold.setIcon(icon("caret-down" if is_open else "caret-up"))
        self.setVisible(result is not None)
        if result is not None and is_open:
            self.scatter.show_space(result, live.axes, repeats=live.choices.repeats)
            self._axes.setText(" and ".join(map(result.space.axis_label, live.axes)))
        self._show_current()

    def _is_unfolded(self) -> bool:
        choice = self._workspace.preferences.text(_FOLD_KEY)
        return choice == "open" if choice else not self._is_crowded

    def _toggle(self) -> None:
        self._workspace.preferences.set(_FOLD_KEY, "folded" if self.is_open else "open")
        self.refresh()

    def _is_wanted(self) -> bool:
        workspace = self._workspace
        return self._view.active and not (workspace.hides_hints or workspace.in_pack)

    def _show_current(self) -> None:
        if self._is_wanted() and (result := self._live.result):
            row = result.space.row.get(self._workspace.item)
            if self.is_open:
                self.scatter.show_current(row)
            text, role = _standing(result.space, row)
            self.standing.setText(text)
            set_role(self.standing, role)

    def _point(self, _place: Floats | None, row: int | None) -> None:
        self.scatter.highlight(row)
        if row is not None and self._live.result:
            self.standing.setText(self._live.result.space.names[row])
            set_role(self.standing, "small")
        else:
            self._show_current()

    def _go_to(self, _place: Floats, row: int | None) -> None:
        if row is not None and self._live.result:
            self._workspace.go_to(self._live.result.space.items[row])
