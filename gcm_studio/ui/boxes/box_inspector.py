"""The class and flags of the selected box."""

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
        self.difficult.clicked.connect(view.toggle_difficult)
        self.crowd.clicked.connect(view.toggle_crowd)
        for control in (self.classes, self.difficult, self.crowd):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.delete = icon_button("trash", "Remove the box (Delete)", view.delete)
        self.setLayout(row(self.classes, self.difficult, self.crowd, self.delete, spacing=10))
        view.refreshed.connect(self._refresh)

    def _choose_class(self, index: int) -> None:
        self._view.choose_class(list(self._names)[index])

    def _refresh(self) -> None:
        view = self._view
        state = view.states.get(view.subject)
        for control in (self.difficult, self.crowd, self.delete):
            control.setEnabled(state is not None)
        self.difficult.setChecked(state is not None and state.difficult)
        self.crowd.setChecked(state is not None and state.crowd)
        label = view.shown_label
        names = {offered.id: offered.name for offered in offered_classes(view.workspace.study)}
        names.setdefault(label, view.class_name(label))
        if names != self._names:
            self._names = names
            set_entries(self.classes, list(names.values()))
        self.classes.setCurrentIndex(list(self._names).index(label))
