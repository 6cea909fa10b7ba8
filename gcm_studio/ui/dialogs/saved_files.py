"""Says which files were saved for sending, and leads to them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from gcm_studio.ui.dialogs.messages import Message
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, frame, label, row, tooltip

_MOST_LINES = 12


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
        self.setFixedWidth(600)
        rest = len(lines) - _MOST_LINES
        shown = [*lines[:_MOST_LINES], *([f"and {rest:,} more"] if rest > 0 else [])]
        place = ElidedLabel(f"In {folder}", "muted")
        place.setToolTip(tooltip(str(folder)))
        listing = column(*map(ElidedLabel, shown), place, spacing=4, margin=12)
        self.body.addWidget(frame(listing, "card"))
        for warning in warnings[:_MOST_LINES]:
            self.body.addWidget(label(warning, "warning", wrap=True))
        url = QUrl.fromLocalFile(str(folder))
        show = button(
            "Show the folder", lambda: QDesktopServices.openUrl(url), symbol="folder-open"
        )
        self.close_button = button("Close", self.accept, role="primary")
        self.body.addLayout(row(show, None, self.close_button))
        self.close_button.setDefault(True)
        self.close_button.setFocus()
