"""The Specimens page, and what the other pages with a grid have in common with it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from gcm_studio.ui.compare.correspondences.comparison import Comparison
from gcm_studio.ui.compare.correspondences.drawing.grid import ShapeGrid
from gcm_studio.ui.compare.correspondences.page import Page
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import column, icon_button, label, row, tooltip


class GridPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.grid = ShapeGrid()
        self.grid.clicked.connect(self.workspace.go_to)
        self.grid.hovered.connect(self.changed)

    def lay_out(self, tools: QWidget, width: int) -> None:
        """Put a column of tools to the left of the grid."""
        tools.setFixedWidth(width)
        self.setLayout(row(tools, self.grid, spacing=0))

    def follow_item(self) -> None:
        self.grid.choose(self.workspace.item)

    def handlers(self) -> Handlers:
        steps = {"zoom_in": 1, "zoom_out": -1, "fit": 0}
        return {command: partial(self.grid.zoom, step) for command, step in steps.items()}

    def hover_prompt(self) -> Prompt | None:
        if (hover := self.grid.hover) is None:
            return None
        first = self.grid.runs[0]
        points = [
            f"point {run.aligned.number_at(t)} of {run.aligned.count} in {run.name}"
            for run, t in zip(self.grid.runs, hover.t, strict=True)
            if not np.isnan(t)
        ]
        title = f"{first.specimen_names[first.aligned.row[hover.item]]}: {', '.join(points)}"
        return Prompt(title, "The ring shows where this place is carried on every other specimen.")


class SpecimensPage(GridPage):
    opened = Signal()  # the user wants to orient the present specimen

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.worst_first = QCheckBox("Worst first")
        self.worst_first.setToolTip(tooltip("Order the specimens by the gcm of the first run."))
        self.worst_first.clicked.connect(self.refresh)
        self.grid.opened.connect(self.opened)
        key = "Equal colours and numbers correspond. % is the mean error on that specimen."
        footer = row(
            label(key, "muted"),
            None,
            self.worst_first,
            icon_button(
                "magnifying-glass-minus", "Smaller specimens (-)", partial(self.grid.zoom, -1)
            ),
            icon_button(
                "magnifying-glass-plus", "Larger specimens (+)", partial(self.grid.zoom, 1)
            ),
            spacing=4,
        )
        footer.setContentsMargins(14, 2, 8, 2)
        self.setLayout(column(self.grid, footer, spacing=0))

    def refresh(self) -> None:
        score = self.comparison.shown[0].score
        items = list(score.items)
        if self.worst_first.isChecked():
            items = [items[k] for k in np.argsort(-score.geodesic_fraction.by_shape, kind="stable")]
        self.grid.show_runs(self.comparison.shown, items)
        self.follow_item()

    def prompt(self) -> Prompt:
        run = self.comparison.shown[0].aligned
        counts = dict.fromkeys(f"{one.aligned.count:,}" for one in self.comparison.shown)
        title = f"Specimens: {len(run.curves):,}, with {' or '.join(counts)} points each"
        if mirrored := len(self.comparison.shown[0].mirror_images):
            title += f", {mirrored:,} taken as mirrored"
        hint = (
            "Hover over a specimen to find that point on the others. Double-click one to orient it."
        )
        return self.hover_prompt() or Prompt(title, hint)
