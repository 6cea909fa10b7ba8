"""The protocol's landmarks as a list, with how far the present item has come."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gcm_studio.model.records import LandmarkMark
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.imported_marks.choice import MarksChoice
from gcm_studio.ui.widgets.controls import tooltip


class LandmarkList(QListWidget):
    def __init__(self, workspace: Workspace, *, with_states: bool = True) -> None:
        super().__init__()
        self._workspace, self._with_states = workspace, with_states
        self._icons = {
            "placed": icon("check-circle-fill", colours().accent),
            "occluded": icon("eye-slash", colours().accent),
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
        marks = workspace.shared(MarksChoice).marking().marks
        with QSignalBlocker(self):
            while self.count() > len(landmarks):
                self.takeItem(self.count() - 1)
            while self.count() < len(landmarks):
                self.addItem(QListWidgetItem())
            for row, landmark in enumerate(landmarks.values()):
                entry, about = self.item(row), landmark.name
                entry.setText(f"{row + 1}  {landmark.name}")
                if self._with_states:
                    state = _state(marks.get(landmark.id))
                    entry.setIcon(self._icons[state])
                    about += f": {state}"
                entry.setToolTip(tooltip(f"{about}\n{landmark.instruction}".strip()))
            current = workspace.landmark
            self.setCurrentRow(list(landmarks).index(current) if current else -1)


def _state(mark: LandmarkMark | None) -> str:
    if mark is None:
        return "not placed yet"
    if mark.point and mark.occluded:
        return "occluded"
    return "placed" if mark.point else "absent"
