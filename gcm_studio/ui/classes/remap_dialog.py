"""Merging and renaming classes, in a table of what each becomes."""

from functools import partial

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QSize, Qt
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

from gcm_studio.project.classes.remapping import box_counts, describe_remap, remap_classes
from gcm_studio.text import plain_name
from gcm_studio.ui.core.theme import icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import boxed, button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_NAME, _BOXES, _BECOMES = range(3)
_MOST_LINES = 4
_Index = QModelIndex | QPersistentModelIndex
_ABOUT = (
    "Choose or type what a class becomes. Classes that end with one name are merged. Everyone's "
    "boxes, runs, scores and exports follow, as does work that comes back later."
)


class _NameDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, names: list[str]) -> None:
        super().__init__(parent)
        self._names = names

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        editor = QComboBox(parent, editable=True, maxVisibleItems=20)
        editor.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        editor.addItems(self._names)
        if completer := editor.completer():  # or "rbc" could not be typed beside "RBC"
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        return editor

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: _Index
    ) -> None:
        editor.setGeometry(option.rect)

    def setEditorData(self, editor: QWidget, index: _Index) -> None:
        assert isinstance(editor, QComboBox)
        if not editor.property("filled"):  # each key commits, which must not reset the text
            editor.setProperty("filled", True)
            editor.setCurrentIndex(editor.findText(index.data()))
            editor.setEditText(index.data())
            editor.editTextChanged.connect(self._commit)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        assert isinstance(editor, QComboBox)
        model.setData(index, plain_name(editor.currentText()))

    def _commit(self) -> None:
        self.commitData.emit(self.sender())


class RemapDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Merge or rename classes")
        self._workspace, study = workspace, workspace.study
        self.search = QLineEdit(placeholderText="Find a class", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.tree = tree = QTreeWidget()
        tree.setRootIsDecorated(False)
        tree.setHeaderLabels(["Class", "Boxes", "Becomes"])
        tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(_BOXES, QHeaderView.ResizeMode.ResizeToContents)
        tree.setMinimumSize(540, 250)
        tree.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        names = [one.name for one in study.classes.values()]
        tree.setItemDelegateForColumn(_BECOMES, _NameDelegate(self, names))
        self.rows: dict[str, QTreeWidgetItem] = {}  # by class id
        counts = box_counts(study)
        for one in study.classes.values():
            title = one.name + " (retired)" * one.retired
            self.rows[one.id] = entry = QTreeWidgetItem([title, f"{counts[one.id]:,}", ""])
            entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
            entry.setSizeHint(_NAME, QSize(0, 32))
            entry.setIcon(_BECOMES, icon("caret-down"))
        tree.addTopLevelItems(list(self.rows.values()))
        tree.itemClicked.connect(self._edit)
        tree.itemActivated.connect(self._edit)
        tree.itemChanged.connect(self._describe)
        self.outcome = label(wrap=True)
        self.go = button("Apply", self._apply, role="primary")
        self.body.addWidget(label(_ABOUT, "muted", wrap=True))
        self.body.addWidget(self.search)
        self.body.addWidget(boxed(tree), 1)
        self.body.addWidget(self.outcome)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))
        self._describe()

    @property
    def names(self) -> dict[str, str]:
        typed = {id_: entry.text(_BECOMES) for id_, entry in self.rows.items()}
        return {id_: name for id_, name in typed.items() if name}

    def _edit(self, entry: QTreeWidgetItem) -> None:
        self.tree.editItem(entry, _BECOMES)

    def _filter(self) -> None:
        sought = self.search.text().strip().casefold()
        for entry in self.rows.values():
            entry.setHidden(sought not in entry.text(_NAME).casefold())

    def _describe(self) -> None:
        lines = describe_remap(self._workspace.study, self.names)
        more = [f"And {len(lines) - _MOST_LINES:,} more."] * (len(lines) > _MOST_LINES)
        self.outcome.setText(" ".join(lines[:_MOST_LINES] + more) or "Nothing changes yet.")
        self.go.setEnabled(bool(lines))

    def _apply(self) -> None:
        if self._workspace.try_apply(partial(remap_classes, names=self.names)):
            self._workspace.confirmed.emit("The classes are changed. Undo takes it all back.")
            self.accept()
