"""The row of pages under the header, for a tab that has several."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.shell.views import VIEWS, ViewEntry
from gcm_studio.ui.widgets.controls import row
from gcm_studio.ui.widgets.segments import Segments


class PageBar(QFrame):
    """Analyse has its pages in the middle. Compare has its kinds of run to the left."""

    def __init__(self, workspace: Workspace, show: Callable[[str], None]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._workspace = workspace
        self._entries: dict[tuple[str, str], list[ViewEntry]] = {}  # by task and tab
        for entry in VIEWS:
            if entry.page:
                self._entries.setdefault((entry.task, entry.tab), []).append(entry)
        self.pages = {
            tab: Segments({one.id: one.page for one in entries})
            for tab, entries in self._entries.items()
        }
        self._last: dict[tuple[str, str], str] = {}
        self._own: QWidget | None = None
        left, self._middle = row(None), row()
        for (_, tab), segments in self.pages.items():
            segments.chosen.connect(show)
            (left if tab == "Compare" else self._middle).insertWidget(0, segments)
        layout = QGridLayout(self)
        layout.setContentsMargins(10, 4, 10, 4)
        layout.addLayout(left, 0, 0)
        layout.addLayout(self._middle, 0, 1)
        layout.setColumnStretch(0, 1)
        layout.setColumnStretch(2, 1)

    def last_page(self, entry: ViewEntry) -> str:
        """The page that was last shown of a view's tab, if any was."""
        return self._last.get((entry.task, entry.tab), "")

    def show_view(self, entry: ViewEntry, own: QWidget | None) -> None:
        """`own` is the view's choice among its own parts."""
        here = (entry.task, entry.tab)
        offered = [one for one in self._entries.get(here, ()) if one.is_open(self._workspace)]
        self.setVisible(len(offered) > 1)
        for tab, segments in self.pages.items():
            segments.setVisible(tab == here)
        if entry.page:
            self.pages[here].choose(entry.id)
            self._last[here] = entry.id
        if self._own is not None:
            self._own.hide()
        self._own = own
        if own is not None:
            self._middle.addWidget(own)
            own.show()
