"""Renaming and removing the chosen items."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.items.item_changes import remove_items, rename_items, what_goes_with
from gcm_studio.text import counted, listed
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.change_dialog import ChangeDialog, NameQuestion
from gcm_studio.ui.widgets.controls import boxed, form, label
from gcm_studio.ui.widgets.table import Column, Table

_FILES_STAY = "Image files keep their names. Exports use the new ones."


def ask_to_rename(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    noun = workspace.item_noun

    def rename(dialog: NameQuestion, name: str) -> None:
        dialog.apply(partial(rename_items, names={ids[0]: name}, noun=noun), dialog.accept)

    if len(ids) > 1:
        RenameDialog(workspace, parent, ids).open()
    elif ids:
        name = workspace.study.items[ids[0]].name
        dialog = NameQuestion(workspace, parent, f"Rename the {noun}", name, rename)
        dialog.say(_FILES_STAY)
        dialog.open()


def ask_to_remove(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    if ids:
        RemoveDialog(workspace, parent, ids).open()


class RenameDialog(ChangeDialog):
    """Replaces a part of several names, or adds to their start."""

    def __init__(self, workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
        super().__init__(workspace, parent, f"Rename {counted(len(ids), workspace.item_noun)}")
        self._old = {item: workspace.study.items[item].name for item in ids}
        self.old_text, self.new_text, self.prefix = QLineEdit(), QLineEdit(), QLineEdit()
        self.preview, fields = Table(), form()
        parts = {"Replace": self.old_text, "With": self.new_text, "Add at the start": self.prefix}
        for title, part in parts.items():
            fields.addRow(title, part)
            part.textChanged.connect(self._refresh)
        self.body.addLayout(fields)
        self.body.addWidget(boxed(self.preview), 1)
        self.end_with("Rename", self._rename)
        self.resize(680, 520)
        self.old_text.setFocus()
        self._refresh()

    def _names(self) -> dict[str, str]:
        old, new, prefix = self.old_text.text(), self.new_text.text(), self.prefix.text()
        return {
            item: prefix + (name.replace(old, new) if old else name)
            for item, name in self._old.items()
            if item in self.workspace.study.items
        }

    def _refresh(self) -> None:
        names, noun = self._names(), self.workspace.item_noun
        old = [self._old[item] for item in names]
        self.preview.show_columns([Column("Name", old), Column("New name", list(names.values()))])
        count = 0
        try:
            count = len(rename_items(self.workspace.study, names, noun).put)
            self.say(f"Names that change: {count:,}. {_FILES_STAY}")
        except StudioError as error:
            self.refuse(str(error))
        self.go.setEnabled(count > 0)

    def _rename(self) -> None:
        noun = self.workspace.item_noun
        self.apply(partial(rename_items, names=self._names(), noun=noun), self.accept)


class RemoveDialog(ChangeDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
        study, noun = workspace.study, workspace.item_noun
        super().__init__(workspace, parent, f"Remove {counted(len(ids), noun)}?")
        self._ids = ids
        lines = [listed(study.items[item].name for item in ids)]
        if parts := what_goes_with(study, ids):
            lines.append(f"Also leaving every score and export: {', '.join(parts)}.")
        lines.append(
            f"No image file is deleted. Until the project is closed, {key_of('undo')} brings all "
            "of it back."
        )
        self.text = label("\n\n".join(lines), wrap=True)
        self.body.addWidget(self.text)
        remove = partial(remove_items, ids=ids, noun=noun)
        self.end_with("Remove", partial(self.apply, remove, self._announce))
        self.setMinimumWidth(500)

    def _announce(self) -> None:
        count = counted(len(self._ids), self.workspace.item_noun)
        self.workspace.confirmed.emit(f"Removed {count}. {key_of('undo')} undoes that.")
        self.accept()
