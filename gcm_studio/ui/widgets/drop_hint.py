"""A dashed outline that invites a drop. The window or dialog around it takes the files."""

from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gcm_studio.ui.core.theme import colours, icon, translucent
from gcm_studio.ui.widgets.card import RADIUS
from gcm_studio.ui.widgets.controls import column, label


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class DropHint(QWidget):
    def __init__(self, title: str, text: str) -> None:
        super().__init__()
        icon_label = label()
        icon_label.setPixmap(icon("download-simple", colours().accent).pixmap(28, 28))
        parts = (icon_label, label(title, "heading"), label(text, "muted", wrap=True))
        for part in parts:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(None, *parts, None, spacing=5, margin=20))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(translucent(colours().muted, 0.55), 1, Qt.PenStyle.DashLine))
            outline = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(outline, RADIUS, RADIUS)
