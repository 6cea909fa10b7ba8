"""The box classes: choosing one, its instructions and examples, and changing the list."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QListWidget, QListWidgetItem, QMenu

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import SavedExample
from gcm_studio.model.records import BoxClass
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import (
    LOCKED,
    add_class,
    lock_classes,
    lookalike,
    offered_classes,
    rename_class,
    reorder_class,
    retire_class,
)
from gcm_studio.project.classes.guide import add_example, crop_example
from gcm_studio.project.classes.remapping import remap_classes, renumber_classes, unmerge_class
from gcm_studio.text import plain_name
from gcm_studio.ui.boxes.box_layer import ink_on
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.classes.guide import ClassGuide, ClassGuideDialog
from gcm_studio.ui.classes.questions import ClassQuestion
from gcm_studio.ui.classes.remap_dialog import RemapDialog
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import icon_button, menu_text, tooltip
from gcm_studio.ui.widgets.panel import Panel

_SWATCH = QSize(18, 18)
_LEAST_ROWS = 3  # that stay in sight when the column is crowded


def class_colours(study: Study) -> dict[str, str]:
    """Merged classes keep their place, so that a merge recolours no other class."""
    every = study.catalogue.every_class
    return {label: series_colour(index).name() for index, label in enumerate(every)}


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
        self.guide = ClassGuide()  # the view puts it under the image
        self.guide.clicked.connect(self._open_guide)
        self._cropper = Latest(self, catch=StudioError)
        self._cropper.done.connect(self._store_example)
        self._cropper.failed.connect(self._warn)
        self._add_buttons()
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self.new_name)
        view.refreshed.connect(self._refresh)

    def _add_buttons(self) -> None:
        self.rename_button = icon_button("pencil-simple", "Rename this class", self._start_rename)
        tip = "Retire this class. Its boxes stay, and adding its name brings it back."
        self.retire_button = icon_button("archive", tip, self._retire)
        self.earlier = icon_button("arrow-up", "Move earlier", partial(self._reorder, -1))
        self.later = icon_button("arrow-down", "Move later", partial(self._reorder, 1))
        self._controls = (self.earlier, self.later, self.rename_button, self.retire_button)
        self.lock_button = icon_button("lock-simple", LOCKED, self._open_menu)
        tip = "Make the selected box an example of its class"
        self.example_button = icon_button("star", tip, self._crop_example)
        tip = "Instructions, merging, loading a list and locking it"
        self.more_button = icon_button("dots-three-outline", tip, self._open_menu)
        self.menu = QMenu(self)
        for control in (*self._controls, self.lock_button, self.example_button, self.more_button):
            self.header.addWidget(control)
            control.setVisible(not self._workspace.in_pack)

    def _refresh(self) -> None:
        study, in_pack = self._workspace.study, self._workspace.in_pack
        classes, chosen = offered_classes(study), self._view.shown_label
        ids = [label.id for label in classes]
        with QSignalBlocker(self.list):
            if classes != self._classes:
                self._list(classes)
            self.list.setCurrentRow(ids.index(chosen) if chosen in ids else -1)
        # In a pack, the project lead would get the boxes under the old name.
        is_fixed = study.settings.classes_locked or in_pack
        for control in self._controls:
            control.setEnabled(chosen in ids)
            control.setVisible(not is_fixed)
        triggers = QAbstractItemView.EditTrigger
        self.list.setEditTriggers(triggers.NoEditTriggers if is_fixed else triggers.DoubleClicked)
        self.lock_button.setVisible(study.settings.classes_locked)
        self.new_name.setVisible(not study.settings.classes_locked)
        self.example_button.setEnabled(bool(self._view.subject))
        self.guide.show_class(study, chosen)

    def _open_menu(self) -> None:
        workspace, menu = self._workspace, self.menu
        if workspace.in_pack:
            workspace.warned.emit(f"{LOCKED} Ask the project lead for a class that it lacks.")
            return
        catalogue, locked = workspace.study.catalogue, workspace.study.settings.classes_locked
        menu.clear()
        guide = menu.addAction("Instructions and examples…", self._open_guide)
        guide.setEnabled(self._view.shown_label in catalogue.classes)
        menu.addSeparator()
        changing = [
            menu.addAction("Merge or rename classes…", self._open_remap),
            menu.addAction("Load a list…", self._load_list),
            menu.addAction("Renumber from 0 for YOLO", self._renumber),
        ]
        if catalogue.class_merges:
            merged = menu.addMenu("Unmerge")
            changing.append(merged.menuAction())
            for id_, into in catalogue.class_merges.items():
                label = catalogue.every_class[id_]
                part = partial(workspace.try_apply, partial(unmerge_class, label=label))
                merged.addAction(
                    menu_text(f"{label.name} from {catalogue.classes[into].name}"), part
                )
        for action in changing:
            action.setEnabled(not locked)
        menu.addSeparator()
        toggle = partial(workspace.try_apply, partial(lock_classes, locked=not locked))
        menu.addAction("Unlock the list" if locked else "Lock the list", toggle)
        menu.popup(self.more_button.mapToGlobal(self.more_button.rect().bottomLeft()))

    def _open_guide(self) -> None:
        if (label := self._view.shown_label) in self._workspace.study.classes:
            ClassGuideDialog(self.window(), self._workspace, label).open()

    def _load_list(self) -> None:
        from gcm_studio.ui.classes.load_dialog import choose_class_list  # it loads every reader

        choose_class_list(self.window(), self._workspace)

    def _open_remap(self) -> None:
        RemapDialog(self.window(), self._workspace).open()

    def _renumber(self) -> None:
        if self._workspace.try_apply(renumber_classes):
            self._workspace.confirmed.emit(
                "YOLO exports now number the classes from 0, in this order. "
                "A model that was trained before keeps the old numbers."
            )

    def _crop_example(self) -> None:
        study, item = self._workspace.study, self._workspace.item
        box = self._view.states[self._view.subject]
        self._cropper.request(lambda: (box.label, crop_example(study, item, box.corners)))

    def _store_example(self, cropped: tuple[str, SavedExample]) -> None:
        label, crop = cropped
        self._workspace.try_apply(partial(add_example, label=label, crop=crop))

    def _warn(self, error: StudioError) -> None:
        self._workspace.warned.emit(str(error))

    def _list(self, classes: list[BoxClass]) -> None:
        self._classes, colours = classes, class_colours(self._workspace.study)
        self.list.clear()
        for digit, label in enumerate(classes, start=1):
            key = str(digit) if digit <= 9 else ""
            entry = QListWidgetItem(_swatch(colours[label.id], key), label.name)
            entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
            entry.setToolTip(tooltip(f"{label.name} (key {key})" if key else label.name))
            self.list.addItem(entry)
        self.list.setMinimumHeight(min(len(classes), _LEAST_ROWS) * self.list.sizeHintForRow(0) + 2)

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._view.choose_class(self._classes[row].id)

    def _add(self) -> None:
        name = plain_name(self.new_name.text())
        if not name:
            self._view.canvas.setFocus()
        elif alike := lookalike(self._workspace.study, name):
            use = (f"Use {alike.name}", partial(self._use_named, alike.name))
            add = (f"Add {name} too", partial(self._add_named, name))
            text = f"“{name}” differs only in case from the class “{alike.name}”."
            ClassQuestion(self.window(), text, use, add).open()
        else:
            self._add_named(name)

    def _add_named(self, name: str) -> None:
        if self._workspace.try_apply(partial(add_class, name=name, despite_case=True)):
            self._use_named(name)

    def _use_named(self, name: str) -> None:
        self.new_name.clear()
        self._view.select("")
        self._choose(next((n for n, one in enumerate(self._classes) if one.name == name), -1))

    def _start_rename(self) -> None:
        self.list.editItem(self.list.currentItem())

    def _rename(self) -> None:
        for row, label in enumerate(self._classes):
            name = self.list.item(row).text()
            if name != label.name:
                self.list.item(row).setText(label.name)
                self._rename_or_ask(label, plain_name(name))
                break
        self._view.canvas.setFocus()

    def _rename_or_ask(self, label: BoxClass, name: str) -> None:
        workspace = self._workspace
        rename = partial(workspace.try_apply, partial(rename_class, label=label, name=name))
        others = [one for one in self._classes if one.id != label.id]
        alike = [one.name for one in others if one.name.casefold() == name.casefold()]
        if not alike:
            rename()
            return
        into = name if name in alike else alike[0]
        merge = partial(workspace.try_apply, partial(remap_classes, names={label.id: into}))
        text = f"There is already a class named “{into}”. Merge “{label.name}” into it?"
        apart = None if into == name else (f"Rename to {name}", rename)
        ClassQuestion(self.window(), text, ("Merge", merge), apart).open()

    def _reorder(self, step: int) -> None:
        label = self._classes[self.list.currentRow()]
        self._view.choose_class(label.id)
        self._workspace.try_apply(partial(reorder_class, label=label, step=step))

    def _retire(self) -> None:
        self._workspace.apply(retire_class(self._classes[self.list.currentRow()]))
