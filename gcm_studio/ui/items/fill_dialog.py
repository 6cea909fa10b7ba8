"""Fills fields from a pattern in the items' names, or from their folders, with a preview."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.project.items.field_changes import field_name, set_fields
from gcm_studio.project.items.field_sources import fields_from_folders, fields_from_name
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.change_dialog import ChangeDialog
from gcm_studio.ui.widgets.controls import boxed, label, row
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import UNDEFINED, Column, TextTable

_EXAMPLES = {"names": "{species}_{site}_*", "folders": "species/site"}
_HELP = {
    "names": "Write a name with each field in braces, and * for a part that is not wanted.",
    "folders": "Name a field for each of the last folders of the path, or * to skip a folder.",
}


class FillDialog(ChangeDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
        super().__init__(
            workspace, parent, f"Fill fields of {counted(len(ids), workspace.item_noun)}"
        )
        self._items = [workspace.study.items[item] for item in ids]
        self._values: dict[str, dict[str, str]] = {}  # by field, and then by item
        self.source = Segments({"names": "From names", "folders": "From folders"})
        self.pattern, self._help = QLineEdit(), label(role="muted", wrap=True)
        self.pattern.setAccessibleName("Pattern")
        self.preview = TextTable()
        self.body.addLayout(row(self.source, self.pattern))
        self.body.addWidget(self._help)
        self.body.addWidget(boxed(self.preview), 1)
        self.end_with("Fill", self._fill)
        self.source.chosen.connect(self._refresh)
        self.pattern.textChanged.connect(self._refresh)
        self.resize(780, 540)
        self.pattern.setFocus()
        self._refresh()

    def _refresh(self) -> None:
        source, ids = self.source.choice, [item.id for item in self._items]
        self.pattern.setPlaceholderText(_EXAMPLES[source])
        self._help.setText(_HELP[source])
        of_names = source == "names"
        texts = [item.name if of_names else item.image or item.name for item in self._items]
        self._values = {}
        self.say("")
        try:
            if self.pattern.text().strip():
                self._read(ids, texts)
        except StudioError as error:
            self.say(str(error), "warning")
        filled = [
            Column(name, [by_item.get(item, UNDEFINED) for item in ids])
            for name, by_item in self._values.items()
        ]
        self.preview.show_columns([Column("Name" if of_names else "Path", texts), *filled])
        self.go.setEnabled(bool(self._values))

    def _read(self, ids: Sequence[str], texts: Sequence[str]) -> None:
        study, pattern = self.workspace.study, self.pattern.text()
        read = fields_from_name if self.source.choice == "names" else fields_from_folders
        typed: dict[str, dict[str, str]] = {}
        for item, text in zip(ids, texts, strict=True):
            for name, value in (read(pattern, text) or {}).items():
                typed.setdefault(name, {})[item] = value
        self._values = {field_name(study, name): by_item for name, by_item in typed.items()}
        fitting = len(next(iter(typed.values()), ()))
        replaced = sum(
            study.data(item).fields.get(name, value) != value
            for name, by_item in self._values.items()
            for item, value in by_item.items()
        )
        lines = [f"It fits {fitting:,} of {counted(len(ids), self.workspace.item_noun)}."]
        if fitting < len(ids):
            lines.append("The others stay as they are.")
        if replaced:
            lines.append(f"It replaces {counted(replaced, 'value')}.")
        self.say(" ".join(lines), "warning" if lines[1:] else "good")

    def _fill(self) -> None:
        self.apply(partial(set_fields, values=self._values), self.accept)
