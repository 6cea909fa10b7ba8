"""The list of an image's boxes, in step with the selection on the canvas."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QSizePolicy

from gcm_studio.formats.boxes.extras.attributes import attribute_text
from gcm_studio.formats.boxes.extras.notation import is_blank
from gcm_studio.model.box_attributes import OCCLUDED
from gcm_studio.ui.boxes.box_inspector import BoxInspector
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.boxes.editing.attributes_dialog import AttributesDialog
from gcm_studio.ui.boxes.editing.class_finder import ClassFinder
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.widgets.controls import icon_button
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column, EditableTable, Table, Worded

_ONE_ROW = 54  # pixels, with the header


def dialog_handlers(view: BoxView) -> Handlers:
    def edit_attributes() -> None:
        if view.wanted_subjects():
            AttributesDialog(view).open()

    return {"find_class": lambda: ClassFinder(view).open(), "attributes": edit_attributes}


class _BoxRows(EditableTable):
    def _size_columns(self, columns: Sequence[Column]) -> None:
        Table._size_columns(self, columns)


class BoxesOfImage(Panel):
    def __init__(self, view: BoxView) -> None:
        super().__init__("Boxes")
        self._view = view
        self._shown: object = None
        self._following = False
        self.inspector, self.table = BoxInspector(view, with_class=False), _BoxRows("No box yet.")
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setAccessibleName("The boxes of this image")
        self.table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.table.selectionModel().selectionChanged.connect(self._select)
        self.table.doubleClicked.connect(self._zoom)
        # Sorting resets the rows, and with them the selection.
        header = self.table.horizontalHeader()
        header.sortIndicatorChanged.disconnect()
        header.sortIndicatorChanged.connect(self._sort)
        opens = dialog_handlers(view)
        self.find_button = icon_button("magnifying-glass", "Find a class (/)", opens["find_class"])
        self.attributes_button = icon_button("tag", "Attributes (I)", opens["attributes"])
        for control in (self.find_button, self.attributes_button, self.inspector.delete):
            self.header.addWidget(control)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.inspector)
        self.body.setSpacing(0)
        self.inspector.setContentsMargins(0, 4, 0, 0)
        view.refreshed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a low window the list gives way to the other panels."""
        self.table.setVisible(self.height() - self.minimumSizeHint().height() >= _ONE_ROW)

    def _sort(self) -> None:
        self._shown = None
        self._refresh()

    def _refresh(self) -> None:
        view, table, selection = self._view, self.table, set(self._view.selection)
        count = f"{len(selection):,} of {len(view.ids):,}" if selection else f"{len(view.ids):,}"
        self.title.setText(f"Boxes: {count}")
        self.attributes_button.setEnabled(bool(view.subjects))
        if self._following:
            return
        self._following = True
        if self._shown is not view.states:
            self._shown = view.states
            width, height = (view.corners[:, 2:] - view.corners[:, :2]).T
            table.show_columns(
                [
                    Column("Class", Worded(view.ids, self._describe)),
                    Column("W", width, "{:.0f}", "Width in pixels"),
                    Column("H", height, "{:.0f}", "Height in pixels"),
                ]
            )
        table.choose_row(view.ids.index(view.selected) if view.selected else None)
        table.select_rows(np.flatnonzero([box in selection for box in view.ids]).tolist())
        self._following = False

    def _describe(self, box: str) -> str:
        attributes = self._view.attributes_of(box).items()
        said = (
            f"{n}: {attribute_text(v)}" for n, v in attributes if n != OCCLUDED and not is_blank(v)
        )
        return " · ".join([self._view.drawn(box).tag, *said])

    def _select(self) -> None:
        view, current = self._view, self.table.chosen_row
        if not self._following:
            self._following = True
            rows = sorted(self.table.selected_rows, key=lambda row: row == current)
            view.select_several([view.ids[row] for row in rows])
            view.reveal_selected()
            self._following = False

    def _zoom(self) -> None:
        if self._view.selected:
            corners = self._view.states[self._view.selected].corners
            self._view.canvas.zoom_to(np.reshape(corners, (2, 2)))
