"""Says which files were saved for sending, and leads to them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPushButton, QWidget

from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.messages import Message

_MOST_LINES = 12


def open_outside(path: Path) -> None:
    """In the file manager, or in the program that the system has for such a file."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def folder_button(folder: Callable[[], Path]) -> QPushButton:
    return button("Show the folder", lambda: open_outside(folder()), symbol="folder-open")


class SavedFiles(Message):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        advice: str,
        folder: Path,
        lines: Sequence[str],
        warnings: Sequence[str] = (),
    ) -> None:
        super().__init__(parent, title, advice)
        self.setFixedWidth(680)
        place = ElidedLabel(f"In {folder}", "muted")
        place.setToolTip(tooltip(str(folder)))
        files = [label(line, wrap=True) for line in _first_few(lines)]
        listing = column(*files, place, spacing=4, margin=12)
        self.body.addWidget(frame(listing, "card"))
        for warning in _first_few(warnings):
            self.body.addWidget(label(warning, "warning", wrap=True))
        self.close_button = button("Close", self.accept, role="primary")
        self.body.addLayout(row(folder_button(lambda: folder), None, self.close_button))
        self.close_button.setFocus()


def _first_few(lines: Sequence[str]) -> Sequence[str]:
    rest = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"and {rest:,} more"] if rest > 0 else lines
