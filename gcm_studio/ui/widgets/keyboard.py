"""Tab goes through a window in the order of its layout, and rings the control that it reaches."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialog,
    QLayout,
    QWidget,
)

from gcm_studio.ui.core.theme import colours

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
"""The steps right and down."""

_Reason = Qt.FocusReason
_PASSING = (_Reason.ActiveWindowFocusReason, _Reason.PopupFocusReason, _Reason.MenuBarFocusReason)
_OWN_CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly


def arrow_step(event: QKeyEvent) -> tuple[int, int] | None:
    return ARROWS.get(Qt.Key(event.key()))


def move_focus(window: QWidget, *, forward: bool) -> bool:
    """For `focusNextPrevChild`. Qt's own order is that in which the widgets were made."""
    here = window.focusWidget()
    order = [one for one in _in_layout_order(window) if one is here or _takes_tab(one)]
    if not order:
        return False
    step = 1 if forward else -1
    at = order.index(here) if here in order else min(-step, 0)
    focus_by_key(order[(at + step) % len(order)])
    return True


def focus_by_key(widget: QWidget) -> None:
    widget.setFocus(_Reason.TabFocusReason)
    if not is_ringed(widget):
        FocusRing(widget).show()


def is_ringed(widget: QWidget) -> bool:
    return any(ring.isVisible() for ring in widget.findChildren(FocusRing, options=_OWN_CHILDREN))


def keeps_key(control: QWidget, key: int) -> bool:
    """Arrows, Space and Enter keep their usual meaning in lists, fields and buttons.

    Esc in a text field is no command either: it reaches the window, which takes the focus away.
    """
    if key == Qt.Key.Key_Space:
        return is_ringed(control) and _uses_space(control)
    if is_ringed(control) and key in (*ENTER, Qt.Key.Key_Escape):
        return True
    typing = control.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    return key in ARROWS or (typing and key in (*ENTER, Qt.Key.Key_Escape))


def _uses_space(widget: QWidget) -> bool:
    if isinstance(widget, QAbstractItemView):
        return widget.currentIndex().data(Qt.ItemDataRole.CheckStateRole) is not None
    return isinstance(widget, QAbstractButton | QComboBox)


class FocusRing(QWidget):
    """Lies over a control until the focus leaves it. Meanwhile Enter stands for a click."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(control.rect())
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(control, QWidget):
            self.setGeometry(control.rect())
        elif isinstance(event, QFocusEvent) and event.lostFocus():
            if event.reason() not in _PASSING:
                control.removeEventFilter(self)
                self.hide()
                self.deleteLater()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return event.key() in ENTER and (event.isAutoRepeat() or self._click(control))
        return False

    def _click(self, control: QObject) -> bool:
        """Whether that uses the key up. In a dialog, choices leave it to the primary button."""
        in_dialog = isinstance(self.window(), QDialog)
        if isinstance(control, QAbstractButton) and not (in_dialog and control.isCheckable()):
            control.click()
            return True
        if isinstance(control, QAbstractItemView) and control.currentIndex().isValid():
            control.clicked.emit(control.currentIndex())
            return not in_dialog
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        control = self.parentWidget()
        primary = control is not None and control.property("role") == "primary"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().text if primary else colours().accent), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)
            if isinstance(control, QAbstractItemView) and control.currentIndex().isValid():
                area = control.viewport().geometry()
                cell = control.visualRect(control.currentIndex()).translated(area.topLeft())
                painter.setClipRect(area)
                painter.setPen(QPen(QColor(colours().accent), 1))
                painter.drawRoundedRect(QRectF(cell).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)


def _takes_tab(widget: QWidget) -> bool:
    wants = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return wants and widget.isEnabled() and widget.focusProxy() is None


def _in_layout_order(widget: QWidget) -> Iterator[QWidget]:
    """All that is shown within a widget. What no layout holds goes from the top left."""
    children = widget.findChildren(QWidget, options=_OWN_CHILDREN)
    by_place = sorted(children, key=lambda child: (child.y(), child.x()))
    for child in dict.fromkeys([*_held(widget.layout(), children), *by_place]):
        if child.isVisible() and not child.isWindow():
            yield child
            yield from _in_layout_order(child)


def _held(layout: QLayout | None, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Those of the widgets that a layout holds, in its order.

    Never ask a layout for its items. PySide keeps an item's wrapper after Qt has deleted the item,
    and takes it for the next object at that address, which can crash the program.
    """
    if layout is not None:
        inner = layout.findChildren(QLayout, options=_OWN_CHILDREN)
        parts: list[QWidget | QLayout] = [*widgets, *inner]
        places = {layout.indexOf(part): part for part in parts}
        for place in sorted(places.keys() - {-1}):
            part = places[place]
            yield from _held(part, widgets) if isinstance(part, QLayout) else [part]
