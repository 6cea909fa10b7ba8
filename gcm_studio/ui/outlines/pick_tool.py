"""The tint that shows a threshold, and the click that outlines a tinted object."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.outlines.changes import set_curves
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import translucent
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.outlines.photo import Photo
from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.thresholding import Threshold

_TINT = "#2f8bff"  # laid on thickly, or it would turn an orange object grey


class Tint:
    """Only the pixels on the screen are divided, so it keeps up with the slider at any size."""

    def __init__(self, state: OutlineState) -> None:
        self._state = state

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if (photo := self._state.photo) is None:
            return
        seen = photo.frame.to_pixels(viewport.to_item([(0, 0), (viewport.width, viewport.height)]))
        size = photo.shades.values.shape[::-1]
        left, top = np.clip(seen[0], 0, size).astype(int)
        right, bottom = np.clip(seen[1] + 1, 0, size).astype(int)
        step = max(1, round((seen[1, 0] - seen[0, 0]) / viewport.width))
        window = np.s_[top + step // 2 : bottom : step, left + step // 2 : right : step]
        inside = np.ascontiguousarray(photo.shades.inside(self._state.threshold, window))
        if inside.size:
            rows, columns = inside.shape
            image = QImage(inside.data, columns, rows, columns, QImage.Format.Format_Indexed8)
            image.setColorTable([0, translucent(_TINT, 0.65).rgba()])
            corners = np.array([[0.0, 0.0], [columns, rows]]) * step + (left, top)
            first, second = viewport.to_screen(photo.frame.to_item(corners))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            painter.drawImage(QRectF(QPointF(*first), QPointF(*second)), image)


def _pick(photo: Photo, threshold: Threshold, point: Floats) -> Curve:
    found = find_silhouette(photo.shades, threshold, photo.frame.to_pixels(point))
    return photo.frame.curve(found)


class PickTool(QObject, Tool):
    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, state: OutlineState) -> None:
        super().__init__(state)
        self._state = state
        self._early: Pointer | None = None  # a click that came before the image
        self._workers: dict[tuple[str, str], Latest] = {}  # by item and name
        state.changed.connect(self._catch_up)

    @property
    def busy(self) -> bool:
        """Outline the object at a point on the present specimen."""
        return self._early is not None or self._place in self._workers

    @property
    def _place(self) -> tuple[str, str]:
        return self._state.workspace.item, self._state.name

    def cancel(self) -> None:
        self._early = None
        self._end(self._place)

    def reset(self) -> None:
        self._early = None

    def release(self, pointer: Pointer) -> None:
        state = self._state
        if state.loading:
            self._early = pointer
        elif state.photo is None:
            state.workspace.warned.emit("This specimen has no image to pick from.")
        else:
            # A worker for each item, so that moving on loses no click, and the last on one wins.
            place = self._place
            if place not in self._workers:
                self._workers[place] = worker = Latest(self, catch=StudioError)
                worker.done.connect(partial(self._take, place))
                worker.failed.connect(partial(self._take, place))
            self._workers[place].drop()
            self._workers[place].request(
                partial(_pick, state.photo, state.threshold, pointer.point)
            )
        state.changed.emit()

    def _catch_up(self) -> None:
        if self._early is not None and not self._state.loading:
            pointer, self._early = self._early, None
            self.release(pointer)

    def _take(self, place: tuple[str, str], result: Curve | StudioError) -> None:
        self._end(place)
        state, (item, name) = self._state, place
        if isinstance(result, StudioError):
            state.workspace.warned.emit(str(result))
        else:
            state.apply(
                set_curves(state.workspace.study, item, "outline the object", {name: result})
            )

    def _end(self, place: tuple[str, str]) -> None:
        if worker := self._workers.pop(place, None):
            worker.drop()
            worker.deleteLater()
        self._state.changed.emit()
