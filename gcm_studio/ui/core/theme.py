"""Colours, icons and the style sheet. Pages are built anew when the theme changes."""

import sys
from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from gcm_studio.locations import bundled


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str  # panels and fields
    canvas: str
    border: str
    hover: str
    text: str
    muted: str
    faint: str  # of what is disabled
    curve: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    warning: str
    warning_soft: str
    bad: str


LIGHT = Colours(
    window="#f5f6f8",
    surface="#ffffff",
    canvas="#eef0f4",
    border="#dcdfe6",
    hover="#eceef3",
    text="#1c2230",
    muted="#626b7d",
    faint="#a1a6b1",
    curve="#3b4558",
    accent="#2563d9",
    accent_soft="#e2ebfc",
    on_accent="#ffffff",
    good="#007f5f",
    warning="#9a5b00",
    warning_soft="#fdf1d8",
    bad="#c4420a",
)
DARK = Colours(
    window="#16191f",
    surface="#1e222a",
    canvas="#121419",
    border="#333946",
    hover="#2a2f3a",
    text="#e6e9ef",
    muted="#9aa3b4",
    faint="#686f7d",
    curve="#c2cad8",
    accent="#6aa1ff",
    accent_soft="#24344f",
    on_accent="#0d1626",
    good="#3fc79a",
    warning="#f0b44c",
    warning_soft="#3b3018",
    bad="#ff8a5c",
)

# Okabe and Ito's colours, then Paul Tol's: both sets were made for colour-blind readers.
_SERIES = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#999933", "#aa4499", "#44aa99", "#cc6677", "#8877dd", "#ddcc77",
)  # fmt: skip


def colours() -> Colours:
    dark = QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128
    return DARK if dark else LIGHT


def series_colour(index: int) -> QColor:
    """The colour of the n-th annotator, class or run. They repeat, so give a second cue too."""
    return QColor(_SERIES[index % len(_SERIES)])


def translucent(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, colour: str = "") -> QIcon:
    """A Phosphor icon, such as "arrow-left"."""
    result: QIcon = qtawesome.icon(
        f"ph.{name}",
        color=colour or colours().text,
        color_disabled=colours().faint,
    )
    return result


@dataclass(frozen=True)
class Sign:
    """An icon that shows a state, in either theme."""

    symbol: str
    colour: str  # a field of `Colours`

    def pixmap(self, side: int) -> QPixmap:
        return icon(self.symbol, getattr(colours(), self.colour)).pixmap(side, side)


def apply_theme(choice: str) -> None:
    """Style the application: "light", "dark", or anything else to follow the system."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = {"light": LIGHT, "dark": DARK}.get(choice, DARK if system_is_dark else LIGHT)
    template = Template((bundled("resources") / "style.qss").read_text(encoding="utf-8"))
    if not app.styleSheet():
        app.setStyle("Fusion")
        font = app.font()
        if sys.platform == "linux":  # Qt's default fallback, DejaVu Sans, is very wide
            font.setFamilies(["Inter", "Noto Sans", "Ubuntu", "Liberation Sans", font.family()])
        font.setPixelSize(13)
        app.setFont(font)
    sheet = template.substitute(
        asdict(chosen),
        icons=(bundled("resources") / "icons").as_posix(),
        tick="tick-dark.svg" if chosen is DARK else "tick.svg",
        font=", ".join(f'"{family}"' for family in app.font().families()),
    )
    if app.styleSheet() != sheet:
        app.setPalette(_palette(chosen))
        app.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (chosen.window, (role.Window, role.AlternateBase)),
        (chosen.surface, (role.Base, role.Button, role.ToolTipBase)),
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(chosen.faint))
    return palette
