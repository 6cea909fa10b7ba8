"""The table of items and their fields, in which one or many are edited."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPushButton, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.model.fields import items_by_value
from gcm_studio.project.items.field_changes import (
    delete_field,
    field_name,
    rename_field,
    set_fields,
)
from gcm_studio.project.items.item_changes import rename_items
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.change_dialog import ChangeDialog, NameQuestion
from gcm_studio.ui.items.fill_dialog import FillDialog
from gcm_studio.ui.items.item_dialogs import ask_to_remove, ask_to_rename
from gcm_studio.ui.items.subset_popup import natural_order
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import (
    boxed,
    button,
    icon_button,
    label,
    narrow_combo,
    row,
    set_entries,
)
from gcm_studio.ui.widgets.table import Column, EditableTable

_MOST_OFFERED = 200  # values in the list of those in use
_HINT = (
    "Double-click a cell to edit it, or select rows and set a value. File > Import reads a table."
)


class FieldsDialog(ChangeDialog):
    """Each edit is made at once, and is a step of the project's undo."""

    def __init__(self, workspace: Workspace, parent: QWidget, selected: Sequence[str] = ()) -> None:
        self._noun = noun = workspace.item_noun
        super().__init__(workspace, parent, f"{noun.title()}s and their fields")
        self._ids: list[str] = []  # of the rows
        self._names: list[str] = []  # of the fields, which follow the column of names
        self._added: list[str] = []  # fields that are stored once they have a value
        self._earlier_step = workspace.project.next_undo  # undo stops at what was done before
        self._earlier_redo = workspace.project.next_redo
        self.search = QLineEdit(placeholderText="Find a name or value", clearButtonEnabled=True)
        self.only_subset = QCheckBox("Only the subset")
        self.only_subset.setChecked(True)
        self.table = EditableTable(f"No {noun} is listed.")
        self.field, self.value = Chooser("The field to set, rename or delete"), narrow_combo()
        self.value.setEditable(True)
        # A completer would turn a new value into a longer old one.
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setAccessibleName("Value")
        self.set = button("Set", self._set, role="primary", tip="An empty value clears the field.")
        self.add = button("Add field…", self._ask_to_add, symbol="plus")
        self.fill = button("Fill from names or folders…", self._fill, symbol="magic-wand")
        self.rename_field = icon_button("pencil-simple", "Rename the field", self._ask_to_rename)
        self.delete_field = icon_button("trash", "Delete the field", self._delete)
        self.rename = button(f"Rename {noun}s…", partial(self._to_selected, ask_to_rename))
        self.remove = button(f"Remove {noun}s…", partial(self._to_selected, ask_to_remove))
        self.undo = button("Undo", workspace.undo, symbol="arrow-u-up-left")
        self.redo = button("Redo", workspace.redo, symbol="arrow-u-up-right")
        self._lay_out()
        self._connect()
        self._refresh()
        self._select(selected)
        self.say(_HINT)
        self.table.setFocus()

    def _lay_out(self) -> None:
        self.body.addLayout(row(self.search, self.only_subset, None, self.add, self.fill))
        self.search.setMinimumWidth(220)
        self.body.addWidget(boxed(self.table), 1)
        setting = row(label("Field"), self.field, self.rename_field, self.delete_field)
        for part in (label("Value"), self.value, self.set):
            setting.addWidget(part)
        setting.setStretch(1, 1)
        setting.setStretch(5, 1)
        self.body.addLayout(setting)
        self.body.addWidget(self.status)
        self.body.addWidget(self.job)
        close = button("Close", self.reject)
        self.body.addLayout(row(self.rename, self.remove, None, self.undo, self.redo, close))
        self.resize(980, 640)

    def _connect(self) -> None:
        self.workspace.subset_changed.connect(self._refresh)
        self.workspace.confirmed.connect(self.say)
        self.workspace.warned.connect(self.refuse)
        self.workspace.study_changed.connect(self._enable)
        self.search.textChanged.connect(self._refresh)
        self.only_subset.toggled.connect(self._refresh)
        self.field.chosen.connect(self._offer_values)
        self.value.editTextChanged.connect(self._enable)
        self.table.edited.connect(self._edit_cell)
        self.table.clicked.connect(self._follow_column)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.model().modelReset.connect(self._enable)
        for keys, one in ((("Ctrl+Z",), self.undo), (("Ctrl+Shift+Z", "Ctrl+Y"), self.redo)):
            for key in keys:
                QShortcut(QKeySequence(key), self).activated.connect(one.click)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter sets the value only from its box. Elsewhere it could clear a field by mistake."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not is_enter or self.value.hasFocus() or isinstance(self.focusWidget(), QPushButton):
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self.job.running:
            super().reject()

    @property
    def selected(self) -> list[str]:
        return [self._ids[index] for index in self.table.selected_rows]

    def _select(self, ids: Sequence[str]) -> None:
        wanted = set(ids)
        self.table.select_rows([index for index, item in enumerate(self._ids) if item in wanted])

    def _refresh(self) -> None:
        workspace, selected = self.workspace, self.selected
        study = workspace.subset if self.only_subset.isChecked() else workspace.all_of_task
        self.only_subset.setVisible(bool(workspace.subset.conditions))
        words = self.search.text().casefold()
        fields = {item: study.data(item).fields for item in study.items}
        self._added = [name for name in self._added if name not in workspace.field_names]
        self._names = [*workspace.field_names, *self._added]
        self.table.clearSelection()
        self._ids = ids = [
            item.id
            for item in study.items.values()
            if not words or words in "\n".join([item.name, *fields[item.id].values()]).casefold()
        ]
        names = Column(self._noun.title(), [study.items[item].name for item in ids])
        values = [
            Column(name, [fields[item].get(name, "") for item in ids]) for name in self._names
        ]
        across = self.table.horizontalScrollBar().value()
        self.table.show_columns([names, *values])
        self.table.horizontalScrollBar().setValue(across)
        self._select(selected)
        self.field.offer(self._names)
        self._offer_values()

    def _offer_values(self) -> None:
        typed = self.value.currentText()
        used = filter(None, items_by_value(self.workspace.study, self.field.choice))
        set_entries(self.value, sorted(used, key=natural_order)[:_MOST_OFFERED])
        self.value.setEditText(typed)
        self._enable()

    def _enable(self) -> None:
        count, project = len(self.table.selected_rows), self.workspace.project
        verb = "Set" if self.value.currentText().strip() else "Clear"
        self.set.setText(f"{verb} on {counted(count, self._noun)}")
        self.set.setEnabled(bool(count and self._names))
        for part in (self.field, self.value, self.rename_field, self.delete_field):
            part.setEnabled(bool(self._names))
        self.rename.setEnabled(count > 0)
        self.remove.setEnabled(count > 0)
        self.fill.setEnabled(bool(self._ids))
        self.undo.setEnabled(project.next_undo is not self._earlier_step)
        self.redo.setEnabled(
            project.next_redo is not None and project.next_redo is not self._earlier_redo
        )

    def _follow_column(self, index: QModelIndex) -> None:
        if index.column():
            self.field.choose(self._names[index.column() - 1])
            self._offer_values()

    def _edit_cell(self, index: int, column: int, text: str) -> None:
        item, done = self._ids[index], partial(self.say, _HINT)
        if column:
            self.apply(partial(set_fields, values={self._names[column - 1]: {item: text}}), done)
        else:
            self.apply(partial(rename_items, names={item: text}, noun=self._noun), done)

    def _set(self) -> None:
        name, value, ids = self.field.choice, self.value.currentText(), self.selected
        done = f"{'Set' if value.strip() else 'Cleared'} {name} on {counted(len(ids), self._noun)}."
        values = {name: dict.fromkeys(ids, value)}
        self.apply(partial(set_fields, values=values), partial(self.say, done, "good"))

    def _ask_to_add(self) -> None:
        NameQuestion(self.workspace, self, "Add a field", "", self._add).open()

    def _add(self, question: NameQuestion, typed: str, *, in_place_of: str = "") -> None:
        try:
            name = field_name(self.workspace.study, typed)
        except StudioError as error:
            question.refuse(str(error))
            return
        others = [one for one in self._added if one != in_place_of]
        self._added = [*(one for one in others if one.casefold() != name.casefold()), name]
        question.accept()
        self._show_field(name)
        self.say(f"Select rows, and set their {name}. A field is kept once it has a value.")
        self.value.clearEditText()
        self.value.setFocus()

    def _ask_to_rename(self) -> None:
        old = self.field.choice

        def rename(question: NameQuestion, typed: str) -> None:
            if old in self._added:
                self._add(question, typed, in_place_of=old)
                return
            place = self._names.index(old)
            question.accepted.connect(lambda: self._show_field(self._names[place]))
            question.apply(partial(rename_field, old=old, typed=typed), question.accept)

        NameQuestion(self.workspace, self, "Rename the field", old, rename).open()

    def _show_field(self, name: str) -> None:
        self._refresh()
        self.field.choose(name)
        self._offer_values()
        self.table.horizontalScrollBar().setValue(self._names.index(name) + 1)

    def _delete(self) -> None:
        name = self.field.choice
        if name in self._added:
            self._added.remove(name)
            self._refresh()
        else:
            done = f"Deleted the field {name} from every {self._noun}. Undo brings it back."
            self.apply(partial(delete_field, name=name), partial(self.say, done, "warning"))

    def _fill(self) -> None:
        """Of the selected rows if there are several, or else of all that are listed."""
        selected = self.selected
        FillDialog(self.workspace, self, selected if selected[1:] else self._ids).open()

    def _to_selected(self, ask: Callable[[Workspace, QWidget, Sequence[str]], None]) -> None:
        ask(self.workspace, self, self.selected)
