"""Mouse events on a sheet of crops."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from tests.ui.user import LEFT, NONE, PLAIN


def open_sheet(user):
    user.settle()
    user.press("T")
    assert user.page.centre is user.view.sheet
    wait_for_tiles(user)
    return user.view.sheet


def wait_for_tiles(user):
    user.settle()
    user.qtbot.waitUntil(lambda: user.view.sheet.grid.complete, timeout=60_000)


def pixel_of(sheet, item, point):
    """Where a point of an item lies in the grid."""
    row = sheet.items.index(item)
    corner = sheet.grid.crop_rect(row).topLeft().toTuple()
    return sheet.grid.tile_at(row).crop.viewport.to_screen(point) + corner


def middle_of(sheet, item):
    return np.array(sheet.grid.crop_rect(sheet.items.index(item)).toRectF().center().toTuple())


def send(sheet, kind, pixel):
    kinds = {
        "press": (QEvent.Type.MouseButtonPress, LEFT, LEFT),
        "move": (QEvent.Type.MouseMove, NONE, LEFT),
        "release": (QEvent.Type.MouseButtonRelease, LEFT, NONE),
        "double": (QEvent.Type.MouseButtonDblClick, LEFT, LEFT),
    }
    kind, button, buttons = kinds[kind]
    target, place = sheet.grid.viewport(), QPointF(*pixel)
    event = QMouseEvent(kind, place, target.mapToGlobal(place), button, buttons, PLAIN)
    QApplication.sendEvent(target, event)
    QApplication.processEvents()


def drag(sheet, item, point):
    end = pixel_of(sheet, item, point)
    send(sheet, "press", middle_of(sheet, item))
    send(sheet, "move", end)
    send(sheet, "release", end)


def double_click(sheet, item):
    for kind in ("press", "release", "double", "release"):
        send(sheet, kind, middle_of(sheet, item) if sheet.items else (0, 0))


def remarks(sheet):
    return {item: sheet.grid.tile_at(row).remark for row, item in enumerate(sheet.items)}
