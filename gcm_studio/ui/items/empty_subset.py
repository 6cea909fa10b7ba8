"""Stands in the place of a view while the subset leaves nothing to show."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gcm_studio.project.items.subsets import described
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, row
from gcm_studio.ui.widgets.panel import EmptyState


class EmptySubset(QWidget):
    def __init__(self, workspace: Workspace, choose: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.state = EmptyState("funnel")
        self.all = button("Show all", lambda: workspace.choose_subset(()), role="primary")
        buttons = row(None, button("Change the subset…", choose), self.all, None)
        self.setLayout(column(None, self.state, buttons, None))

    @property
    def applies(self) -> bool:
        return not self._workspace.item and bool(self._workspace.subset.conditions)

    def prompt(self) -> Prompt:
        subset, noun = self._workspace.subset, self._workspace.item_noun
        among = " on your list" if subset.items else ""
        self.state.text.setText(f"No {noun}{among} has {described(subset.conditions)}.")
        return Prompt("Nothing is in this subset", "Tick other values, or show all.")
