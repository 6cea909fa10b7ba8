"""The chosen subset, as a button that changes it, and as a line under what it covers."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from gcm_studio.model.fields import SELECTED, Condition
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_popup import NO_VALUE, SubsetPopup
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    icon_button,
    label,
    row,
    set_role,
    tooltip,
)

_ABOUT = "The subset drives the list, every score and every export."


def _short(conditions: Iterable[Condition]) -> str:
    """
    >>> _short([("site", "N"), ("sex", "F"), ("site", "S")])
    'site: N, S; sex: F'
    """
    values: dict[str, list[str]] = {}
    for name, value in conditions:
        values.setdefault(name, []).append(value or NO_VALUE)
    return "; ".join(
        "Lasso" if name == SELECTED else f"{name}: {', '.join(some)}"
        for name, some in values.items()
    )


class SubsetBar(QFrame):
    """It is absent while the project has no fields or subset, or they are hidden from this user."""

    fields_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._wanted = workspace, True
        self.rule, self.count = ElidedLabel(role="heading"), ElidedLabel(role="small")
        self.button = button("", self.choose)
        self.button.setAccessibleName("Subset")
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._icon = label()
        self.clear = icon_button("x", "Back to the whole project", self._clear)
        face = row(self._icon, column(self.rule, self.count, spacing=0), self.clear, spacing=6)
        face.setStretch(1, 1)
        face.setContentsMargins(8, 3, 3, 3)
        self.button.setLayout(face)
        self.setLayout(row(self.button))
        self.button.setStyleSheet("QPushButton { min-height: 40px; padding: 0; }")
        workspace.subset_changed.connect(self.refresh)
        workspace.visibility_changed.connect(self.refresh)

    @property
    def is_offered(self) -> bool:
        workspace = self._workspace
        has_choice = workspace.field_names or workspace.subset.conditions
        return bool(has_choice) and not workspace.hides_fields

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        self.refresh()

    def refresh(self) -> None:
        workspace = self._workspace
        self.setVisible(self._wanted and self.is_offered)
        subset, noun = workspace.subset, workspace.item_noun
        chosen = bool(subset.conditions)
        self.rule.setText(_short(subset.conditions) if chosen else f"All {noun}s")
        share = f"{len(subset.items):,} of {len(workspace.all_of_task.items):,}"
        self.count.setText(f"Subset: {share}" if chosen else "Choose a subset")
        set_role(self.count, "warning" if chosen and not subset.items else "small")
        tint = colours().accent if chosen else colours().muted
        self._icon.setPixmap(icon("funnel-fill" if chosen else "funnel", tint).pixmap(16, 16))
        self.clear.setVisible(chosen)
        self.button.update()  # all of it, as the popup leaves it painted as if hovered
        self.button.setToolTip(tooltip("\n".join([*subset_notes(subset), _ABOUT])))

    def choose(self) -> None:
        popup = SubsetPopup(self._workspace, self.window())
        popup.fields_requested.connect(self.fields_requested)
        popup.show_at(self.mapToGlobal(QPoint(0, self.height() + 2)))

    def _clear(self) -> None:
        self._workspace.choose_subset(())


class CoverageLine(ElidedLabel):
    """Says which items a panel's result covers. It is absent while that is all of them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(role="muted")
        self._workspace = workspace
        workspace.subset_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        text = " ".join(subset_notes(self._workspace.subset))
        self.setText(text)
        self.setToolTip(tooltip(text))
        if not text or self.parentWidget():  # with no parent yet, it would open as a window
            self.setVisible(bool(text))
