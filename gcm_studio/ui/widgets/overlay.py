"""Bars that lie over a widget, so that nothing moves when they open or close."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from gcm_studio.ui.widgets.controls import column


class BottomOverlay(QWidget):
    """Keeps to the bottom edge of `host`, and is only as high as the bars that are shown."""

    def __init__(self, host: QWidget, *bars: QWidget) -> None:
        super().__init__(host)
        self._host, self._bars = host, column(*bars, spacing=0)
        self._bars.setSizeConstraint(self._bars.SizeConstraint.SetNoConstraint)
        self.setLayout(self._bars)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        host.installEventFilter(self)

    def eventFilter(self, host: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._place()
        return super().event(event)

    def _place(self) -> None:
        width, bars = self._host.width(), self._bars
        wraps = bars.hasHeightForWidth()
        height = bars.heightForWidth(width) if wraps else bars.sizeHint().height()
        self.setGeometry(0, self._host.height() - height, width, height)
        self.raise_()
