"""A large button that holds other widgets."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QLayout, QSizePolicy

from gcm_studio.ui.core.theme import colours

RADIUS = 10


class Card(QAbstractButton):
    """A `quiet` card shows its edges only under the mouse or with the focus."""

    def __init__(
        self, name: str, layout: QLayout, act: Callable[[], object], *, quiet: bool = False
    ) -> None:
        super().__init__()
        self._quiet = quiet
        self.setAccessibleName(name)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: act())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = self.isEnabled() and (self.underMouse() or self.hasFocus())
        if self._quiet and not lit:
            return
        fill = colours().hover if self._quiet else colours().surface
        edge = colours().accent if lit else colours().border
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(fill if self._quiet and not self.hasFocus() else edge)))
            painter.setBrush(QColor(colours().accent_soft if self.isDown() else fill))
            outline = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(outline, RADIUS, RADIUS)
