"""Plots in the window's colours."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPen
from PySide6.QtWidgets import QLabel, QLayout

from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import label, row


def new_plot(x_label: str = "", y_label: str = "") -> Any:
    """A fixed `pyqtgraph.PlotWidget`. Its labels are markup, so escape users' text in them."""
    plot = pg.PlotWidget(background=colours().surface, enableMenu=False)
    plot.setAntialiasing(True)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for side, text in (("bottom", x_label), ("left", y_label)):
        axis = plot.getAxis(side)
        axis.setPen(colours().border)
        axis.setTextPen(colours().muted)
        axis.enableAutoSIPrefix(False)
        axis.setStyle(maxTickLevel=1, maxTextLevel=1)
        if text:
            axis.setLabel(text, color=colours().muted)
    return plot


def plot_pen(
    colour: QColor | str, width: float = 1, line: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> QPen:
    """pyqtgraph counts the screen's own pixels, which would make hairs of lines at 2x."""
    ratio = QGuiApplication.primaryScreen().devicePixelRatio()
    pen: QPen = pg.mkPen(colour, width=width * ratio, style=line)
    return pen


def plot_key(text: str, colour: str, tip: str = "") -> QLabel:
    result = label(text, "small", tip=tip)
    result.setStyleSheet(f"color: {colour}")
    return result


def key_row(*keys: QLabel) -> QLayout:
    """To go under a plot."""
    return row(None, *keys, None, spacing=12)
