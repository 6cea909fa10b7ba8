"""The class and flags of the selected boxes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.widgets.controls import icon_button, row, set_entries, tooltip


class BoxInspector(QWidget):
    def __init__(self, view: BoxView, *, with_class: bool = True) -> None:
        super().__init__()
        self._view = view
        self._names: dict[str, str] = {}
        self.classes = QComboBox(self, maxVisibleItems=20)
        self.classes.setFixedWidth(130)
        self.classes.setToolTip(tooltip("The class of the selected box, and of new ones (1 to 9)"))
        self.classes.setVisible(with_class)
        self.classes.activated.connect(self._choose_class)
        self.difficult, self.crowd = QCheckBox("Difficult"), QCheckBox("Crowd")
        self.difficult.setToolTip(tooltip("Hard to recognise. VOC ignores such boxes. (X)"))
        self.crowd.setToolTip(tooltip("Many objects in one box. All metrics ignore it. (C)"))
        self.occluded = QCheckBox("Occluded", self)
        self.occluded.setVisible(not with_class)  # a row has room for one of them
        self.occluded.setToolTip(tooltip("Partly hidden. It is scored like any other. (Q)"))
        self.occluded.clicked.connect(view.toggle_occluded)
        self.difficult.clicked.connect(view.toggle_difficult)
        self.crowd.clicked.connect(view.toggle_crowd)
        for control in (self.classes, self.difficult, self.crowd, self.occluded):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.delete = icon_button("trash", "Remove the selected boxes (Delete)", view.delete)
        flags = (self.difficult, self.crowd, self.occluded)
        self.setLayout(row(self.classes, *flags, self.delete, spacing=10))
        view.refreshed.connect(self._refresh)

    def _choose_class(self, index: int) -> None:
        self._view.choose_class(list(self._names)[index])

    def _refresh(self) -> None:
        view = self._view
        states = [view.states[box] for box in view.subjects]
        self.delete.setEnabled(bool(states))
        for control, flags in (
            (self.difficult, [state.difficult for state in states]),
            (self.crowd, [state.crowd for state in states]),
            (self.occluded, list(map(view.occluded, view.subjects))),
        ):
            control.setEnabled(bool(flags))
            control.setChecked(bool(flags) and all(flags))
        label = view.shown_label
        names = {offered.id: offered.name for offered in offered_classes(view.workspace.study)}
        names.setdefault(label, view.class_name(label))
        if names != self._names:
            self._names = names
            set_entries(self.classes, list(names.values()))
        self.classes.setCurrentIndex(list(self._names).index(label))
