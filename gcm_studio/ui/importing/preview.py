"""A few items at a time, drawn as they will be after an import."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_thumbnail
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Item, ItemRecord, LandmarkMark
from gcm_studio.model.runs import Detections, LandmarkPredictions
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.importing import ImportPlan
from gcm_studio.text import listed
from gcm_studio.ui.canvas.backdrop import Backdrop, extent
from gcm_studio.ui.canvas.drawing import draw_dot, pen
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, series_colour
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.images.loader import ImagePyramid, to_qimage
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    column,
    frame,
    icon_button,
    label,
    row,
    tooltip,
)

_COLUMNS, _PAGE = 3, 6
_MOST_DRAWN = 300  # marks or boxes on one tile
_MOST_DETECTIONS = 12  # of a run on one tile, best first
_MOST_IN_KEY = 5  # annotators
_KEY_NAME_WIDTH = 72  # pixels
_THUMBNAIL_SIDE = 480
_KEYS = {
    Detections: "Dashed boxes are the best detections",
    LandmarkPredictions: "Crosses are predictions; dots are marks",
}


def touched_items(plan: ImportPlan) -> list[Item]:
    """The items that the import changes or that its runs name, those with an image first."""
    ids = {record.id for record in plan.records if isinstance(record, Item)}
    ids |= {record.item for record in plan.records if isinstance(record, ItemRecord)}
    for run in plan.runs:
        ids.update(run.items)
    items = [item for item in plan.study.items.values() if item.id in ids]
    return sorted(items or plan.study.items.values(), key=lambda item: not item.image)


def facts(study: Study, item: Item) -> str:
    """An item's y direction, scale and absences. Empty if it has no curves or landmarks."""
    data = study.data(item.id)
    if not data.curves and not data.marks:
        return ""
    parts = ["y up" if item.y_up else "y down"]
    unit = "px" if item.image else "unit"
    parts.append(f"{item.scale:.3g} mm/{unit}" if item.scale else "no scale")
    absent = {mark.landmark for mark in data.marks if mark.point is None}
    if names := [each.name for each in study.landmarks.values() if each.id in absent]:
        parts.append(f"{len(names)} absent: {listed(names)}")
    return " · ".join(parts)


def _annotator_key(plan: ImportPlan, font: QFontMetrics) -> str:
    """Rich text that gives each imported annotator's colour, if there are several."""
    marked = {record.annotator for record in plan.records if isinstance(record, LandmarkMark)}
    entries = [
        f'<span style="color: {series_colour(index).name()}">●</span> '
        + html.escape(font.elidedText(name, Qt.TextElideMode.ElideMiddle, _KEY_NAME_WIDTH))
        for index, name in enumerate(plan.study.annotators)
        if name in marked
    ]
    if len(entries) > _MOST_IN_KEY:
        entries[_MOST_IN_KEY:] = ["…"]
    return " &nbsp; ".join(entries) if len(entries) > 1 else ""


def _load(paths: list[Path]) -> dict[Path, ImagePyramid]:
    pyramids = {}
    for path in paths:
        try:
            # Resolved, because the link may lead through a project folder that is not there yet.
            pixels = read_thumbnail(path.resolve(), _THUMBNAIL_SIDE)
            pyramids[path] = ImagePyramid((to_qimage(pixels),))
        except StudioError as error:
            pyramids[path] = ImagePyramid(problem=str(error))
    return pyramids


@dataclass(frozen=True)
class _Shown:
    plan: ImportPlan
    item: Item
    pyramid: ImagePyramid | None


class _PreviewTile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: _Shown | None = None
        self.setMinimumSize(110, 56)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.shown is None:
            return
        plan, item, pyramid = self.shown.plan, self.shown.item, self.shown.pyramid
        data = plan.study.data(item.id)
        detections = _best_detections(plan, item)
        predicted = _predicted_points(plan, item)
        seen = extent(plan.study, item, also=() if item.width else predicted)
        if not item.width:
            seen = np.vstack([seen, detections.reshape(-1, 2)])
        view = Viewport.fitting(seen, self.width(), self.height(), margin=7, y_up=item.y_up)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().canvas))
            painter.drawRoundedRect(view.rect, 6, 6)
            Backdrop.of(plan.study, item, pyramid, line=1.2).paint(painter, view)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(pen(colours().bad, 1, Qt.PenStyle.DashLine))
            for corners in detections:
                painter.drawRect(_on_screen(view, corners))
            for box in data.boxes[:_MOST_DRAWN]:
                painter.setPen(pen(series_colour(plan.study.classes[box.label].order), 1.5))
                corners = np.array([box.xmin, box.ymin, box.xmax, box.ymax])
                painter.drawRect(_on_screen(view, corners))
            _draw_open_ends(painter, view, data)
            for id in (item.id, *plan.study.specimens_on.get(item.id, ())):
                _draw_marks(painter, view, plan.study.data(id), plan.study.annotators)
            painter.setPen(pen(colours().bad, 1.2))
            for x, y in view.to_screen(predicted):
                painter.drawLine(QPointF(x - 3, y - 3), QPointF(x + 3, y + 3))
                painter.drawLine(QPointF(x - 3, y + 3), QPointF(x + 3, y - 3))


def _draw_open_ends(painter: QPainter, view: Viewport, data: ItemData) -> None:
    for curve in data.curves.values():
        if not curve.closed:
            for x, y in view.to_screen(curve.at([0.0, 1.0])):
                painter.fillRect(QRectF(x - 2, y - 2, 4, 4), QColor(colours().curve))


def _draw_marks(
    painter: QPainter, view: Viewport, data: ItemData, annotator_key: Sequence[str]
) -> None:
    dots = [(mark, view.to_screen(mark.point)) for mark in data.marks[:_MOST_DRAWN] if mark.point]
    for _, pixel in dots:  # all rims first, or they would hide other annotators' marks
        draw_dot(painter, pixel, 3, colours().surface)
    for mark, pixel in dots:
        colour = series_colour(annotator_key.index(mark.annotator))
        draw_dot(painter, pixel, 1.8, colour, colour)


def _on_screen(view: Viewport, corners: Floats) -> QRectF:
    first, second = view.to_screen(corners.reshape(2, 2))
    return QRectF(QPointF(*first), QPointF(*second)).normalized()


def _best_detections(plan: ImportPlan, item: Item) -> Floats:
    found = [np.empty((0, 4))]
    for run in plan.runs:
        if isinstance(run, Detections) and item.id in run.items:
            rows = np.flatnonzero(run.item_index == run.items.index(item.id))
            found.append(run.corners[rows[np.argsort(-run.scores[rows])[:_MOST_DETECTIONS]]])
    return np.vstack(found)


def _predicted_points(plan: ImportPlan, item: Item) -> Floats:
    """(n, 2): the landmarks of the best predictions on an item."""
    found = [np.empty((0, 2))]
    for run in plan.runs:
        if isinstance(run, LandmarkPredictions) and item.id in run.items:
            rows = np.flatnonzero(run.item_index == run.items.index(item.id))
            rows = rows[np.argsort(-run.scores[rows])] if run.scores.size else rows
            rows = rows[:_MOST_DETECTIONS]
            found.append(run.xy[rows].reshape(-1, 2)[run.found[rows].ravel() > 0])
    return np.vstack(found)[:_MOST_DRAWN]


class ImportPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.items: list[Item] = []
        self._plan: ImportPlan | None = None
        self._folder = Path()
        self._first = 0
        self._pyramids: dict[Path, ImagePyramid] = {}
        self._loader = Latest(self)
        self._loader.done.connect(self._keep)
        self.tiles = [_PreviewTile() for _ in range(_PAGE)]
        self.captions = [ElidedLabel("") for _ in range(_PAGE)]
        self.facts = [ElidedLabel("", "muted") for _ in range(_PAGE)]
        parts = zip(self.tiles, self.captions, self.facts, strict=True)
        self._cells = [frame(column(*own, spacing=1)) for own in parts]
        self._grid = grid = QGridLayout()
        grid.setSpacing(8)
        for number, cell in enumerate(self._cells):
            grid.addWidget(cell, *divmod(number, _COLUMNS))
        self.count, self._key = label("", "muted"), ElidedLabel("", "muted")
        self.earlier = icon_button("caret-left", "Previous page", partial(self._move_page, -_PAGE))
        self.later = icon_button("caret-right", "Next page", partial(self._move_page, _PAGE))
        heading = label("Preview", "heading")
        self.annotator_key = label("", "muted")
        self.annotator_key.setTextFormat(Qt.TextFormat.RichText)
        self.annotator_key.setMinimumWidth(1)  # so that long names do not widen the dialog
        bar = row(
            heading, self.annotator_key, self._key, None, self.count, self.earlier, self.later
        )
        self.setLayout(column(bar, grid, spacing=4))

    def show_plan(self, plan: ImportPlan, project_folder: Path) -> None:
        items = touched_items(plan)
        if [item.id for item in items] != [item.id for item in self.items]:
            self._first = 0
        self._plan, self._folder, self.items = plan, project_folder, items
        for number, cell in enumerate(self._cells):  # a few items get all the room
            cell.setVisible(number < len(items))
        for number in range(_COLUMNS):
            self._grid.setColumnStretch(number, int(number < len(items)))
        self._key.setText(next((_KEYS[type(run)] for run in plan.runs if type(run) in _KEYS), ""))
        self.annotator_key.setText(_annotator_key(plan, self.fontMetrics()))
        self.annotator_key.setVisible(bool(self.annotator_key.text()))
        self._move_page(0)

    def _path(self, item: Item) -> Path:
        return self._folder / item.image

    def _move_page(self, step: int) -> None:
        self._first += step
        page = self.items[self._first : self._first + _PAGE]
        last = self._first + len(page)
        self.count.setText(f"{self._first + 1:,}–{last:,} of {len(self.items):,}" if page else "")
        self.earlier.setEnabled(self._first > 0)
        self.later.setEnabled(last < len(self.items))
        paths = [self._path(item) for item in page if item.image]
        if any(path not in self._pyramids for path in paths):
            self._loader.request(partial(_load, paths))
        self._fill()

    def _keep(self, pyramids: dict[Path, ImagePyramid]) -> None:
        self._pyramids = pyramids
        self._fill()

    def _fill(self) -> None:
        page = iter(self.items[self._first :])
        for tile, caption, line in zip(self.tiles, self.captions, self.facts, strict=True):
            item = next(page, None)
            tile.shown = None
            line.setText(facts(self._plan.study, item) if item and self._plan else "")
            line.setToolTip(tooltip(line.text()))
            if item and self._plan:
                pyramid = self._pyramids.get(self._path(item)) if item.image else None
                tile.shown = _Shown(self._plan, item, pyramid)
            caption.setText(item.name if item else "")
            tile.update()
