"""The widget that shows the present item, pans and zooms, and feeds a tool."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QSinglePointEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.gui_priority import gui_priority
from gcm_studio.ui.canvas.backdrop import Backdrop, extent
from gcm_studio.ui.canvas.drawing import Captions
from gcm_studio.ui.canvas.loupe import paint_layers, paint_loupe
from gcm_studio.ui.canvas.scale_bar import paint_scale_bar
from gcm_studio.ui.canvas.tool import Layer, Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view_options import ViewOptions
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.contrast import AdjustedImage, Contrast
from gcm_studio.ui.images.contrast_popup import ContrastPopup
from gcm_studio.ui.images.image_notice import ImageNotice
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.images.pyramid import ImagePyramid
from gcm_studio.ui.widgets.controls import column

_MARGIN = 36
_ZOOM_RANGE = (0.1, 2000.0)  # relative to the fitted view
_BAR = 100  # pixels: a smaller change of size, under the pointer, leaves the picture still
_PAN_BUTTONS = Qt.MouseButton.MiddleButton | Qt.MouseButton.RightButton


class Canvas(QWidget):
    """The canvas. It caches backdrop and layers as one pixmap, and draws only the tool afresh.

    They are drawn again after any edit, pan or zoom. Call `redraw` if a layer changes otherwise.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.viewport = Viewport(self.width(), self.height())
        self.tool = Tool()
        self.marks_hidden = False
        self.display_contrast = Contrast()
        self.notice = ImageNotice(workspace)
        self.setLayout(column(self.notice, None))
        self._workspace = workspace
        self._layers: Sequence[Layer] = ()
        self._backdrop = Backdrop()
        self._cache: QPixmap | None = None
        self._bare = QPixmap()
        self._bare_shows: object = None
        self._whole, self._follows_size = self.viewport, True  # the fitted view
        self._corners: list[list[float]] = []  # that it was fitted to
        self._zoomed_by_user = self._may_flip = False
        self._pointed_at: tuple[QPoint, QSize] | None = None  # its corner, in a window of this size
        self._options = workspace.shared(ViewOptions)
        self._pan_from: Floats | None = None
        self._right_press: Pointer | None = None  # until the mouse leaves that place
        self._loupe_on = workspace.preferences.text("loupe") != "off"
        self._images = workspace.shared(ImageLoader)
        self._adjuster = Latest(self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 200)
        self._images.loaded.connect(self._refresh)
        workspace.study_changed.connect(self._refresh)
        workspace.item_changed.connect(self._show_item)
        workspace.visibility_changed.connect(self._refit)
        workspace.landmark_changed.connect(self.redraw)
        self._options.changed.connect(self._refresh)
        self._show_item()

    def use(self, tool: Tool, layers: Sequence[Layer] = ()) -> None:
        self.tool.reset()
        self.tool, self._layers = tool, layers
        self.setCursor(tool.cursor)
        self.redraw()

    def allow_flip(self, allowed: bool) -> None:
        """Whether the view that is shown lets specimens of the reflected side be flipped."""
        self._may_flip = allowed
        self._refresh()

    def redraw(self) -> None:
        self._cache = None
        self.update()

    @property
    def fitted(self) -> bool:
        """Whether it shows the whole item: nothing has zoomed or panned since `fit`."""
        return self._follows_size

    def fit(self) -> None:
        study = self._workspace.study
        if item := study.items_and_guides.get(self._workspace.item):
            corners = extent(study, item, self._workspace.sees)
            whole = Viewport.fitting(
                corners, self.width(), self.height(), margin=_MARGIN, y_up=item.y_up
            )
            self.viewport, self._corners = replace(whole, flipped=self._flips), corners.tolist()
        self._whole, self._follows_size, self._zoomed_by_user = self.viewport, True, False
        self.redraw()

    def zoom(self, factor: float, about: Floats | None = None) -> None:
        low, high = (limit * self._whole.scale / self.viewport.scale for limit in _ZOOM_RANGE)
        if self._backdrop.box and (size := self._backdrop.size):  # the whole image can be seen
            low = min(low, min(self.width(), self.height()) / max(size) / self.viewport.scale / 2)
        middle = (self.width() / 2, self.height() / 2)
        factor = min(max(factor, low), high)
        self._set_viewport(self.viewport.zoomed(factor, middle if about is None else about))
        self._zoomed_by_user = True

    def pan(self, pixels: Floats) -> None:
        self._set_viewport(self.viewport.panned(pixels))

    def zoom_to(self, points: Floats) -> None:
        """Show points (n, 2) with their surroundings."""
        margin = 0.3 * min(self.width(), self.height())
        close = Viewport.fitting(
            points, self.width(), self.height(), margin=margin, y_up=self.viewport.y_up
        )
        scale = min(max(close.scale, self._whole.scale), 8 * self._whole.scale)
        self._set_viewport(replace(close, scale=scale, flipped=self.viewport.flipped))
        self._zoomed_by_user = False

    def centre_on(self, point: Floats) -> None:
        self._set_viewport(self.viewport.centred_on(point))

    def reveal(self, point: Floats) -> None:
        """Pan to a point if it is out of sight."""
        if not self.viewport.rect.contains(QPointF(*self.viewport.to_screen(point))):
            self.centre_on(point)

    def toggle_marks(self) -> None:
        self.marks_hidden = not self.marks_hidden
        if self.marks_hidden:
            self._workspace.warned.emit("Marks are hidden. Press H to show them.")
        self.redraw()

    def toggle_loupe(self) -> None:
        self._loupe_on = not self._loupe_on
        self._workspace.preferences.set("loupe", "on" if self._loupe_on else "off")
        self.update()

    def adjust_contrast(self) -> None:
        if self._backdrop.pyramid and self._backdrop.pyramid.levels:
            ContrastPopup(self, self.display_contrast, self.set_contrast).show()
        else:
            self._workspace.warned.emit("Brightness and contrast need an image on the canvas.")

    def set_contrast(self, display_contrast: Contrast) -> None:
        self.display_contrast = display_contrast
        self._refresh()

    def _set_viewport(self, viewport: Viewport) -> None:
        self.viewport, self._follows_size = viewport, False
        self.redraw()

    @property
    def _flips(self) -> bool:
        return self._may_flip and self._options.flips(self._workspace.item)

    def _refit(self) -> None:
        """Only if there is more or less to see, since the picture may have been held still."""
        study = self._workspace.study
        item = study.items_and_guides.get(self._workspace.item)
        if self._follows_size and item is not None:
            corners = extent(study, item, self._workspace.sees).tolist()
            if (corners, item.y_up) != (self._corners, self.viewport.y_up):
                self.fit()

    def _show_item(self) -> None:
        """A zoom that is kept shows the same part of the next item, whatever its size."""
        wanted = self._options["keep_zoom"] or (self._may_flip and self._options["follow_landmark"])
        keeps, zoom = wanted and self._zoomed_by_user, self.viewport.scale / self._whole.scale
        part = self._whole.to_screen(self.viewport.centre)
        self.tool.reset()
        self._refresh()
        self.fit()
        if keeps:
            self.centre_on(self._whole.to_item(part))
            self.zoom(zoom)

    def _refresh(self) -> None:
        study, before = self._workspace.study, self._backdrop
        item = study.items_and_guides.get(self._workspace.item)
        pyramid = self._images.get(item) if item else None
        plain = Backdrop.of(study, item, pyramid) if item else Backdrop()
        self._backdrop = replace(plain, adjusted=self._adjusted(pyramid))
        self.notice.describe(item, pyramid)
        if pyramid is not None and pyramid is not before.pyramid:
            self._fetch_ahead()
        if (before.size, before.curves, before.box) != (plain.size, plain.curves, plain.box):
            self._refit()
        self.viewport = replace(self.viewport, flipped=self._flips)
        self._whole = replace(self._whole, flipped=self._flips)
        self.redraw()

    def _adjusted(self, pyramid: ImagePyramid | None) -> AdjustedImage | None:
        if pyramid is None or self.display_contrast == Contrast():
            return None
        kept = self._backdrop.adjusted
        fits = kept and kept.pyramid is pyramid and kept.display_contrast == self.display_contrast
        return kept if fits else AdjustedImage(pyramid, self.display_contrast)

    def _fetch_ahead(self) -> None:
        """The next image on the user's list."""
        worklist, here = self._workspace.worklist, self._workspace.work_item
        if here in worklist:
            study, at = self._workspace.study, worklist.index(here) + 1
            following = (one.item for one in chain(worklist[at:], worklist[:at]))
            others = (one for one in following if study.image_of(one) != study.image_of(here.item))
            self._images.get(study.items_and_guides[next(others, here.item)])

    def paintEvent(self, event: QPaintEvent) -> None:
        marks = () if self.marks_hidden else self._layers
        moving = [] if self.marks_hidden else [self.tool]
        ratio = self.devicePixelRatioF()
        if self._cache is None or self._cache.devicePixelRatio() != ratio:
            self._cache = self._backdrop_pixmap(ratio).copy()
            with QPainter(self._cache) as painter:
                paint_layers(painter, self.viewport, marks)
                item = self._workspace.study.items.get(self._workspace.item)
                if item and item.scale:
                    paint_scale_bar(painter, self.viewport, item.scale)
                if self.viewport.flipped:
                    corner = np.array([self.width() - 4, self.height() - 4])
                    Captions(painter, self.viewport.rect, []).draw(corner, "Shown flipped")
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._cache)
            paint_layers(painter, self.viewport, moving)
            if self._loupe_on and self.tool.magnified is not None:
                everything = [self._backdrop, *marks, *moving]
                paint_loupe(painter, self.viewport, self.tool.magnified, everything)

    def _backdrop_pixmap(self, ratio: float) -> QPixmap:
        """The backdrop alone, which an edit of marks leaves as it is."""
        wanted = (self._backdrop, self.viewport, self.size(), ratio, colours())
        if wanted != self._bare_shows:
            self._bare, self._bare_shows = QPixmap(self.size() * ratio), wanted
            self._bare.setDevicePixelRatio(ratio)
            self._bare.fill(QColor(colours().canvas))
            with QPainter(self._bare) as painter:
                paint_layers(painter, self.viewport, [self._backdrop])
            if adjusted := self._backdrop.adjusted:
                self._adjuster.request(partial(adjusted.fill_around, *adjusted.last_seen))
        return self._bare

    def resizeEvent(self, event: QResizeEvent) -> None:
        before, shown = self.viewport, self._pointed_at
        self.viewport = replace(before, width=self.width(), height=self.height())
        grown = np.array([self.width() - before.width, self.height() - before.height])
        if shown and shown[1] == self.window().size() and np.abs(grown).max() < _BAR:
            moved = self._corner() - shown[0]
            self.viewport = self.viewport.panned(-grown / 2 - (moved.x(), moved.y()))
            self._pointed_at = (self._corner(), shown[1])
        elif self._follows_size:
            self.fit()
        else:
            self._measure_whole()
        self.redraw()

    def _measure_whole(self) -> None:
        """The fitted view at the present size, which a kept zoom is relative to."""
        if self._corners:
            corners, size = np.array(self._corners), (self.width(), self.height())
            whole = Viewport.fitting(corners, *size, margin=_MARGIN, y_up=self.viewport.y_up)
            self._whole = replace(whole, flipped=self.viewport.flipped)

    def _corner(self) -> QPoint:
        return self.mapTo(self.window(), QPoint(0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() & _PAN_BUTTONS:
            self._pan_from = _pixel(event)
            is_right = event.button() == Qt.MouseButton.RightButton
            self._right_press = self._pointer(event) if is_right else None
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif event.button() == Qt.MouseButton.LeftButton and self._workspace.item:
            if self.marks_hidden:  # nobody should mark what they cannot see
                self.toggle_marks()
            self.tool.press(self._pointer(event))
            self._after_tool()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None and event.buttons() & _PAN_BUTTONS:
            if self._right_press and not self._pointer(event).dragged_from(self._right_press):
                return
            self._right_press = None
            self._set_viewport(self.viewport.panned(_pixel(event) - self._pan_from))
            self._pan_from = _pixel(event)
        elif self._workspace.item:
            self.tool.move(self._pointer(event))
            self._after_tool()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() & _PAN_BUTTONS:
            clicked, self._pan_from, self._right_press = self._right_press, None, None
            if clicked and self._workspace.item and not self.marks_hidden:
                self.tool.right_click(clicked)
        elif event.button() == Qt.MouseButton.LeftButton and self._workspace.item:
            self.tool.release(self._pointer(event))
        self._after_tool()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed_at = None
        self.tool.leave()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), _pixel(event))

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), _pixel(event))
            return True
        with gui_priority():
            return super().event(event)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        self._pointed_at = (self._corner(), self.window().size())
        return Pointer(_pixel(event), self.viewport, event.modifiers())

    def _after_tool(self) -> None:
        self.setCursor(self.tool.cursor)
        self.update()


def _pixel(event: QSinglePointEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
