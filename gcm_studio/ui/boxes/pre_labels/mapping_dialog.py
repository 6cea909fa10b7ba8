"""Mapping a detector's classes to the project's."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.detections.class_mapping import NEW_CLASS, classes_of, map_classes
from gcm_studio.text import counted
from gcm_studio.ui.core.theme import icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import boxed, button, column, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_NAME, _COUNT, _TARGET = range(3)
_ID = Qt.ItemDataRole.UserRole
_Index = QModelIndex | QPersistentModelIndex


class _TargetDelegate(QStyledItemDelegate):
    """One list at a time, since a detector may have a thousand classes."""

    def __init__(self, parent: QWidget, titles: dict[str, str]) -> None:
        super().__init__(parent)
        self._titles = titles

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        editor = QComboBox(parent, maxVisibleItems=20)
        for target, title in self._titles.items():
            editor.addItem(title, target)
        editor.activated.connect(self._commit)
        return editor

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: _Index
    ) -> None:
        editor.setGeometry(option.rect)

    def setEditorData(self, editor: QWidget, index: _Index) -> None:
        assert isinstance(editor, QComboBox)
        editor.setCurrentIndex(editor.findData(index.data(_ID)))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        assert isinstance(editor, QComboBox)
        model.setItemData(index, {_ID: editor.currentData(), 0: editor.currentText()})

    def _commit(self) -> None:
        editor = self.sender()
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)


class ClassMappingTable(QWidget):
    """A row for each of a detector's classes. A click on one offers the project's."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._titles: dict[str, str] = {}  # by class id, NEW_CLASS or nothing
        self._rows: dict[str, QTreeWidgetItem] = {}
        self.search = QLineEdit(placeholderText="Find a class", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["The detector's class", "Detections", "The project's class"])
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(_COUNT, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.setMinimumSize(540, 250)
        self.tree.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.tree.setItemDelegateForColumn(_TARGET, _TargetDelegate(self, self._titles))
        self.tree.itemClicked.connect(self._edit)
        self.tree.itemActivated.connect(self._edit)
        self.tree.itemChanged.connect(self._count)
        tip = "Each class in the list that is left out becomes a class of the project"
        self.add_button = button("Add these as new classes", self._add_listed, tip=tip)
        self.summary = label(role="muted")
        self.setLayout(column(row(self.search, self.add_button), boxed(self.tree), self.summary))

    @property
    def mapping(self) -> dict[str, str]:
        """For each name, a class id, `NEW_CLASS` or nothing."""
        return {name: entry.data(_TARGET, _ID) for name, entry in self._rows.items()}

    def fill(
        self, study: Study, mapping: Mapping[str, str], counts: Mapping[str, int] | None = None
    ) -> None:
        """A name that is a class's id is shown as that class."""
        used = {*mapping.values(), *(one.id for one in offered_classes(study))}
        self._titles.clear()
        self._titles[""] = "Leave out"
        if NEW_CLASS in used or not study.settings.classes_locked:
            self._titles[NEW_CLASS] = "Add as a new class"
        self.add_button.setEnabled(NEW_CLASS in self._titles)
        every = study.catalogue.every_class
        self._titles.update({id_: one.name for id_, one in study.classes.items() if id_ in used})
        self._rows = {}
        self.tree.clear()
        for name, target in mapping.items():
            shown = every[name].name if name in every else name
            entry = QTreeWidgetItem([shown, f"{counts[name]:,}" if counts else ""])
            entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
            entry.setSizeHint(_NAME, QSize(0, 30))  # room for the list of classes
            entry.setIcon(_TARGET, icon("caret-down"))
            self._rows[name] = entry
            self.choose(name, target)
        self.tree.addTopLevelItems(list(self._rows.values()))
        self.tree.setColumnHidden(_COUNT, not counts)
        self._filter()
        self._count()

    def choose(self, name: str, target: str) -> None:
        self._rows[name].setData(_TARGET, _ID, target)
        self._rows[name].setText(_TARGET, self._titles[target])

    def _edit(self, entry: QTreeWidgetItem) -> None:
        self.tree.editItem(entry, _TARGET)
        if isinstance(editor := self.tree.itemWidget(entry, _TARGET), QComboBox):
            editor.showPopup()

    def _filter(self) -> None:
        sought = self.search.text().strip().casefold()
        for entry in self._rows.values():
            entry.setHidden(sought not in entry.text(_NAME).casefold())

    def _add_listed(self) -> None:
        for name, target in self.mapping.items():
            if not target and not self._rows[name].isHidden():
                self.choose(name, NEW_CLASS)

    def _count(self) -> None:
        used = sum(map(bool, self.mapping.values()))
        self.summary.setText(f"In use: {used:,} of {counted(len(self._rows), 'class')}.")
        self.changed.emit()


class ClassMappingDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, run: Detections) -> None:
        super().__init__(parent, "Map classes")
        self._workspace, self._run = workspace, run
        found = np.bincount(run.label_index, minlength=len(run.labels)).tolist()
        counts, mapping = (
            dict(zip(run.labels, found, strict=True)),
            classes_of(workspace.study, run),
        )
        self.table = ClassMappingTable()
        commonest_first = sorted(mapping.items(), key=lambda pair: -counts[pair[0]])
        self.table.fill(workspace.study, dict(commonest_first), counts)
        self.save_button = button("Save", self._save, role="primary")
        about = f"This holds for the pre-labels and the scores of “{run.name}”, for the whole team."
        self.body.addWidget(label(about, "muted", wrap=True))
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.save_button))

    def _save(self) -> None:
        if self._workspace.try_apply(lambda s: map_classes(s, self._run, self.table.mapping)):
            self.accept()
