"""Cached thumbnails of items."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QPixmapCache

from gcm_studio.model.records import Item
from gcm_studio.model.study import ItemData
from gcm_studio.ui.canvas.backdrop import Backdrop, extent
from gcm_studio.ui.canvas.drawing import pen, polygon
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import ContactSheetImages, Thumbnails


def item_thumbnail(
    workspace: Workspace,
    item: Item,
    size: QSize,
    ratio: float,
    cache: type[Thumbnails | ContactSheetImages] = Thumbnails,
) -> QPixmap:
    """An item's image and curves or, with neither, its marks. Ask again once `Thumbnails` loads.

    In a list with repeats they are all alike, since one that came twice would reveal a repeat.
    """
    study = workspace.study
    pyramid = None if workspace.has_repeats else workspace.shared(cache).get(item)
    backdrop = Backdrop() if workspace.has_repeats else Backdrop.of(study, item, pyramid, line=1.0)
    image = pyramid.levels[0].cacheKey() if pyramid and pyramid.levels else None
    bare = image is None and not backdrop.curves
    points = _marked_points(study.data(item.id)) if bare and not workspace.hides_hints else ()
    shown = (image, backdrop.curves, backdrop.box, points, item)
    key = str(hash((shown, colours(), size.toTuple(), ratio)))
    thumbnail = QPixmap()
    if QPixmapCache.find(key, thumbnail):
        return thumbnail
    thumbnail = QPixmap(size * ratio)
    thumbnail.setDevicePixelRatio(ratio)
    thumbnail.fill(Qt.GlobalColor.transparent)
    corners = extent(study, item, lambda _: bare)
    viewport = Viewport.fitting(
        corners, size.width(), size.height(), margin=0 if image else 4, y_up=item.y_up
    )
    with QPainter(thumbnail) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().canvas))
        painter.drawRoundedRect(viewport.rect, 5, 5)
        if not bare:
            backdrop.paint(painter, viewport)
        elif points:
            painter.setPen(pen(colours().curve, 2))
            painter.drawPoints(polygon(viewport.to_screen(np.array(points))))
        else:
            inset = min(size.width(), size.height()) // 4
            middle = viewport.rect.toRect().adjusted(inset, inset, -inset, -inset)
            icon("image", colours().muted).paint(painter, middle)
    QPixmapCache.insert(key, thumbnail)
    return thumbnail


@lru_cache(maxsize=64)
def _marked_points(data: ItemData) -> tuple[tuple[float, float], ...]:
    return tuple(filter(None, (mark.point for mark in data.marks)))
