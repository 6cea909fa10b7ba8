"""What the Help menu opens."""

import sys

from PySide6.QtWidgets import QFormLayout, QWidget

from gcm_studio.launcher import add_launcher
from gcm_studio.locations import app_data
from gcm_studio.ui.actions import COMMANDS, MOST_TABS, key_names
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.dialogs.messages import show_message
from gcm_studio.ui.widgets.controls import button, column, label, row

_CTRL = "⌘" if sys.platform == "darwin" else "Ctrl+"
_CANVAS = (
    ("Place or draw", "Click, drag"),
    ("Zoom at the cursor", "Wheel, pinch"),
    ("Pan", "Middle or right drag"),
    ("Nudge", "Arrows"),
    ("Nudge ten times as far", "Shift+arrows"),
    ("Resize a box", f"{_CTRL}arrows"),
    ("Box class", "1 to 9"),
)
_POINTER = (
    ("Show or hide the crosshair", "G"),
    ("Move it; faster", "Arrows; with Shift"),
    ("Click", "Enter"),
    ("Hold, then let go", "Space"),
)
_CONTROLS = (
    ("Next, previous control", "Tab, Shift+Tab"),
    ("Move within it", "Arrows"),
    ("Press or open", "Enter"),
    ("Sort by this column", f"{_CTRL}Up, {_CTRL}Down"),
    ("Back to the canvas", "Esc"),
)


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Keys and mouse")
        groups = {
            "Canvas": list(_CANVAS),
            "Marking with no mouse": list(_POINTER),
            "Panels": list(_CONTROLS),
            "View": [("Go to a tab", f"{_CTRL}1 to {MOST_TABS}")],
        }
        for command in COMMANDS:
            if command.menu and command.keys and not command.id.startswith(("tab_", "pointer")):
                entry = (command.title.rstrip("…"), key_names(command))
                groups.setdefault(command.menu, []).append(entry)
        columns = [column(spacing=6) for _ in range(3)]
        heights = [0] * len(columns)
        for title, entries in sorted(groups.items(), key=lambda group: -len(group[1])):
            shortest = heights.index(min(heights))
            heights[shortest] += len(entries) + 2
            form = QFormLayout(horizontalSpacing=18, verticalSpacing=4)
            for what, keys in entries:
                form.addRow(label(what), label(keys, "muted"))
            columns[shortest].addWidget(label(title, "heading"))
            columns[shortest].addLayout(form)
            columns[shortest].addSpacing(10)
        for one in columns:
            one.addStretch(1)
        self.body.addLayout(row(*columns, spacing=36))
        self.body.addLayout(row(None, button("Close", self.accept, role="primary")))


def make_launcher(parent: QWidget) -> None:
    text = f"To take it out again, delete {add_launcher()}"
    show_message(parent, "GCM Studio is in your menu of applications", text)


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    text = (
        f"Version {version('gcm-studio')}, under the MIT licence.\n\n"
        "gcm is the measure of A. Ericsson and J. Karlsson, "
        "“Geodesic Ground Truth Correspondence Measure for Benchmarking”.\n\n"
        f"The log and the safety copies of your edits are in {app_data()}"
    )
    show_message(parent, "GCM Studio", text)
