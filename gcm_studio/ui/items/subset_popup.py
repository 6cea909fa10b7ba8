"""Choosing a subset: the fields, and under each its values to tick."""

import re

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from gcm_studio.model.fields import SELECTED, items_by_value
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, label, row, tooltip

NO_VALUE = "(no value)"
_VALUE = Qt.ItemDataRole.UserRole
_MOST_LISTED = 200  # values of one field; Find reaches the others
_OPEN_AT_FIRST = 10  # values, in all the fields that are expanded when it opens
_RULE = "Tick values. Within a field any of them will do; every ticked field must fit."


def natural_order(text: str) -> tuple[bool, list[str]]:
    """Puts "plot 2" before "plot 10", and the empty text last."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return not text, [part.zfill(20) if n % 2 else part for n, part in enumerate(parts)]


class SubsetPopup(QFrame):
    """Each tick takes effect at once."""

    fields_requested = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        self._workspace, study = workspace, workspace.all_of_task
        self._counts = {
            name: {value: len(items) for value, items in items_by_value(study, name).items()}
            for name in workspace.field_names
        }
        for name, value in workspace.subset.conditions:
            if name != SELECTED:
                self._counts[name].setdefault(value, 0)
        self.search = QLineEdit(placeholderText="Find a field or value", clearButtonEnabled=True)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Fields and their values")
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.tree.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.tree.setExpandsOnDoubleClick(False)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, 84)
        self.count = label(role="heading")
        self.all = button(f"All {workspace.item_noun}s", self._clear)
        footer = row(button("Edit fields…", self._edit), None, self.all)
        footer.addWidget(button("Done", self.close, role="primary"))
        rule = label(_RULE, "muted", wrap=True)
        self.setLayout(column(self.count, rule, self.search, self.tree, footer, margin=12))
        self.resize(360, 540)
        self._ticked: QTreeWidgetItem | None = None  # by the click that is being handled
        self.search.textChanged.connect(self._fill)
        self.tree.itemChanged.connect(self._tick)
        self.tree.itemPressed.connect(self._forget_tick)
        self.tree.itemClicked.connect(self._click)
        self._fill()

    def show_at(self, corner: QPoint) -> None:
        room = self.screen().availableGeometry()
        x = min(corner.x(), room.right() - self.width())
        self.move(x, max(min(corner.y(), room.bottom() - self.height()), room.top()))
        self.show()
        self.search.setFocus()

    def _fill(self) -> None:
        words, chosen = self.search.text().casefold(), self._workspace.subset.conditions
        room = _OPEN_AT_FIRST
        with QSignalBlocker(self.tree):
            self.tree.clear()
            for name, counts in self._counts.items():
                found = [v for v in counts if words in v.casefold() or words in name.casefold()]
                if not found:
                    continue
                found.sort(key=natural_order)
                field = self._row(self.tree, name, counted(len(counts.keys() - {""}), "value"))
                ticked = [value for value in found if (name, value) in chosen]
                shown = dict.fromkeys([*found[:_MOST_LISTED], *ticked])
                for value in shown:
                    entry = self._row(field, value or NO_VALUE, f"{counts[value]:,}")
                    entry.setData(0, _VALUE, value)
                    _set_ticked(entry, value in ticked)
                if more := len(found) - len(shown):
                    self._row(field, f"{more:,} more: use Find", "").setDisabled(True)
                fits = len(found) <= room
                room -= len(found) * fits
                field.setExpanded(bool(words or ticked) or fits or len(self._counts) == 1)
        self._show_count()

    @staticmethod
    def _row(parent: QTreeWidget | QTreeWidgetItem, text: str, count: str) -> QTreeWidgetItem:
        entry = QTreeWidgetItem(parent, [text, count])
        entry.setToolTip(0, tooltip(text))
        entry.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return entry

    def _forget_tick(self) -> None:
        self._ticked = None

    def _click(self, entry: QTreeWidgetItem) -> None:
        """The whole row is a target, and not only its small box."""
        if entry.childCount():
            entry.setExpanded(not entry.isExpanded())
        elif entry is not self._ticked and not entry.isDisabled():
            _set_ticked(entry, entry.checkState(0) != Qt.CheckState.Checked)

    def _tick(self, entry: QTreeWidgetItem) -> None:
        self._ticked, field = entry, entry.parent()
        assert field is not None
        condition = (field.text(0), str(entry.data(0, _VALUE)))
        others = [one for one in self._workspace.subset.conditions if one != condition]
        ticked = entry.checkState(0) == Qt.CheckState.Checked
        self._workspace.choose_subset([*others, condition] if ticked else others)
        self._show_count()

    def _show_count(self) -> None:
        workspace = self._workspace
        every = counted(len(workspace.all_of_task.items), workspace.item_noun)
        self.count.setText(f"Subset: {len(workspace.subset.items):,} of {every}")
        self.all.setEnabled(bool(workspace.subset.conditions))

    def _clear(self) -> None:
        self._workspace.choose_subset(())
        self._fill()

    def _edit(self) -> None:
        self.close()
        self.fields_requested.emit()


def _set_ticked(entry: QTreeWidgetItem, ticked: bool) -> None:
    entry.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
