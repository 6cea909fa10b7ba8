"""The guide specimen in small, with the landmark to place picked out."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gcm_studio.geometry.curve import Curve
from gcm_studio.project.landmarks.protocol import Guide, find_guide
from gcm_studio.project.traces.guide import guide_curves
from gcm_studio.ui.canvas.backdrop import Backdrop, extent
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view_options import ViewOptions
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.loader import GuideImages
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.landmarks.wireframe_tool import paint_wireframe
from gcm_studio.ui.traces.curve_layer import paint_curves
from gcm_studio.ui.widgets.controls import tooltip

_AROUND = 0.2  # of the landmarks' span: how much of the image is shown beyond them
_COVERED = "The guide is hidden while you mark the specimen that it shows."


class GuideImage(QWidget):
    changed = Signal()  # to another guide

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.guide: Guide | None = None
        self._curves: dict[str, Curve] = {}
        self._chosen_curve = ""
        self._basis: tuple[object, ...] = ()
        self.setMinimumSize(150, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setToolTip(tooltip("The guide image. Click a point to choose that landmark."))
        workspace.shared(GuideImages).loaded.connect(self._redraw)
        self._options = workspace.shared(ViewOptions)
        self._options.changed.connect(self._redraw)
        workspace.landmark_changed.connect(self._redraw)
        workspace.item_changed.connect(self._redraw)
        workspace.visibility_changed.connect(self._redraw)
        workspace.study_changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(180, 180)

    @property
    def covered(self) -> bool:
        """Whether to hide the guide, which on its own specimen would show the answer."""
        on_it = self.guide is not None and self.guide.item == self._workspace.item
        return on_it and self._workspace.hides_hints

    def scale_within(self, width: int, height: int) -> float:
        """How large the guide would be drawn, were the widget of this size."""
        return 0.0 if self.guide is None else self._fitted(self.guide, width, height).scale

    def show_curve(self, curve: str) -> None:
        self._chosen_curve = curve
        self.update()

    def _redraw(self) -> None:
        self.update()

    def _refresh(self) -> None:
        study = self._workspace.study
        complete = self.guide is not None and len(self.guide.points) == len(study.landmarks)
        if not (complete and self._basis == self._present_basis()):
            self.guide = find_guide(study)
            self._curves = guide_curves(study, self.guide) if self.guide else {}
            self._basis = self._present_basis()
            self.update()
            self.changed.emit()

    def _present_basis(self) -> tuple[object, ...]:
        study = self._workspace.study
        return (study.catalogue, study.data(self.guide.item if self.guide else ""))

    def _viewport(self, guide: Guide) -> Viewport:
        return self._fitted(guide, self.width(), self.height())

    def _fitted(self, guide: Guide, width: int, height: int) -> Viewport:
        study = self._workspace.study
        item = study.items_and_guides[guide.item]
        corners = extent(study, item, lambda _: False, guide.points.values())
        curves = [curve.vertices for curve in study.data(item.id).curves.values()]
        # A saved guide has no box, and may be one of many specimens on its image.
        zooms = item.guide_only or (len(guide.points) > 2 and not curves)
        if item.image and guide.points and zooms:
            points = np.vstack([*guide.points.values(), *curves])
            size = np.ptp(points, axis=0).max()
            if size > 0:
                near = [points.min(axis=0) - _AROUND * size, points.max(axis=0) + _AROUND * size]
                corners = np.clip(near, *corners)
        fitted = Viewport.fitting(corners, width, height, margin=8, y_up=item.y_up)
        return replace(fitted, flipped=self._options.flips(item.id))

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, study, guide = self._workspace, self._workspace.study, self.guide
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().canvas))
            painter.drawRoundedRect(self.rect(), 8, 8)
            if guide is None:
                return
            if self.covered:
                painter.setPen(QColor(colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(10, 0, -10, 0), flags, _COVERED)
                return
            item, viewport = study.items_and_guides[guide.item], self._viewport(guide)
            pyramid = workspace.shared(GuideImages).get(item)
            Backdrop.of(study, item, pyramid, line=1.0).paint(painter, viewport)
            if self._options["wireframe"]:
                paint_wireframe(painter, viewport, study.catalogue.links, guide.points)
            entries, chosen = study.protocol_curves, self._chosen_curve
            paint_curves(painter, viewport, entries, self._curves, chosen, dotted=False)
            paint_landmarks(
                painter, viewport, study.landmarks, guide.points, workspace.landmark, named=False
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.guide is not None and self.guide.points and not self.covered:
            pixels = self._viewport(self.guide).to_screen(list(self.guide.points.values()))
            distances = np.hypot(*(pixels - (event.position().x(), event.position().y())).T)
            self._workspace.choose_landmark(list(self.guide.points)[distances.argmin()])
