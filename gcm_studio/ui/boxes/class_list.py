"""The box classes: choose, add, rename, reorder and retire."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QListWidget, QListWidgetItem

from gcm_studio.model.records import BoxClass
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import (
    add_class,
    offered_classes,
    rename_class,
    reorder_class,
    retire_class,
)
from gcm_studio.ui.boxes.box_layer import ink_on
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.widgets.controls import icon_button, tooltip
from gcm_studio.ui.widgets.panel import Panel

_SWATCH = QSize(18, 18)


def class_colours(study: Study) -> dict[str, str]:
    return {label: series_colour(index).name() for index, label in enumerate(study.classes)}


def _swatch(colour: str, text: str) -> QIcon:
    pixmap = QPixmap(_SWATCH * 3)
    pixmap.setDevicePixelRatio(3)
    pixmap.fill(Qt.GlobalColor.transparent)
    area = QRectF(0, 0, _SWATCH.width(), _SWATCH.height())
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(area, 4, 4)
        painter.setPen(ink_on(QColor(colour)))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
    result = QIcon(pixmap)
    result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result


class ClassList(Panel):
    def __init__(self, view: BoxView) -> None:
        super().__init__("Classes")
        self._view, self._workspace = view, view.workspace
        self._classes: list[BoxClass] = []
        self.list = QListWidget()
        self.list.setIconSize(_SWATCH)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.list.currentRowChanged.connect(self._choose)
        # Queued, since a rename rebuilds the list whose editor is still closing.
        self.list.itemDelegate().closeEditor.connect(
            self._rename, Qt.ConnectionType.QueuedConnection
        )
        self.new_name = QLineEdit(placeholderText="Add a class: type its name, then Enter")
        self.new_name.returnPressed.connect(self._add)
        self.rename_button = icon_button("pencil-simple", "Rename this class", self._start_rename)
        tip = "Retire this class. Its boxes stay, and adding its name brings it back."
        self.retire_button = icon_button("archive", tip, self._retire)
        self.earlier = icon_button("arrow-up", "Move earlier", partial(self._reorder, -1))
        self.later = icon_button("arrow-down", "Move later", partial(self._reorder, 1))
        self._controls = (self.earlier, self.later, self.rename_button, self.retire_button)
        for control in self._controls:
            self.header.addWidget(control)
            control.setVisible(not self._workspace.in_pack)
        if self._workspace.in_pack:  # the project lead would get the boxes under the old name
            self.list.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self.new_name)
        view.refreshed.connect(self._refresh)

    def _refresh(self) -> None:
        classes, chosen = offered_classes(self._workspace.study), self._view.shown_label
        ids = [label.id for label in classes]
        with QSignalBlocker(self.list):
            if classes != self._classes:
                self._list(classes)
            self.list.setCurrentRow(ids.index(chosen) if chosen in ids else -1)
        for control in self._controls:
            control.setEnabled(chosen in ids)

    def _list(self, classes: list[BoxClass]) -> None:
        self._classes, colours = classes, class_colours(self._workspace.study)
        self.list.clear()
        for digit, label in enumerate(classes, start=1):
            key = str(digit) if digit <= 9 else ""
            entry = QListWidgetItem(_swatch(colours[label.id], key), label.name)
            entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
            entry.setToolTip(tooltip(f"{label.name} (key {key})" if key else label.name))
            self.list.addItem(entry)

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._view.choose_class(self._classes[row].id)

    def _add(self) -> None:
        name = self.new_name.text().strip()
        if not name:
            self._view.canvas.setFocus()
        elif self._workspace.try_apply(partial(add_class, name=name)):
            self.new_name.clear()
            self._view.select("")
            self._choose([label.name for label in self._classes].index(name))

    def _start_rename(self) -> None:
        self.list.editItem(self.list.currentItem())

    def _rename(self) -> None:
        for row, label in enumerate(self._classes):
            name = self.list.item(row).text()
            if name != label.name:
                self.list.item(row).setText(label.name)
                self._workspace.try_apply(partial(rename_class, label=label, name=name))
                break
        self._view.canvas.setFocus()

    def _reorder(self, step: int) -> None:
        label = self._classes[self.list.currentRow()]
        self._view.choose_class(label.id)
        self._workspace.try_apply(partial(reorder_class, label=label, step=step))

    def _retire(self) -> None:
        self._workspace.apply(retire_class(self._classes[self.list.currentRow()]))
