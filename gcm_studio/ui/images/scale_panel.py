"""The length between the ruler's ends, and the items that take the scale."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtWidgets import QComboBox, QLineEdit

from gcm_studio.model.records import Item
from gcm_studio.project.images.scales import MILLIMETRES, SCALE_UNITS
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.panel import Panel

Scope = Literal["item", "unscaled", "all", "project"]  # all are those of the subset

_ABOUT = (
    "Lengths then show in mm. A figure over several specimens is in mm once all have a scale. "
    "Coordinates stay as they are."
)


def scale_text(item: Item) -> str:
    return f"{item.scale:.4g} mm/{'px' if item.image else 'unit'}" if item.scale else "no scale"


class ScalePanel(Panel):
    def __init__(
        self,
        workspace: Workspace,
        apply: Callable[[Scope], None],
        remove: Callable[[Scope], None],
        finish: Callable[[], None],
    ) -> None:
        super().__init__("Scale")
        self._workspace = workspace
        self.figure, self.count = label(role="figure"), label(role="muted", wrap=True)
        self.length = QLineEdit(placeholderText="Length between the points", maxLength=40)
        self.length.setAccessibleName("Length between the points")
        self.length.returnPressed.connect(partial(apply, "item"))
        self.unit = QComboBox()
        self.unit.setAccessibleName("Unit")
        self.unit.addItems(list(MILLIMETRES))
        self.known = QLineEdit(placeholderText="Or a known scale", maxLength=40)
        self.known.setAccessibleName("Known scale")
        self.known.returnPressed.connect(partial(apply, "item"))
        self.known_unit = QComboBox()
        self.known_unit.setAccessibleName("Unit of the known scale")
        self.known_unit.addItems(SCALE_UNITS)
        for unit in (self.unit, self.known_unit):
            unit.setFixedWidth(self.known_unit.sizeHint().width() + 12)
        self.length.textEdited.connect(self.known.clear)
        self.known.textEdited.connect(lambda: self.complain(""))
        self.problem, self.caution = label(role="error", wrap=True), label("", "warning", wrap=True)
        self.length.textEdited.connect(lambda: self.complain(""))
        self.this = button(
            "Set for this specimen", partial(apply, "item"), role="primary", tip="Enter"
        )
        self.unscaled = button("", partial(apply, "unscaled"))
        self.all = button(
            "", partial(apply, "all"), tip="For images taken at one distance and zoom"
        )
        self.project = button("", partial(apply, "project"))
        self.remove = button("Remove", partial(remove, "item"), role="flat", symbol="trash")
        self.remove_all = button("Remove from all", partial(remove, "all"), role="flat")
        self.body.setSpacing(8)
        self.body.addWidget(self.figure)
        self.body.addWidget(self.count)
        self.body.addSpacing(8)
        self.body.addLayout(row(self.length, self.unit))
        self.body.addLayout(row(self.known, self.known_unit))
        for part in (
            CoverageLine(self._workspace),
            self.this,
            self.all,
            self.project,
            self.unscaled,
        ):
            self.body.addWidget(part)
        self.body.addLayout(row(self.remove, self.remove_all, None))
        self.body.addWidget(self.problem)
        self.body.addWidget(self.caution)
        self.body.addWidget(label(_ABOUT, "muted", wrap=True))
        self.body.addStretch(1)
        self.body.addLayout(row(None, button("Done", finish)))
        self.complain("")

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def refresh(self, *, measured: bool) -> None:
        items = self._workspace.subset.items
        here = items.get(self._workspace.item, Item("", ""))
        scaled = sum(bool(item.scale) for item in items.values())
        self.figure.setText(scale_text(here).capitalize())
        noun = self._workspace.item_noun
        self.this.setText(f"Set for this {noun}")
        self.count.setText(f"With a scale: {scaled:,} of {counted(len(items), noun)}.")
        self.all.setText(f"Set for all {counted(len(items), noun)}")
        self.unscaled.setText(f"Set for the {len(items) - scaled:,} without a scale")
        self.unscaled.setVisible(0 < scaled < len(items))
        whole = len(self._workspace.all_of_task.items)
        self.project.setText(f"Set for the whole project, {whole:,}")
        self.project.setVisible(whole > len(items))
        if whole > len(items):
            self.all.setText(f"Set for the subset of {len(items):,}")
        measured = measured or bool(self.known.text().strip())
        self.this.setEnabled(measured)
        for several in (self.unscaled, self.all, self.project):
            several.setEnabled(measured or bool(here.scale))
        self.remove.setEnabled(bool(here.scale))
        self.remove_all.setEnabled(scaled > 0)
        sizes = {frozenset((item.width, item.height)) for item in items.values() if item.width}
        self.caution.setText(
            f"The images come in {len(sizes):,} sizes. One scale fits them all only if they were "
            "cropped, and not resized."
        )
        self.caution.setVisible(len(sizes) > 1)
