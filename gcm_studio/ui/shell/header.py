"""The bar above a project: who is marking, the tabs, and whether all is saved."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QToolButton

from gcm_studio.text import counted
from gcm_studio.ui.core.actions import Actions
from gcm_studio.ui.core.theme import Sign
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.review.conflicts_dialog import ConflictsDialog
from gcm_studio.ui.shell.views import TASKS, ViewEntry, tabs_of, tasks_of
from gcm_studio.ui.widgets.controls import button, label, menu_text, row, tooltip
from gcm_studio.ui.widgets.segments import Segments

_SAVE_WORDS = {
    "saved": "Saved",
    "saving": "Saving…",
    "safety_only": "Kept on this computer only",
    "failed": "Not saved",
}
_SAVE_SIGNS = {
    "saved": Sign("check-circle", "good"),
    "saving": Sign("circle-dashed", "muted"),
    "safety_only": Sign("warning", "warning"),
    "failed": Sign("warning-octagon", "bad"),
}


def action_button(actions: Actions, command: str) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(actions[command])
    result.setAccessibleName(actions[command].iconText())
    result.setIconSize(QSize(18, 18))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result


def _tab_row(task: str, show: Callable[[str], None]) -> Segments:
    views = tabs_of(task)
    segments = Segments({title: title for title in views})
    segments.chosen.connect(lambda title: show(views[title]))
    return segments


class Header(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions, show: Callable[[str], None]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace, self._actions = workspace, actions
        self._catalogue: object = None
        self._pending_step = ""
        tip = "This pack was made for you" if workspace.in_pack else "Switch annotator"
        self.annotator_button = button(
            "", actions["switch_annotator"].trigger, symbol="user", tip=tip
        )
        self.tasks = Segments(TASKS)
        self.tabs = {task: _tab_row(task, show) for task in TASKS}
        self.conflicts = button(
            "",
            lambda: ConflictsDialog(workspace, self).open(),
            symbol="git-merge",
            tip="The same thing was changed in two places at once. Both versions are kept.",
        )
        self._saved_icon, self.saved = label(), label(role="muted")
        self.saved.setMinimumWidth(self.fontMetrics().horizontalAdvance("Saving…") + 4)
        undo, redo, home = (action_button(actions, c) for c in ("undo", "redo", "close_project"))
        layout = QGridLayout(self)
        layout.setContentsMargins(10, 5, 12, 7)
        layout.addLayout(row(home, self.annotator_button, self.tasks, None), 0, 0)
        layout.addLayout(row(*self.tabs.values()), 0, 1)
        layout.addLayout(
            row(None, self.conflicts, undo, redo, self._saved_icon, self.saved, spacing=5), 0, 2
        )
        layout.setColumnStretch(0, 1)
        layout.setColumnStretch(2, 1)
        workspace.study_changed.connect(self._refresh)
        workspace.visibility_changed.connect(self._refresh)
        workspace.save_state_changed.connect(self._show_save_state)
        self._refresh()

    def show_view(self, entry: ViewEntry) -> None:
        self.tasks.choose(entry.task)
        offered = tabs_of(entry.task, self._workspace)
        self._actions.name_tabs(list(offered))
        for title, tab in self.tabs[entry.task].buttons.items():
            tab.setVisible(title in offered)
        for task, segments in self.tabs.items():
            segments.setVisible(task == entry.task)
        self.tabs[entry.task].choose(entry.tab)

    def show_pending_step(self, step: str) -> None:
        """Undo takes back a view's unfinished step before any change to the project."""
        self._pending_step, change = step, self._workspace.project.next_undo
        self._name_step("undo", step or (change.label if change else ""))

    def _refresh(self) -> None:
        project = self._workspace.project
        name = self.fontMetrics().elidedText(project.annotator, Qt.TextElideMode.ElideRight, 160)
        self.annotator_button.setText(" " + menu_text(name))
        if project.study.catalogue is not self._catalogue:
            self._catalogue = project.study.catalogue
            tasks = tasks_of(project.study, in_pack=self._workspace.in_pack)
            self.tasks.setVisible(len(tasks) > 1 or self.tasks.isVisible())
        count = len(self._workspace.conflicts)
        self.conflicts.setText(counted(count, "conflict"))
        self.conflicts.setVisible(count > 0)
        self.show_pending_step(self._pending_step)
        self._name_step("redo", project.next_redo.label if project.next_redo else "")
        self._show_save_state()

    def _name_step(self, command: str, step: str) -> None:
        title = f"{command.title()} {step}".strip()
        self._actions.retitle(command, title)
        self._actions.set_idle(command, not step)
        self._actions[command].setToolTip(tooltip(title))

    def _show_save_state(self) -> None:
        store = self._workspace.project.store
        state = store.save_state
        if state.status == "saved" and any(store.stranded.values()):
            self.saved.setText("Edits to recover")
            self.saved.setToolTip(tooltip("New edits are saved. See File > Recover edits…"))
            self._saved_icon.setPixmap(_SAVE_SIGNS["safety_only"].pixmap(18))
            return
        self.saved.setText(_SAVE_WORDS[state.status])
        self.saved.setToolTip(tooltip(state.message or "Every edit is saved as you make it."))
        self._saved_icon.setPixmap(_SAVE_SIGNS[state.status].pixmap(18))
