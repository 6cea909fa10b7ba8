"""Compares what the window shows with the files, as other processes read and score them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QLabel

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.fields import SELECTED
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.team.assignments import WorkItem
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.compare.detections.map_card import MapFigure
from gcm_studio.ui.compare.gcm.gcm_figures import GcmFigures
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions
from gcm_studio.ui.compare.predictions.run_panel import PredictionsPanel
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.landmarks import mark_view
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks
from gcm_studio.ui.shell.project_page import ProjectPage

from ..program import Program
from . import files

Comparison = tuple[str, object, object]
"""A subject, what the window has of it, and what the files have."""


class Painted:
    """What was last painted. Asking the views instead would miss a picture that is out of date."""

    def __init__(self) -> None:
        self.landmarks: dict[Viewport, dict[str, list[float]]] = {}
        self.boxes: dict[Viewport, list[tuple[float, ...]]] = {}
        paint_boxes = BoxLayer.paint

        def landmarks(
            painter: QPainter, view: Viewport, names: Any, points: Any, *more: Any, **named: Any
        ) -> None:
            self.landmarks[view] = {key: _rounded(point) for key, point in points.items()}
            paint_landmarks(painter, view, names, points, *more, **named)

        def boxes(layer: BoxLayer, painter: QPainter, view: Viewport, *more: Any) -> None:
            if isinstance(painter.device(), QPixmap):  # a tool paints its own box on the widget
                self.boxes[view] = sorted(b.corners for b in layer.boxes if not b.style.proposed)
            paint_boxes(layer, painter, view, *more)

        patch.object(mark_view, "paint_landmarks", landmarks).start()
        patch.object(BoxLayer, "paint", boxes).start()


class Screen:
    """One look at a window whose work has ended."""

    def __init__(self, page: ProjectPage, painted: Painted, reader: Program, folder: Path) -> None:
        self._page, self._painted, self._reader, self._folder = page, painted, reader, folder
        self._workspace = page.workspace
        self._conditions = page.workspace.subset.conditions
        self._marks = reader.do(files.read_marks, folder)

    def comparisons(self) -> Iterator[Comparison]:
        page = self._page
        yield "saving", page.header.saved.text(), "Saved"
        held = files.marks_of(self._workspace.study)
        for item in held.keys() | self._marks.keys():
            yield "records", held.get(item), self._marks.get(item)
        if page.canvas.isVisible():
            yield from self._canvas()
        if page.entry.id in ("mark_landmarks", "mark_boxes"):
            yield from self._progress()
        if SELECTED not in dict(self._conditions):  # a lasso has no counterpart in a command
            yield from self._subset()
            yield from self._gcm()
            yield from self._map()
            yield from self._landmark_error()
            yield from self._counts()

    def _canvas(self) -> Iterator[Comparison]:
        page, canvas = self._page, self._page.canvas
        shown = canvas.grab().toImage()
        here = self._workspace.work_item
        if not canvas.marks_hidden and page.entry.id == "mark_landmarks":
            study = self._workspace.study
            curves = study.data(here.item).curves
            places = {
                mark.landmark: mark.place(curves.get(study.landmarks[mark.landmark].curve))
                for mark in self._own_marks(here)
            }
            stored = {key: _rounded(place) for key, place in places.items() if place is not None}
            yield "landmarks", self._painted.landmarks.get(canvas.viewport), stored
        if not canvas.marks_hidden and page.entry.id == "mark_boxes":
            corners = sorted((b.xmin, b.ymin, b.xmax, b.ymax) for b in self._own_marks(here))
            yield "boxes", self._painted.boxes.get(canvas.viewport), corners
        canvas.redraw()
        yield "picture", shown, canvas.grab().toImage()

    def _own_marks(self, work_item: WorkItem) -> list[Any]:
        """The stored marks that Mark should show on an item."""
        of_boxes = self._page.entry.task == "boxes"
        choice = self._workspace.shared(MarksChoice)
        whose = choice.shown("boxes" if of_boxes else "landmarks", work_item).chosen
        _, marks, boxes = self._marks[work_item.item]
        protocol = self._workspace.study.landmarks
        every: list[Any] = boxes if of_boxes else [m for m in marks if m.landmark in protocol]
        return [one for one in every if (one.annotator, one.repeat) == whose]

    def _progress(self) -> Iterator[Comparison]:
        for work_item in self._page.items.shown:
            text = self._page.items.progress(work_item).text
            count = re.match(r"(\d+) (of|box|\+)", text)
            yield "progress", int(count[1]) if count else 0, len(self._own_marks(work_item))

    def _subset(self) -> Iterator[Comparison]:
        bar = self._page.items.subset_bar
        if bar.isVisible() and self._conditions:
            inside = sum(
                (files.FIELD, fields.get(files.FIELD)) in self._conditions
                for fields, _, _ in self._marks.values()
            )
            yield "subset", bar.count.text(), f"Subset: {inside} of {len(self._marks)}"

    def _gcm(self) -> Iterator[Comparison]:
        for figures in filter(GcmFigures.isVisible, self._page.findChildren(GcmFigures)):
            score = self._workspace.shared(LiveGcm).score
            assert score is not None
            printed = self._command("gcm", "--run", score.run.name)
            yield _figure("gcm", figures.terms, printed.get("terms"))
            for name, shown in figures.values.items():
                factor = 100 if name == "geodesic_fraction" else 1
                yield _figure("gcm", shown, (value := printed.get(name)) and factor * value)

    def _map(self) -> Iterator[Comparison]:
        for card in filter(MapFigure.isVisible, self._page.findChildren(MapFigure)):
            live = self._workspace.shared(LiveMap)
            if live.run is not None:
                words = ["--run", live.run.name, "--protocol", live.scoring.metric.value]
                words += [] if live.scoring.is_coco else ["--iou", str(live.scoring.iou)]
                yield _figure("mAP", card.figure, self._command("map", *words).get("map"))

    def _landmark_error(self) -> Iterator[Comparison]:
        for panel in self._page.findChildren(PredictionsPanel):
            (live,) = self._workspace.findChildren(LivePredictions)
            if panel.cards["mean"].isVisible() and live.run is not None:
                printed = self._command("landmark-error", "--run", live.run.name)
                part = {
                    ErrorUnit.MM: "mm",
                    ErrorUnit.PERCENT: "percent_of_size",
                    ErrorUnit.SD: "sds",
                }
                in_unit = printed.get(part[live.unit], {}) if live.unit in part else printed
                for name, source in (("mean", in_unit), ("median", in_unit), ("missing", printed)):
                    yield _figure("landmark error", panel.cards[name].figure, source.get(name))

    def _counts(self) -> Iterator[Comparison]:
        if self._page.entry.id == "box_counts" and self._page.workspace.item:
            boxes = self._command("counts").get("total", {}).get("boxes")
            yield _figure("counts", self._page.prompt_bar.title, boxes or None)

    def _command(self, name: str, *words: str) -> Mapping[str, Any]:
        where = [f"--where={field}={value}" for field, value in self._conditions]
        return self._reader.do(files.command_line, [name, str(self._folder), *words, *where])


def _rounded(point: Floats | tuple[float, float]) -> list[float]:
    return list(np.round(point, 6).tolist())


def _figure(subject: str, label: QLabel, value: float | None) -> Comparison:
    """A label's leading number, and a value with as many decimals."""
    number = re.match(r"\d+(?:\.(\d+))?", label.text().replace(",", ""))
    if number is None or value is None:
        return subject, number and number[0], value
    return subject, number[0], f"{value:.{len(number[1] or '')}f}"
