"""The frames that the side columns are made of."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QWidget

from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.widgets.controls import column, label, row


class Panel(QFrame):
    """A heading over a column. Add small buttons to `header`, and the content to `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.title = label(title, "heading")
        self.title.setFixedHeight(28)
        self.header = row(self.title, None, spacing=2)
        self.body = column(self.header, spacing=6)
        self.body.setContentsMargins(14, 8, 14, 10)
        self.setLayout(self.body)


class EmptyState(QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, symbol: str, text: str = "") -> None:
        super().__init__()
        icon_label = label()
        icon_label.setPixmap(icon(symbol, colours().muted).pixmap(32, 32))
        self.text = label(text, "muted", wrap=True)
        for part in (icon_label, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(None, icon_label, self.text, None, margin=12))


class _LeastHeight(QWidget):
    def heightForWidth(self, width: int) -> int:
        """A scroll area asks this of wrapped text, and would scroll for the preferred height."""
        return self.minimumSizeHint().height()


class ScrolledColumn(QScrollArea):
    """Scrolls where its content does not fit, so that it never makes the window taller."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._held = _LeastHeight()
        self._held.setLayout(column(content, spacing=0))
        self.setWidget(self._held)
        self.verticalScrollBar().rangeChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        bar = self.verticalScrollBar()
        width = self._held.minimumSizeHint().width()
        return QSize(width + (bar.sizeHint().width() if bar.maximum() else 0), 0)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)


def stacked(*panels: QWidget, sizes: tuple[int, ...] = ()) -> QSplitter:
    """Panels one above the other, with dividers to drag. `sizes` are their proportions."""
    splitter = QSplitter(Qt.Orientation.Vertical)
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    for panel in panels:
        splitter.addWidget(panel)
    _share(splitter, sizes or (1,) * len(panels))
    return splitter


def remember_shares(splitter: QSplitter, preferences: Preferences, key: str) -> None:
    """Divide `stacked` panels as the user last did, and store each drag from now on."""
    sizes = preferences.text(key).split()
    if len(sizes) == splitter.count() and all(map(str.isdecimal, sizes)):
        _share(splitter, tuple(map(int, sizes)))
    splitter.splitterMoved.connect(
        lambda: preferences.set(key, " ".join(map(str, splitter.sizes())))
    )


def _share(splitter: QSplitter, sizes: tuple[int, ...]) -> None:
    """Qt raises a size to the panel's minimum, which large numbers are safe from."""
    splitter.setSizes([1000 * size for size in sizes])
