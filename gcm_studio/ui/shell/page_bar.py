"""The row of pages under the header, for a tab that has several."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from gcm_studio.ui.shell.views import TASKS, VIEWS, ViewEntry
from gcm_studio.ui.widgets.controls import row
from gcm_studio.ui.widgets.segments import Segments


class PageBar(QFrame):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.pages = {
            task: Segments({one.id: one.page for one in VIEWS if one.page and one.task == task})
            for task in TASKS
        }
        for segments in self.pages.values():
            segments.chosen.connect(show)
        self.setLayout(row(None, *self.pages.values(), None, margin=4))

    def last_page(self, view: str) -> str:
        """The page that was last shown of a view's tab; the view itself if that has no pages."""
        return next((one.choice for one in self.pages.values() if view in one.buttons), view)

    def show_view(self, entry: ViewEntry) -> None:
        self.setVisible(bool(entry.page))
        for task, segments in self.pages.items():
            segments.setVisible(task == entry.task)
        if entry.page:
            self.pages[entry.task].choose(entry.id)
