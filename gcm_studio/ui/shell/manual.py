"""The manual, which is installed with the program, in a window beside the work."""

import re
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from gcm_studio.locations import bundled
from gcm_studio.ui.widgets.controls import boxed, button, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.markdown_page import MarkdownPage

_INDEX_LINE = re.compile(r"^## (.+)|^- \[(.+?)\]\((.+?)\)", re.MULTILINE)
_ROW_HEIGHT = 26


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual")
        self._pages: dict[int, Path] = {}  # by row of the contents
        self.contents, self.text = QListWidget(), MarkdownPage()
        self.contents.setAccessibleName("Pages")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list_pages()
        contents = boxed(self.contents)
        contents.setFixedWidth(320)
        self.back = button("Back", self.text.backward, symbol="arrow-left")
        self.back.setEnabled(False)
        self.body.addLayout(row(contents, boxed(self.text), spacing=12), 1)
        self.body.addLayout(row(self.back, None, button("Close", self.accept)))
        self.resize(0, min(self.screen().availableSize().height() - 60, 900))
        self.text.backwardAvailable.connect(self.back.setEnabled)
        self.text.sourceChanged.connect(self._follow)
        self.contents.currentRowChanged.connect(self._open)
        self.contents.setCurrentRow(min(self._pages))

    def _list_pages(self) -> None:
        """The index, and then its headings and pages in its own order."""
        index = bundled("docs") / "index.md"
        self._add_page("Contents", index)
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        for job, title, name in _INDEX_LINE.findall(index.read_text(encoding="utf-8")):
            if job:
                heading = self._add_row(job)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(bold)
            else:
                self._add_page(title, index.with_name(name))

    def _add_page(self, title: str, page: Path) -> None:
        self._pages[self.contents.row(self._add_row(title))] = page

    def _add_row(self, text: str) -> QListWidgetItem:
        entry = QListWidgetItem(text, self.contents)
        entry.setSizeHint(QSize(0, _ROW_HEIGHT))
        return entry

    def _open(self, place: int) -> None:
        if place in self._pages:
            self.text.setSource(QUrl.fromLocalFile(self._pages[place]))

    def _follow(self, source: QUrl) -> None:
        for place, page in self._pages.items():
            if page.name == source.fileName():
                with QSignalBlocker(self.contents):  # or the page would open again, at its top
                    self.contents.setCurrentRow(place)


def show_manual(parent: QWidget) -> None:
    """Not modal, so that its steps can be followed."""
    manual = parent.findChild(Manual) or Manual(parent)
    manual.show()
    manual.activateWindow()
