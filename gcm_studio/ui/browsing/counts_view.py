"""The Counts page of Analyse: boxes by class, size and split, and identical images."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.browsing.counts import NO_SPLIT, SIZES, BoxCounts, BoxGroup
from gcm_studio.project.exporting.data_sets.splits import leaks
from gcm_studio.text import counted
from gcm_studio.ui.browsing.list_bar import ImageRequests
from gcm_studio.ui.browsing.live_counts import LiveCounts
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.detections.error_analysis.page import COUNT, CountTable
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.exporting.split_dialog import SplitDialog
from gcm_studio.ui.widgets.controls import button, label, set_role
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column, Table

_MOST_SPLITS_IN_SIGHT = 6


class CountsView(View):
    shows_items = steps_items = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.live, self._images = workspace.shared(LiveCounts), workspace.shared(ImageRequests)
        self.classes, self.splits, self.copies = CountTable(), CountTable(), Table()
        self.centre = centre = Panel("By class")
        centre.body.addWidget(self.classes, 1)
        self.side = side = Panel("By split")
        self.make_split = button("Make a split…", self._ask_split, role="flat")
        side.header.addWidget(self.make_split)
        self.verdict = label(wrap=True)
        self._heading = label("Identical images in two splits", "heading")
        for part in (self.splits, self._heading, self.verdict):
            side.body.addWidget(part)
        side.body.addWidget(self.copies, 100)
        side.body.addStretch(1)
        self._copies: list[tuple[str, dict[str, str]]] = []  # an image, and all its group
        self._compared: object = None
        self._finder = Latest(self, catch=StudioError)
        self._finder.done.connect(self._show_copies)
        self._finder.failed.connect(lambda error: self._tell(str(error), "error"))
        for table in (self.classes, self.splits, self.copies):
            table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.classes.clicked.connect(self._open_class)
        self.splits.clicked.connect(self._open_split)
        self.copies.clicked.connect(self._open_copies)
        self.live.changed.connect(self._show_counts)
        workspace.study_changed.connect(self._refresh)

    def enter(self) -> None:
        self._refresh()

    def prompt(self) -> Prompt:
        if (counts := self.live.counts) is None:
            return Prompt("Counting…")
        if not counts.boxes:
            return Prompt("No true boxes yet", "Draw some in Mark, or choose File > Import.")
        images = counted(counts.by_class[0].images, "image")
        title = f"{counted(len(counts.boxes), 'true box')} on {images}"
        if counts.disputed:
            title += f", besides {counts.disputed:,} disputed"
        return Prompt(title, "Click a number of boxes for their crops, or of images to list them.")

    def _ask_split(self) -> None:
        SplitDialog(self.make_split.window(), self.workspace.project).open()

    def _refresh(self) -> None:
        if self.active:
            self.live.refresh()

    def _show_counts(self) -> None:
        if not self.active or (counts := self.live.counts) is None:
            return
        boxes = np.array([0, *(one.boxes for one in counts.by_class[1:])], dtype=float)
        self.classes.show_bars(_class_columns(counts), boxes)
        images = np.array([len(one.images) for one in counts.by_split], dtype=float)
        self.splits.show_bars(_split_columns(counts), images)
        self.splits.fit_height(min(len(counts.splits), _MOST_SPLITS_IN_SIGHT))
        whole = self.workspace.study  # a subset of one split would hide every pair
        if self._compared != (basis := (whole.catalogue, counts.split_of)):
            self._compared = basis
            self._tell("Comparing the images…", "muted")
            self._finder.request(partial(_find_copies, whole))
        self.changed.emit()

    def _tell(self, text: str, role: str) -> None:
        self.verdict.setText(text)
        set_role(self.verdict, role)
        self.copies.setVisible(role == "warning")

    def _show_copies(self, found: tuple[Study, list[dict[str, str]]]) -> None:
        study, groups = found
        self._copies = [(item, group) for group in groups for item in group]
        if not groups:
            self._tell(
                "None. Files are compared byte for byte: near copies are not found.", "muted"
            )
            return
        text = f"{counted(len(groups), 'image')} in more than one split: scores will be too high."
        self._tell(text, "warning")
        numbers = [number for number, group in enumerate(groups, start=1) for _ in group]
        self.copies.show_columns(
            [
                Column("No.", numbers, COUNT, "Images with one number are identical"),
                Column("Image", [study.items[item].name for item, _ in self._copies]),
                Column("Split", [group[item] for item, group in self._copies]),
            ]
        )

    def _show_crops(self, group: BoxGroup) -> None:
        self.live.group = group
        self.workspace.go_to(view="box_crops")

    def _open_class(self, index: QModelIndex) -> None:
        counts = self.live.counts
        assert counts is not None
        every = BoxGroup(counts.by_class[self.classes.rows_as_shown[index.row()]].label)
        sizes = [every._replace(size=size) for size in SIZES]
        splits = [every._replace(split=split) for split in counts.splits]
        if group := [every, None, every, *sizes, *splits][index.column()]:
            self._show_crops(group)
        else:
            self._images.show(f"With {counts.describe(every)}", counts.images_of(every))

    def _open_split(self, index: QModelIndex) -> None:
        assert self.live.counts is not None
        one = self.live.counts.by_split[self.splits.rows_as_shown[index.row()]]
        name = one.split or NO_SPLIT
        every = (name, one.images)
        empty, unmarked = (f"{name}, empty", one.empty), (f"{name}, unmarked", one.unmarked)
        if images := [every, every, None, empty, unmarked][index.column()]:
            self._images.show(*images)
        else:
            self._show_crops(BoxGroup(split=one.split))

    def _open_copies(self, index: QModelIndex) -> None:
        item, group = self._copies[self.copies.rows_as_shown[index.row()]]
        self._images.show("Identical images", [item, *group])


def _find_copies(study: Study) -> tuple[Study, list[dict[str, str]]]:
    return study, leaks(study)


def _class_columns(counts: BoxCounts) -> list[Column]:
    rows = counts.by_class
    return [
        Column("Class", [one.name for one in rows]),
        Column("Images", [one.images for one in rows], COUNT, "Images with a true box of it"),
        Column("Boxes", [one.boxes for one in rows], COUNT, "True boxes, after corrections"),
        *(
            Column(size.title(), [one.sizes[size] for one in rows], COUNT, f"Boxes {area}")
            for size, area in SIZES.items()
        ),
        *(
            Column(
                name or NO_SPLIT, [one.splits[name] for one in rows], COUNT, "Boxes in the split"
            )
            for name in (counts.splits if any(counts.splits) else ())
        ),
    ]


def _split_columns(counts: BoxCounts) -> list[Column]:
    rows = counts.by_split
    return [
        Column("Split", [one.split or NO_SPLIT for one in rows]),
        Column("Images", [len(one.images) for one in rows], COUNT, "Marked or not"),
        Column("Boxes", [one.boxes for one in rows], COUNT, "True boxes, after corrections"),
        Column("Empty", [len(one.empty) for one in rows], COUNT, "Images with no objects"),
        Column("Unmarked", [len(one.unmarked) for one in rows], COUNT, "Images with no truth yet"),
    ]
