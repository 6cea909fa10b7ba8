"""The manual, which is installed with the program, in a window beside the work."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QTextCursor, QTextFrame, QTextTable
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from gcm_studio.locations import bundled
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.theme import colours
from gcm_studio.ui.widgets.controls import button, column, frame, row

FIRST_PAGE = "marking.md"
_PICTURE_WIDTH = 640


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual")
        titles = {page: _title(page) for page in bundled("docs").glob("*.md")}
        self._pages = sorted(titles, key=lambda page: (page.name != FIRST_PAGE, titles[page]))
        self.contents, self.text = QListWidget(), QTextBrowser(openExternalLinks=True)
        self.contents.setAccessibleName("Pages")
        self.contents.setFixedWidth(230)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for page in self._pages:
            QListWidgetItem(titles[page], self.contents)
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.text.document().setDocumentMargin(14)
        cards = [frame(column(part, margin=6), "card") for part in (self.contents, self.text)]
        self.body.addLayout(row(*cards, spacing=12), 1)
        self.body.addLayout(row(None, button("Close", self.accept)))
        self.resize(1020, min(self.screen().availableSize().height() - 60, 860))
        self.text.sourceChanged.connect(self._follow)
        self.contents.currentRowChanged.connect(self._open)
        self.contents.setCurrentRow(0)

    def _open(self, index: int) -> None:
        if Path(self.text.source().toLocalFile()) != self._pages[index]:
            self.text.setSource(QUrl.fromLocalFile(self._pages[index]))

    def _follow(self, source: QUrl) -> None:
        names = [page.name for page in self._pages]
        if source.fileName() in names:
            self.contents.setCurrentRow(names.index(source.fileName()))
        self._shrink_pictures()
        for child in self.text.document().rootFrame().childFrames():
            _rule(child)

    def _shrink_pictures(self) -> None:
        document = self.text.document()
        cursor = QTextCursor(document)
        while not (cursor := document.find("\N{OBJECT REPLACEMENT CHARACTER}", cursor)).isNull():
            picture = cursor.charFormat().toImageFormat()
            picture.setWidth(_PICTURE_WIDTH)
            cursor.setCharFormat(picture)


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def _rule(table: QTextFrame) -> None:
    if isinstance(table, QTextTable):
        style = table.format()
        style.setCellPadding(5)
        style.setBorderBrush(QColor(colours().border))
        table.setFormat(style)


def show_manual(parent: QWidget) -> None:
    """Not modal, so that its steps can be followed."""
    manual = parent.findChild(Manual) or Manual(parent)
    manual.show()
    manual.activateWindow()
