"""The line above the canvas, and the banner for warnings."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from gcm_studio.ui.core.actions import Actions
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.core.view_options import DEFAULTS, ViewOptions
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import SubsetBar
from gcm_studio.ui.shell.header import action_button
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    column,
    icon_button,
    label,
    row,
    set_role,
    tooltip,
)

_REMARK_MILLISECONDS = 3500
_WARNINGS_SHOWN = 3


class PromptBar(QFrame):
    """The prompt. A brief message takes the place of the hint for a few seconds."""

    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.title, self.hint = ElidedLabel(role="prompt"), ElidedLabel(role="muted")
        self.remark = ElidedLabel(role="warning")
        self._timer = QTimer(self, singleShot=True, interval=_REMARK_MILLISECONDS)
        self._timer.timeout.connect(self._end_remark)
        commands = ("previous_item", "next_item", "fit", "contrast", "keys")
        self.buttons = [action_button(actions, command) for command in commands]
        actions["crops"].setIconText("Crops")
        self.crops = action_button(actions, "crops")
        self.crops.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.subset_bar = SubsetBar(workspace)  # for the views that hide the item list
        self.subset_bar.setFixedWidth(208)
        self.subset_bar.setContentsMargins(0, 0, 12, 0)
        self.options = icon_button("sliders-horizontal", "Zoom and marking options", lambda: None)
        menu = QMenu(self.options)
        for option in DEFAULTS:
            actions[option].setChecked(workspace.shared(ViewOptions)[option])
            menu.addAction(actions[option])
        self.options.setMenu(menu)
        self.options.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.options.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        actions["keep_zoom"].enabledChanged.connect(self.options.setVisible)
        words = column(self.title, self.hint, self.remark, spacing=1)
        layout = row(self.subset_bar, words, self.crops, *self.buttons, spacing=0)
        layout.insertWidget(layout.count() - 1, self.options)
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 6, 8, 7)
        self.setLayout(layout)
        for one in (self.crops, *self.buttons):
            one.defaultAction().enabledChanged.connect(one.setVisible)
            one.setVisible(one.isEnabled())
        self.options.setVisible(actions["keep_zoom"].isEnabled())
        self._end_remark()
        workspace.warned.connect(self._show_remark)
        workspace.confirmed.connect(self._confirm)
        workspace.item_changed.connect(self._end_remark)
        workspace.study_changed.connect(self._end_remark)

    def show_prompt(self, prompt: Prompt) -> None:
        self.title.setText(prompt.title)
        self.hint.setText(prompt.hint)
        self.hint.setToolTip(tooltip(prompt.hint))

    def _confirm(self, remark: str) -> None:
        self._show_remark(remark)
        set_role(self.remark, "good")

    def _show_remark(self, remark: str) -> None:
        set_role(self.remark, "warning")
        self.remark.setText(remark)
        self.hint.hide()
        self.remark.show()
        self._timer.start()

    def _end_remark(self) -> None:
        self.remark.hide()
        self.hint.show()


class WarningBanner(QFrame):
    """Unreadable files and failed saves. Hidden while there are none."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._project = workspace.project
        self._trouble = self._dismissed = ""
        self.text = label(wrap=True)
        self._close = icon_button("x", "Dismiss", self._dismiss)
        layout = row(self.text, self._close)
        layout.setContentsMargins(14, 4, 8, 4)
        self.setLayout(layout)
        workspace.study_changed.connect(self.refresh)
        workspace.save_state_changed.connect(self.refresh)

    def refresh(self) -> None:
        state, warnings = self._project.store.save_state, self._project.warnings
        # The banner stays while a save is tried, or it would flicker at each click.
        if state.status != "saving":
            self._trouble = "" if state.status == "saved" else state.message
        if self._trouble != self._dismissed:
            self._dismissed = ""
        lines = [self._trouble] if self._trouble != self._dismissed else []
        lines += warnings[:_WARNINGS_SHOWN]
        if len(warnings) > _WARNINGS_SHOWN:
            lines.append(f"{len(warnings) - _WARNINGS_SHOWN} more follow.")
        self.text.setText("\n".join(lines))
        self.setVisible(bool(lines))

    def _dismiss(self) -> None:
        self._dismissed = self._trouble  # the header goes on saying that it is not saved
        del self._project.warnings[:_WARNINGS_SHOWN]
        self.refresh()
