"""The first rows of an import's tables, with a list over each column that says what it holds."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QTableWidget, QTableWidgetItem

from gcm_studio.formats.contents import TableColumn
from gcm_studio.formats.tables.roles import FIELD, IGNORE, ROLES, ColumnRole
from gcm_studio.project.importing.tables.samples import SAMPLE_ROWS, TableSample, table_samples
from gcm_studio.text import counted
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    label,
    narrow_combo,
    row,
    set_entries,
    set_role,
    tooltip,
)

_MOST_COLUMNS = 200
_COLUMN_WIDTH, _LIST_HEIGHT, _ROW_HEIGHT = 110, 32, 21  # pixels
_WIDTHS = {role: max(_COLUMN_WIDTH, 40 + 7 * len(title)) for role, title in ROLES.items()}
_NOT_READ = "Not read"


class _RoleList(QComboBox):
    def __init__(self, header: str) -> None:
        super().__init__(maxVisibleItems=22)
        self.setAccessibleName(f"Role of {header}")
        for role, title in ROLES.items():
            self.addItem(title, role)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 40)

    def show_role(self, role: str) -> None:
        """A role that cannot be chosen, such as a wide table's `x 3`, is shown all the same."""
        self.setPlaceholderText(role.replace("_", " ") or _NOT_READ)
        self.setCurrentIndex(self.findData(role))
        self.setStyleSheet("" if role else f"QComboBox {{ border-color: {colours().warning}; }}")

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that scrolling across the table changes no role


class ColumnRoles(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.roles: tuple[ColumnRole, ...] = ()  # those that the user has stated
        self.lists: list[_RoleList] = []
        self._paths: list[Path] = []
        self._samples: list[TableSample] = []
        self._read: Mapping[Path, Sequence[TableColumn]] = {}
        self._is_open = False
        self._was_toggled = False  # by the user, whose choice then stays
        self._loader = Latest(self)
        self._loader.done.connect(self._show_samples)

        self.file = narrow_combo()
        self.file.setAccessibleName("Table")
        self.file.setMinimumWidth(170)
        self.file.activated.connect(self._fill)
        self.status = ElidedLabel("", "muted")
        self.reset = button("Reset", self._reset, role="flat", tip="Go by the headers again.")
        self.toggle = button("", self._toggle, role="flat", tip="Say which column is which.")
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("First rows")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.table.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        bar = row(
            label("Columns", "heading"), self.file, self.status, None, self.reset, self.toggle
        )
        layout = column(bar, self.table, spacing=2)
        layout.setContentsMargins(14, 4, 8, 4)
        self.setLayout(layout)
        self._show_samples([])

    @property
    def loading(self) -> bool:
        return self._loader.busy

    def show_tables(
        self, paths: Sequence[Path], read: Mapping[Path, Sequence[TableColumn]], *, refused: bool
    ) -> None:
        """Show the tables among `paths`, and the use that the import made of those it `read`."""
        self._read = read
        has_unread = any(not each.role for columns in read.values() for each in columns)
        if not self._was_toggled:
            self._is_open = refused or has_unread or bool(self.roles)
        wanted = list(dict.fromkeys([*paths, *read, *(each.path for each in self._samples)]))
        if not self.roles or not set(wanted) <= set(self._paths):  # the file may have been edited
            self._paths = wanted
            self._loader.request(partial(table_samples, wanted))
        self._show_roles()

    def keep_only(self, paths: Sequence[Path]) -> None:
        """Forget the tables that have left the import, and the roles of their columns."""
        kept = [s for s in self._samples if any(s.path.is_relative_to(path) for path in paths)]
        self.roles = tuple(
            each for each in self.roles if any(each.place_in(s.headers) is not None for s in kept)
        )
        self._loader.drop()
        self._paths, self._read = [], {}
        self._show_samples(kept)

    @property
    def _sample(self) -> TableSample | None:
        return self._samples[max(self.file.currentIndex(), 0)] if self._samples else None

    def _show_samples(self, samples: list[TableSample]) -> None:
        self.setVisible(bool(samples))
        if samples != self._samples:
            self._samples = samples
            set_entries(self.file, [sample.path.name for sample in samples])
            self.file.setVisible(len(samples) > 1)
            self._fill()

    def _fill(self) -> None:
        self.table.setRowCount(0)
        self.lists = []
        if (sample := self._sample) is None:
            return
        headers = sample.headers[:_MOST_COLUMNS]
        self.table.setColumnCount(len(headers))
        self.table.setRowCount(1 + len(sample.rows))
        self.table.setRowHeight(0, _LIST_HEIGHT)
        for place, header in enumerate(headers):
            title = header or f"column {place + 1}"
            self.table.setHorizontalHeaderItem(place, _cell(title))
            self.lists.append(roles := _RoleList(title))
            roles.activated.connect(partial(self._choose, place))
            self.table.setCellWidget(0, place, roles)
            for number, cells in enumerate(sample.rows, start=1):
                self.table.setItem(number, place, _cell("".join(cells[place : place + 1])))
        bars = self.table.horizontalHeader(), self.table.horizontalScrollBar()
        rows = _LIST_HEIGHT + _ROW_HEIGHT * SAMPLE_ROWS
        self.table.setFixedHeight(rows + sum(bar.sizeHint().height() for bar in bars) + 2)
        self._show_roles()

    def _show_roles(self) -> None:
        self.table.setVisible(self._is_open)
        self.toggle.setText("Hide" if self._is_open else "Choose columns…")
        self.reset.setVisible(bool(self.roles))
        if (sample := self._sample) is None:
            return
        read = self._read.get(sample.path, ())
        is_read = len(read) == len(sample.headers)
        stated = {at: c.role for c in self.roles if (at := c.place_in(sample.headers)) is not None}
        roles = [each.role for each in read] if is_read else list(sample.roles)
        taken = set(stated.values()) - {FIELD, IGNORE}
        roles = [stated.get(at, "" if role in taken else role) for at, role in enumerate(roles)]
        for place, (each, role) in enumerate(zip(self.lists, roles, strict=False)):
            each.show_role(role)
            self.table.setColumnWidth(place, _WIDTHS.get(role, _COLUMN_WIDTH))
            each.setToolTip(tooltip(each.currentText() or each.placeholderText()))
        unread = roles.count("")
        if not is_read:
            text = "say what each one holds"
        elif unread:
            text = f"{counted(unread, 'column')} not read"
        else:
            text = f"all {len(roles):,} are accounted for"
        if len(roles) > _MOST_COLUMNS and self._is_open:
            text += f"; the first {_MOST_COLUMNS} are shown"
        self.status.setText(f"{sample.path.name}: {text}" if len(self._samples) == 1 else text)
        set_role(self.status, "warning" if is_read and unread else "muted")

    def _choose(self, place: int, index: int) -> None:
        sample = self._sample
        assert sample is not None
        chosen = ColumnRole(self.lists[place].itemData(index), sample.reference(place))

        def is_displaced(other: ColumnRole) -> bool:
            at = other.place_in(sample.headers)
            is_sole = chosen.role not in (FIELD, IGNORE)
            return at == place or (at is not None and is_sole and other.role == chosen.role)

        self.roles = (*(each for each in self.roles if not is_displaced(each)), chosen)
        self._show_roles()
        self.changed.emit()

    def _reset(self) -> None:
        self.roles, self._was_toggled = (), True
        self._show_roles()
        self.changed.emit()

    def _toggle(self) -> None:
        self._is_open, self._was_toggled = not self._is_open, True
        self._show_roles()


def _cell(text: str) -> QTableWidgetItem:
    cell = QTableWidgetItem(text)
    cell.setToolTip(tooltip(text))
    return cell
