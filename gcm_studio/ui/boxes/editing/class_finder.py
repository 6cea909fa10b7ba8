"""Finding a class by typing part of its name."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget

from gcm_studio.project.boxes.class_changes import add_class, offered_classes, why_not_add
from gcm_studio.text import counted, quoted
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.widgets.controls import label
from gcm_studio.ui.widgets.dialogs.dialog import Dialog

_STEPS = (Qt.Key.Key_Up, Qt.Key.Key_Down)


class ClassFinder(Dialog):
    """Enter takes the best match. A new class takes a click or an arrow, so no slip adds one."""

    def __init__(self, view: BoxView) -> None:
        count = len(view.selection)
        super().__init__(
            view.canvas, f"Relabel {counted(count, 'box')}" if count else "Find a class"
        )
        self._view = view
        self._found: list[str] = []
        self.search = QLineEdit(placeholderText="Type part of a name, then Enter")
        self.list, self.note = QListWidget(), label(role="muted", wrap=True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for part in (self.search, self.list, self.note):
            self.body.addWidget(part)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._choose)
        self.list.clicked.connect(self._choose)
        self.resize(320, 340)
        self.move(view.canvas.mapToGlobal(QPoint(view.canvas.width() - self.width(), 0)))
        self._find()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _STEPS:
            super().keyPressEvent(event)
        elif self.list.currentRow() < 0:
            self.list.setCurrentRow(0)
        else:
            step = -1 if event.key() == Qt.Key.Key_Up else 1
            self.list.setCurrentRow((self.list.currentRow() + step) % self.list.count())

    def _find(self) -> None:
        study, name = self._view.workspace.study, self.search.text().strip()
        typed = name.casefold()
        found = [
            one
            for one in offered_classes(study)
            if all(word in one.name.casefold() for word in typed.split())
        ]
        found.sort(
            key=lambda one: (
                one.name.casefold() != typed,
                not one.name.casefold().startswith(typed),
            )
        )
        refusal = why_not_add(study, name) if name else ""
        self._found = [one.id for one in found]
        self.list.clear()
        self.list.addItems([one.name for one in found])
        if name and not refusal:
            self.list.addItem(f"Add the class {quoted(name)}")
        self.list.setCurrentRow(0 if found else -1)
        self.note.setText(refusal or "No class matches. To add it, press Down and Enter.")
        self.note.setVisible(bool(name) and not found)

    def _choose(self) -> None:
        view, row, name = self._view, self.list.currentRow(), self.search.text().strip()
        if row < 0:
            return
        if row < len(self._found):
            view.choose_class(self._found[row])
        else:
            before = {one.id for one in offered_classes(view.workspace.study)}
            view.workspace.try_apply(partial(add_class, name=name))
            for added in {one.id for one in offered_classes(view.workspace.study)} - before:
                view.choose_class(added)
        self.accept()
