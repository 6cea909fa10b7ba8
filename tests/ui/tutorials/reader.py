"""Follows a tutorial in the window, by the labels that its page names."""

import re
import runpy
import shlex
import time
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QTabBar,
    QTextEdit,
)
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.locations import bundled, projects_folder
from gcm_studio.ui.core.workers import Latest
from tests.ui.dropping import drop
from tests.ui.user import LEFT


def plain(label):
    return label.replace("&", "").strip().removesuffix("…")


def cells(view, parent=None):
    """Every index of a list, table or tree."""
    model, parent = view.model(), parent or view.rootIndex()
    for row in range(model.rowCount(parent)):
        column = 0
        while (index := model.index(row, column, parent)).isValid():
            yield index
            column += 1
        if view.inherits("QTreeView"):
            yield from cells(view, model.index(row, 0, parent))


class Reader:
    """Each step fails unless the page says it, and the window offers it.

    The page sets the window's words in bold. `unvisited` holds those that no step has met.
    """

    def __init__(self, user, name):
        self.user = user
        self.page = (bundled("docs") / f"tutorial-{name}.md").read_text("utf-8")
        self.prose = " ".join(self.page.split())
        self._labels = set(re.findall(r"\*\*(.+?)\*\*", self.prose))
        self.unvisited = set(self._labels)

    def reads(self, *phrases):
        for phrase in phrases:
            assert phrase in self.prose

    def sees(self, *labels):
        shown = [plain(text) for text in self.texts()]
        for label in labels:
            assert self._named(label) in shown

    def finds(self, *phrases):
        """Figures or remarks that are both on the page and in the window."""
        self.reads(*phrases)
        for phrase in phrases:
            assert phrase in "\n".join(self.texts())

    def texts(self):
        texts = [each.text() for kind in (QLabel, QAbstractButton) for each in self._shown(kind)]
        texts += [box.currentText() or box.placeholderText() for box in self._shown(QComboBox)]
        texts += [each.toPlainText() for each in self._shown(QTextEdit)]
        return texts + [str(index.data()) for _, index in self._cells()]

    def row(self, first):
        """The cells of the topmost row in sight that starts with this text."""
        view, start = self._cell(first)
        return [str(each.data()).strip() for each in cells(view) if each.row() == start.row()]

    def click(self, label, column=0):
        """A button, a tab, or a cell in the row with this label."""
        self._named(label)
        tabs = [(bar, n) for bar in self._shown(QTabBar) for n in range(bar.count())]
        if button := self.button(label):
            assert button.isEnabled()
            box = QPoint(8, button.height() // 2)
            place = box if isinstance(button, QCheckBox) else button.rect().center()
            QTest.mouseClick(button, LEFT, pos=place)
        elif found := [(bar, n) for bar, n in tabs if bar.tabText(n) == label]:
            ((bar, number),) = found
            QTest.mouseClick(bar, LEFT, pos=bar.tabRect(number).center())
        else:
            self.click_row(label, column)
        self._settle()

    def click_row(self, first, column=0):
        view, index = self._cell(first)
        view.scrollTo(index)
        place = view.visualRect(index.siblingAtColumn(column)).center()
        QTest.mouseClick(view.viewport(), LEFT, pos=place)

    def button(self, label):
        for button in self._shown(QAbstractButton):
            face = [button, *button.findChildren(QLabel)]
            if label in (plain(part.text()) for part in face):
                return button
        return None

    def choose(self, path):
        """A command, such as "File > Export"."""
        title, label = self._named(path).split(" > ")
        (menu,) = (m for m in self.user.window.findChildren(QMenu) if plain(m.title()) == title)
        (action,) = (each for each in menu.actions() if plain(each.text()) == label)
        assert action.isEnabled()
        action.trigger()
        self._settle()

    def press(self, key):
        self.user.press(self._named(key).replace("Enter", "Return"))
        self._settle()

    def fill(self, label, text):
        self.reads(f"`{text}`")
        field = self._field(label, QLineEdit)
        field.selectAll()
        QTest.keyClicks(field, text)
        self._settle()

    def pick(self, label, entry):
        box = self._field(label, QComboBox)
        for _ in range(box.findText(self._named(entry)) - box.currentIndex()):
            QTest.keyClick(box, Qt.Key.Key_Down)
        assert box.currentText() == entry

    def copy_samples(self):
        self.choose("Help > Copy the sample files")
        self.sees("Show the folder")
        self.user.press("Return")

    def drop_samples(self, *names):
        self.reads(*(f"`{name}`" for name in names))
        self.drop(*(projects_folder() / "sample_projects" / name for name in names))

    def drop(self, *paths):
        drop(self.user.window, *paths)
        self.user.qtbot.waitUntil(lambda: not self.user.dialog.reading, timeout=60_000)
        self._settle()

    def block(self, language):
        (code,) = re.findall(rf"^```{language}\n(.*?)^```", self.page, re.MULTILINE | re.DOTALL)
        return code

    def run_commands(self):
        """Run the page's commands in the current folder, and return what each printed."""
        printed = []
        for program, *arguments in map(shlex.split, self.block("sh").splitlines()):
            if program == "python":
                self.run_script(*arguments)
            else:
                assert program == "gcm-studio"
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed.append(result.stdout)
        return printed

    def run_script(self, name):
        Path(name).write_text(self.block("python"), "utf-8")
        runpy.run_path(name)

    def _settle(self):
        """Jobs here take seconds, and frequent polling would cost as much as they do."""
        QApplication.processEvents()
        while any(worker.busy for worker in self.user.window.findChildren(Latest)):
            time.sleep(0.1)
            QApplication.processEvents()
        self.user.settle()

    def _named(self, label):
        assert label in self._labels
        self.unvisited.discard(label)
        return label

    def _shown(self, kind):
        front = QApplication.activePopupWidget() or self.user.dialog or self.user.window
        return [each for each in front.findChildren(kind) if each.isVisible()]

    def _cells(self):
        views = [
            each for each in self._shown(QAbstractItemView) if not each.inherits("QHeaderView")
        ]
        return [(view, index) for view in views for index in cells(view)]

    def _cell(self, text):
        found = [pair for pair in self._cells() if str(pair[1].data()).strip() == text]
        assert found, text
        return min(found, key=lambda pair: pair[0].mapToGlobal(QPoint()).y())

    def _field(self, label, kind):
        """The field on the same line as its caption."""
        self._named(label)
        (caption,) = (each for each in self._shown(QLabel) if each.text() == label)
        line = caption.mapToGlobal(caption.rect().center())
        (field,) = (f for f in self._shown(kind) if 0 <= f.mapFromGlobal(line).y() < f.height())
        return field
