"""The protocol's landmarks as a list, with how far the present item has come."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gcm_studio.ui.theme import colours, icon
from gcm_studio.ui.widgets.controls import tooltip
from gcm_studio.ui.workspace import Workspace


class LandmarkList(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._icons = {
            "placed": icon("check-circle-fill", colours().accent),
            "absent": icon("prohibit", colours().warning),
            "not placed yet": icon("circle", colours().muted),
        }
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(120, 90)
        self.setIconSize(QSize(16, 16))
        self.currentRowChanged.connect(self._choose)
        for signal in (workspace.study_changed, workspace.item_changed, workspace.landmark_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._workspace.choose_landmark(list(self._workspace.study.landmarks)[row])

    def _refresh(self) -> None:
        workspace = self._workspace
        landmarks = workspace.study.landmarks
        marks = workspace.data.marks_by(workspace.annotator, workspace.repeat)
        self.blockSignals(True)
        while self.count() > len(landmarks):
            self.takeItem(self.count() - 1)
        while self.count() < len(landmarks):
            self.addItem(QListWidgetItem())
        for row, landmark in enumerate(landmarks.values()):
            mark = marks.get(landmark.id)
            state = "not placed yet" if mark is None else "placed" if mark.point else "absent"
            entry = self.item(row)
            entry.setText(f"{row + 1}  {landmark.name}")
            entry.setIcon(self._icons[state])
            entry.setToolTip(tooltip(f"{landmark.name}: {state}\n{landmark.instruction}".strip()))
        self.setCurrentRow(list(landmarks).index(workspace.landmark) if workspace.landmark else -1)
        self.blockSignals(False)
