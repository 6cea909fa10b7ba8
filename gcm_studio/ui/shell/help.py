"""What the Help menu opens."""

import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.launcher import add_launcher
from gcm_studio.locations import app_data, projects_folder
from gcm_studio.project.samples.plain_files import CopiedSamples, copy_sample_files
from gcm_studio.ui.core.actions import COMMANDS, MOST_TABS, key_names
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import show_message
from gcm_studio.ui.widgets.dialogs.saved_files import SavedFiles

_CTRL = "⌘" if sys.platform == "darwin" else "Ctrl+"
_NOT_COMMANDS = {
    "Canvas": {
        "Place or draw": "Click, drag",
        "Zoom at the cursor": "Wheel, pinch",
        "Pan": "Middle or right drag",
        "Click tool: remove a part": "Right or Shift+click",
        "Nudge": "Arrows",
        "Nudge ten times as far": "Shift+arrows",
        "Resize a box": f"{_CTRL}arrows",
        "Select several boxes": f"{_CTRL}click, {_CTRL}drag",
        "Box class": "1 to 9",
    },
    "Marking with no mouse": {
        "Show or hide the crosshair": "G",
        "Move it; faster": "Arrows; with Shift",
        "Click": "Enter",
        "Hold, then let go": "Space",
    },
    "Panels": {
        "Next, previous control": "Tab, Shift+Tab",
        "Move within it": "Arrows",
        "Press or open": "Enter",
        "Sort by this column": f"{_CTRL}Up, {_CTRL}Down",
        "Back to the canvas": "Esc",
    },
    "View": {"Go to a tab": f"{_CTRL}1 to {MOST_TABS}"},
}
_COLUMNS = (("Canvas", "Marking with no mouse", "Go"), ("Edit", "Panels"), ("View", "File", "Help"))
_FOR_BOTH_TASKS = {
    "next_landmark": "Next landmark or box",
    "previous_landmark": "Previous landmark or box",
}


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Keys and mouse")
        self.body.addLayout(row(*map(_column_of, _COLUMNS), spacing=36))
        self.body.addLayout(row(None, button("Close", self.accept, role="primary")))


def _column_of(groups: Sequence[str]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=18, verticalSpacing=4)
    for group in groups:
        heading = label(group, "heading")
        heading.setContentsMargins(0, 12 if layout.rowCount() else 0, 0, 2)
        layout.addRow(heading)
        for what, keys in _keys_in(group).items():
            layout.addRow(label(what), label(keys, "muted"))
    return layout


def _keys_in(group: str) -> dict[str, str]:
    keys = dict(_NOT_COMMANDS.get(group, {}))
    for command in COMMANDS:
        listed_above = command.id.startswith(("tab_", "pointer"))
        if command.menu == group and command.keys and not listed_above:
            title = _FOR_BOTH_TASKS.get(command.id, command.title.rstrip("…"))
            keys[title] = ", ".join(key_names(command))
    return keys


def make_launcher(parent: QWidget) -> None:
    text = f"To take it out again, delete {add_launcher()}"
    show_message(parent, "GCM Studio is in your menu of applications", text)


def give_sample_files(parent: QWidget) -> None:
    def show(copied: CopiedSamples) -> None:
        title = "The sample files are ready"
        advice = "All are synthetic. Drop a tutorial's files on this window to start."
        lines = [
            "wings: photographs, for morphometrics",
            "fruit: images, labels and predictions, for detection",
            "hands, forks and the others: outlines and landmarks, for correspondence",
        ]
        SavedFiles(parent, title, advice, copied.folder, lines, copied.warnings).open()

    copier = Latest(parent, catch=StudioError)
    copier.done.connect(show)
    copier.failed.connect(lambda error: show_message(parent, "The copy failed", str(error)))
    for ended in (copier.done, copier.failed):
        ended.connect(copier.deleteLater)
    copier.request(partial(copy_sample_files, projects_folder()))


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    text = (
        f"Version {version('gcm-studio')}, under the MIT licence.\n\n"
        "gcm is the measure of A. Ericsson and J. Karlsson, "
        "“Geodesic Ground Truth Correspondence Measure for Benchmarking”.\n\n"
        f"The log and the safety copies of your edits are in {app_data()}"
    )
    show_message(parent, "GCM Studio", text)
