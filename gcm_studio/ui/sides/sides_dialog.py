"""Sets the sides of many specimens at once, and the side that is reflected."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.orientation.side_changes import (
    field_values,
    set_sides,
    side_counts,
    side_named,
    sides_from_field,
    sides_from_mirror_images,
)
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, form, label, row, set_role

_SIDES = {"left": "Left", "right": "Right"}
_ABOUT = (
    "Specimens of one side are reflected for analysis and, if you ask, for export. Where there is "
    "no side, the marks decide. Stored coordinates never change."
)


class SidesDialog(QDialog):
    """Rows that do not apply are greyed out and not hidden, so that nothing moves."""

    def __init__(self, workspace: Workspace, parent: QWidget, selected: Sequence[str] = ()) -> None:
        super().__init__(parent)
        self.setWindowTitle("Left and right")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, study = workspace, workspace.subset
        self._selected = [item for item in selected or [workspace.item] if item in study.items]
        self._sides: dict[str, str] = {}
        self.source, self.side = Chooser("Which sides to set"), Chooser("Their side")
        self.field, self.reflected = Chooser("The field"), Chooser("The side that is reflected")
        self.left, self.right = Chooser("The value for left"), Chooser("The value for right")
        self.source.offer_titled(
            {
                "selected": f"The {len(self._selected):,} selected specimens"
                if len(self._selected) != 1
                else "This specimen",
                "all": f"All {counted(len(study.items), 'specimen')}",
                "unset": "Those with no side",
                "mirrors": "The mirror images, and the rest as the other side",
                **({"field": "From a field"} if study.field_names else {}),
                "nothing": "None: only choose the side to reflect",
            }
        )
        self.side.offer_titled({**_SIDES, "": "No side"})
        self.side.choose(study.settings.reflected_side)
        self.field.offer(study.field_names)
        self.reflected.offer_titled({side: f"{title} sides" for side, title in _SIDES.items()})
        self.reflected.choose(study.settings.reflected_side)
        self.outcome = label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.apply = button("Set sides", self._apply, role="primary")
        self._lay_out()
        for name in study.field_names:
            if all(map(side_named, field_values(study, name))) and len(self._selected) < 2:
                self.source.choose("field")
                self.field.choose(name)
        self.field.chosen.connect(self._offer_values)
        for chooser in (self.source, self.side, self.left, self.right):
            chooser.chosen.connect(self._refresh)
        self._offer_values()

    def _lay_out(self) -> None:
        rows = form()
        titles = ("Set", "Side", "Field", "Left is", "Right is", "Reflect")
        parts = (self.source, self.side, self.field, self.left, self.right, self.reflected)
        for title, part in zip(titles, parts, strict=True):
            rows.addRow(label(title, "muted"), part)
        buttons = row(None, button("Cancel", self.reject), self.apply)
        about, covers = label(_ABOUT, "muted", wrap=True), CoverageLine(self._workspace)
        self.setLayout(column(about, covers, rows, self.outcome, buttons, spacing=12, margin=18))
        self.setMinimumWidth(480)

    def _offer_values(self) -> None:
        values = field_values(self._workspace.subset, self.field.choice)
        for side, chooser in (("left", self.left), ("right", self.right)):
            chooser.offer(values, none=f"{side.title()}, {side[0].upper()} or the like")
        self._refresh()

    def _wanted(self) -> dict[str, str]:
        study, side = self._workspace.subset, self.side.choice
        match self.source.choice:
            case "selected":
                return dict.fromkeys(self._selected, side)
            case "all":
                return dict.fromkeys(study.items, side)
            case "unset":
                return {item: side for item in study.items if not study.data(item).side}
            case "mirrors" if side:
                return sides_from_mirror_images(study, side)
            case "mirrors":
                raise StudioError("Choose the side of the mirror images.")
            case "field":
                if self.left.choice and self.left.choice == self.right.choice:
                    raise StudioError("Choose different values for left and right.")
                given = {self.left.choice: "left", self.right.choice: "right"}
                given.pop("", None)
                if sides := sides_from_field(study, self.field.choice, given):
                    return sides
                raise StudioError("Choose the values that mean left and right.")
        return {}

    def _refresh(self) -> None:
        study, source = self._workspace.subset, self.source.choice
        self.side.setEnabled(source not in ("field", "nothing"))
        for chooser in (self.field, self.left, self.right):
            chooser.setEnabled(source == "field")
        problem = ""
        try:
            self._sides = self._wanted()
        except StudioError as error:
            self._sides, problem = {}, str(error)
        before = {item: study.data(item).side for item in study.items}
        text = f"That gives {side_counts((before | self._sides).values())}."
        if replaced := sum(before[item] not in ("", side) for item, side in self._sides.items()):
            text += f" It replaces the side of {counted(replaced, 'specimen')}."
        self.outcome.setText(problem or text)
        set_role(self.outcome, "warning" if problem or replaced else "")
        self.apply.setEnabled(not problem)

    def _apply(self) -> None:
        study = self._workspace.study
        sides = {item: side for item, side in self._sides.items() if item in study.items}
        change = set_sides(study, sides, self.reflected.choice)
        if change.put or change.delete:
            self._workspace.apply(change)
        self.accept()
