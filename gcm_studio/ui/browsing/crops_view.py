"""The Crops page of Analyse: the true boxes of a class, to relabel or delete many at once."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Item
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.boxes.truth import TruthCache
from gcm_studio.project.browsing.counts import NO_SPLIT, SIZES, BoxCounts, BoxGroup
from gcm_studio.project.browsing.relabelling import (
    ImageBox,
    as_it_stands,
    reject_true_boxes,
    relabel_true_boxes,
)
from gcm_studio.text import counted
from gcm_studio.ui.boxes.box_batch import BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.browsing.list_bar import ImageRequests
from gcm_studio.ui.browsing.live_counts import LiveCounts
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.crop import Crop
from gcm_studio.ui.crops.crop_grid import Tile
from gcm_studio.ui.crops.selectable_grid import SelectableGrid
from gcm_studio.ui.crops.sheet_bar import LARGEST_TILE, SMALLEST_TILE
from gcm_studio.ui.widgets.controls import button, column, frame, narrow_combo, row, set_entries

_ORDERS = ("By image", "Smallest first", "Largest first", "Unusual shape first")
_TILE, _TILE_STEP = 120, 20  # pixels
_MARGIN = 0.12  # of a tile, on each side of its box
_OUTLINE = BoxStyle("#ffffff", width=1.5)


def _combo(name: str, width: int) -> QComboBox:
    combo = narrow_combo()
    combo.setAccessibleName(name)
    combo.setMinimumWidth(width)
    combo.setMaxVisibleItems(20)
    combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return combo


def _sort_keys(order: int, corners: Floats) -> Floats:
    """For each of `_ORDERS`. A shape is unusual by its aspect ratio's distance from the median."""
    width, height = np.log(np.maximum(corners[:, 2:] - corners[:, :2], 1e-6)).T
    unusual = np.abs(width - height - np.median(width - height)) if len(width) else width
    keys: Floats = (np.zeros(len(width)), width + height, -width - height, -unusual)[order]
    return keys


class CropsView(View):
    """Tiles keep their places through edits, so that a relabelled one stays in sight."""

    shows_items = steps_items = shows_side = False
    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "next_landmark": "Next class",
        "previous_landmark": "Previous class",
        "confirm": "Open the image",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.live, self.side = workspace.shared(LiveCounts), QWidget()
        self.boxes: list[ImageBox] = []  # as they were when the tiles were laid out
        self._items: Mapping[str, Item] = {}  # of `boxes`, even if one has just been removed
        self._truths = TruthCache()
        self._laid_out: object = None
        self._choices: list[Sequence[str | None]] = [[], [], []]  # of each part of a `BoxGroup`
        self.grid = SelectableGrid(workspace.project.folder, QSize(_TILE, _TILE), self._tile)
        self.grid.setAccessibleName("Crops")
        self.centre = frame(column(self._build_bar(), self.grid, spacing=0), "panel")
        self.centre.setFocusProxy(self.grid)
        self.grid.selectionModel().selectionChanged.connect(self._follow_selection)
        self.grid.doubleClicked.connect(self._open)
        self.live.changed.connect(self._show_counts)
        workspace.study_changed.connect(self._refresh)

    def _build_bar(self) -> QWidget:
        self.classes, self.sizes = _combo("Class", 190), _combo("Size", 110)
        self.splits, self.order = _combo("Split", 110), _combo("Order", 170)
        self._filters = (self.classes, self.sizes, self.splits)
        self.order.addItems(_ORDERS)
        for combo in (*self._filters, self.order):
            combo.activated.connect(self._choose)
        self.tile_size = QSlider(Qt.Orientation.Horizontal)
        self.tile_size.setRange(SMALLEST_TILE, LARGEST_TILE)
        self.tile_size.setValue(_TILE)
        self.tile_size.setFixedWidth(90)
        self.tile_size.setAccessibleName("Tile size")
        self.tile_size.setToolTip("The size of the tiles")
        self.tile_size.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tile_size.valueChanged.connect(lambda side: self.grid.set_crop_size(QSize(side, side)))
        self.images = button("List the images", self._list_images, tip="In Review")
        self.new_class = _combo("Relabel as", 150)
        self.new_class.setPlaceholderText("Relabel as…")
        self.new_class.activated.connect(self.relabel)
        self.delete_button = button("Delete", self.delete, symbol="trash")
        layout = row(
            *(*self._filters, self.order, self.tile_size, self.images, None),
            *(self.new_class, self.delete_button),
        )
        layout.setContentsMargins(8, 4, 8, 4)
        return frame(layout, "bar")

    def enter(self) -> None:
        self._refresh()

    def leave(self) -> None:
        self.grid.loader.clear()

    def handlers(self) -> Handlers:
        size = self.tile_size
        return {
            "delete": self.delete,
            "cancel": self.grid.clearSelection,
            "confirm": lambda: self._open(self.grid.currentIndex()),
            "next_landmark": partial(self._step_class, 1),
            "previous_landmark": partial(self._step_class, -1),
            "zoom_in": lambda: size.setValue(size.value() + _TILE_STEP),
            "zoom_out": lambda: size.setValue(size.value() - _TILE_STEP),
            **{f"class_{n + 1}": partial(self.relabel, n) for n in range(9)},
        }

    def prompt(self) -> Prompt:
        counts, group = self.live.counts, self.live.group
        if counts is None or group is None:
            return Prompt("Counting…")
        title = f"{counts.describe(group)}: {counted(len(counts.rows(group)), 'box')}"
        if not self.boxes:
            return Prompt(title, "Choose another class, size or split, or draw boxes in Mark.")
        if selected := len(self.grid.selected_rows):
            hint = "Relabel (or 1 to 9) or delete them. The annotators' own boxes stay as drawn."
            return Prompt(f"{title}, {selected:,} selected", hint)
        hint = "Select wrong ones by click, Ctrl, Shift or a drag. Double-click opens the image."
        return Prompt(title, hint)

    def relabel(self, index: int) -> None:
        """As the class at a place in the project's list."""
        workspace, offered = self.workspace, offered_classes(self.workspace.study)
        self.new_class.setCurrentIndex(-1)
        if index < len(offered) and (selected := self._selected()):
            label = offered[index]
            if boxes := [one for one in selected if one.box.label != label.id]:
                workspace.apply(
                    relabel_true_boxes(workspace.study, workspace.annotator, boxes, label.id)
                )
            self._done(f"Relabelled {counted(len(boxes), 'box')} as {label.name}.")

    def delete(self) -> None:
        workspace = self.workspace
        if boxes := self._selected():
            workspace.apply(reject_true_boxes(workspace.study, workspace.annotator, boxes))
            self._done(f"Deleted {counted(len(boxes), 'box')}.")

    def _done(self, remark: str) -> None:
        self.grid.clearSelection()
        self.grid.setFocus()
        self.workspace.confirmed.emit(remark)

    def _now(self, row: int) -> ImageBox | None:
        item, box = self.boxes[row]
        now = as_it_stands(box, self._truths.get(self.workspace.study, item))
        return ImageBox(item, now) if now else None

    def _selected(self) -> list[ImageBox]:
        rows = self.grid.selected_rows
        boxes = list(filter(None, map(self._now, rows)))
        if not boxes:
            why = "They are deleted. Undo brings them back." if rows else "Select some crops first."
            self.workspace.warned.emit(why)
        return boxes

    def _refresh(self) -> None:
        if self.active:
            self.live.refresh()
            self.grid.redraw()

    def _show_counts(self) -> None:
        if not self.active or (counts := self.live.counts) is None:
            return
        group, self._items = self._show_choices(counts), counts.study.items
        rows = counts.rows(group)
        rows = rows[
            _sort_keys(self.order.currentIndex(), counts.corners[rows]).argsort(kind="stable")
        ]
        boxes = [
            ImageBox(counts.items[image], counts.boxes[at])
            for at, image in zip(rows.tolist(), counts.image[rows].tolist(), strict=True)
        ]
        if self._laid_out != (wanted := (group, counts.items)):
            self._laid_out, self.boxes = wanted, boxes
            self.grid.show_tiles(len(boxes))
        else:  # boxes that have joined the group since go to the end
            shown = {part for _, box in self.boxes for part in (box.id, *box.members)}
            new = [one for one in boxes if shown.isdisjoint((one.box.id, *one.box.members))]
            self.boxes += new
            self.grid.add_tiles(len(new))
        self._follow_selection()

    def _show_choices(self, counts: BoxCounts) -> BoxGroup:
        every, *classes = counts.by_class
        commonest = max(classes, key=lambda one: one.boxes, default=every)
        classes = [every, *sorted(classes, key=lambda one: one.name.casefold())]
        self._choices = [[one.label for one in classes], [None, *SIZES], [None, *counts.splits]]
        set_entries(self.classes, [f"{one.name} ({one.boxes:,})" for one in classes])
        set_entries(self.sizes, ["Any size", *map(str.title, SIZES)])
        set_entries(self.splits, ["Any split", *(name or NO_SPLIT for name in counts.splits)])
        self.splits.setVisible(any(counts.splits))
        set_entries(self.new_class, [one.name for one in offered_classes(counts.study)])
        self.new_class.setCurrentIndex(-1)
        wanted = self.live.group or BoxGroup(commonest.label)
        for combo, choices, choice in zip(self._filters, self._choices, wanted, strict=True):
            combo.setCurrentIndex(choices.index(choice) if choice in choices else 0)
        self.live.group = self._chosen_group()
        return self.live.group

    def _chosen_group(self) -> BoxGroup:
        parts = zip(self._filters, self._choices, strict=True)
        return BoxGroup(*(choices[combo.currentIndex()] for combo, choices in parts))

    def _choose(self) -> None:
        if self._laid_out is not None:
            self.live.group, self._laid_out = self._chosen_group(), None
            self._show_counts()
            self.grid.setFocus()

    def _step_class(self, step: int) -> None:
        if count := self.classes.count():
            self.classes.setCurrentIndex((self.classes.currentIndex() + step) % count)
            self._choose()

    def _follow_selection(self) -> None:
        for control in (self.new_class, self.delete_button):
            control.setEnabled(self.grid.selectionModel().hasSelection())
        self.changed.emit()

    def _list_images(self) -> None:
        if (counts := self.live.counts) and (group := self.live.group):
            requests = self.workspace.shared(ImageRequests)
            requests.show(f"With {counts.describe(group)}", counts.images_of(group))

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            item, box = self._now(index.row()) or self.boxes[index.row()]
            self.workspace.go_to(item, view="review_boxes")
            self.workspace.shared(ImageRequests).box_asked.emit(box.id)

    def _tile(self, row: int) -> Tile:
        (item_id, first), now = self.boxes[row], self._now(row)
        study, box = self.workspace.study, now.box if now else first
        item = self._items[item_id]
        side, points = self.grid.tiles.crop.width(), np.reshape(box.corners, (2, 2))
        viewport = Viewport.fitting(points, side, side, margin=_MARGIN * side, y_up=item.y_up)
        name = study.classes[box.label].name if box.label in study.classes else "unknown class"
        size = "{:.0f} × {:.0f} px".format(*(points[1] - points[0]))
        status = "✓ Deleted" if not now else "✓ Relabelled" if box.label != first.label else ""
        return Tile(
            Crop(item, viewport),
            BoxLayer.of([DrawnBox(box.corners, _OUTLINE)]),
            title=name + " · difficult" * box.difficult + " · crowd" * box.crowd,
            remark=status or size,
            remark_colour=colours().good if status else "",
            tip=f"{name}, {size}\n{item.name}",
            faded=bool(status),
        )
