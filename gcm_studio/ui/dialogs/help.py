"""What the Help menu opens."""

from PySide6.QtWidgets import QFormLayout, QWidget

from gcm_studio.launcher import add_launcher
from gcm_studio.locations import app_data
from gcm_studio.ui.actions import COMMANDS, key_names
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.dialogs.messages import show_message
from gcm_studio.ui.widgets.controls import button, column, label, row

_CANVAS = (
    ("Place or draw", "Click, drag"),
    ("Zoom at the cursor", "Wheel, pinch"),
    ("Pan", "Middle or right drag"),
    ("Nudge", "Arrows"),
    ("Nudge ten times as far", "Shift+arrows"),
    ("Box class", "1 to 9"),
)


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Keys and mouse")
        groups = {"Canvas": list(_CANVAS)}
        for command in COMMANDS:
            if command.menu and command.keys:
                entry = (command.title.rstrip("…"), key_names(command))
                groups.setdefault(command.menu, []).append(entry)
        columns = [column(spacing=6) for _ in range(3)]
        heights = [0] * len(columns)
        for title, entries in groups.items():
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
