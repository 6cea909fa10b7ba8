"""Labels, buttons and rows in the window's style. Text given to them is never read as markup."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gcm_studio.ui.core.theme import colours, icon

Part = QWidget | QLayout | None
"""A member of a row or column. None is a gap that takes up the spare room."""


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so pass every one through here. It also wraps."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def menu_text(text: str) -> str:
    """Keeps an ampersand in a button, tab or menu entry from becoming a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False, tip: str = "") -> QLabel:
    """A label. Roles: muted, good, warning, error, heading, title, figure, prompt, small."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    result.setToolTip(tooltip(tip))
    return result


def set_role(widget: QWidget, role: str) -> None:
    """Change the style of a widget that may be on show."""
    widget.setProperty("role", role)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


class ElidedLabel(QLabel):
    """One line that shortens itself rather than widening its panel."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(
    text: str, act: Callable[[], object], *, role: str = "", symbol: str = "", tip: str = ""
) -> QPushButton:
    """A button. Roles: primary, flat. A click leaves the keyboard where it was.

    In a dialog, Enter presses the primary button, unless Tab has led to another.
    """
    result = QPushButton(menu_text(text))
    result.setAutoDefault(False)
    result.setDefault(role == "primary")
    result.setProperty("role", role)
    if symbol:
        result.setIcon(icon(symbol, colours().on_accent if role == "primary" else ""))
    result.setToolTip(tooltip(tip))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: act())
    return result


def icon_button(symbol: str, tip: str, act: Callable[[], object]) -> QToolButton:
    result = QToolButton()
    result.setIcon(icon(symbol))
    result.setIconSize(QSize(18, 18))
    result.setToolTip(tooltip(tip))
    result.setAccessibleName(tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: act())
    return result


def narrow_combo() -> QComboBox:
    """A combo box that a long entry does not widen."""
    result = QComboBox(minimumContentsLength=8)
    result.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return result


def set_entries(combo: QComboBox, entries: Sequence[str]) -> None:
    """Set a combo box's entries. An open list is left alone unless they differ."""
    if list(entries) != [combo.itemText(index) for index in range(combo.count())]:
        combo.clear()
        combo.addItems(entries)


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, spacing, margin)
    return layout


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, spacing, margin)
    return layout


def form() -> QFormLayout:
    """A form whose fields fill the width, on macOS too."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    """A frame. Roles: panel, bar, banner, card, question."""
    result = QFrame()
    result.setProperty("role", role)
    result.setLayout(layout)
    return result


def boxed(view: QWidget) -> QFrame:
    """A list or table with a rounded edge, for a dialog."""
    return frame(column(view, margin=5), "card")


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
