"""The protocol as annotators see it: the guide image beside the list of landmarks."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.landmarks.guide_image import GuideImage
from gcm_studio.ui.landmarks.landmark_list import LandmarkList
from gcm_studio.ui.widgets.controls import button, frame, row
from gcm_studio.ui.widgets.panel import EmptyState, Panel

_NONE_YET = (
    "Click the landmarks on one typical specimen, and name them. "
    "That specimen becomes the guide image for everyone."
)
_NONE_IN_PACK = "This pack asks for no landmarks."
_AROUND = QSize(28, 52)  # margins and heading
_LEAST_TO_STACK = 260  # pixels, which leave the list six rows
_GAIN = 1.5


class ProtocolPanel(Panel):
    def __init__(self, workspace: Workspace, edit: Callable[[], None]) -> None:
        super().__init__("Protocol")
        self._workspace = workspace
        self.edit = button(
            "Edit", edit, role="flat", symbol="pencil-simple", tip="Add, name and order landmarks"
        )
        self.header.addWidget(self.edit)
        self.edit.setVisible(not workspace.in_pack)
        self.guide, self.list = GuideImage(workspace), LandmarkList(workspace)
        self._both = both = row()
        both.addWidget(self.guide, 1)
        both.addWidget(self.list, 1)
        self._content = frame(both)
        self._empty = EmptyState("map-pin", _NONE_IN_PACK if workspace.in_pack else _NONE_YET)
        self.body.addWidget(self._content, 1)
        self.body.addWidget(self._empty, 1)
        self.guide.changed.connect(self._arrange)
        workspace.study_changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The guide goes above the list if that makes it much larger, as for a wide specimen."""
        width, height = self.width() - _AROUND.width(), self.height() - _AROUND.height()
        beside = self.guide.scale_within(width // 2, height)
        above = self.guide.scale_within(width, 2 * height // 5)
        stack = height >= _LEAST_TO_STACK and above > _GAIN * beside
        stack = stack or self.height() > 1.3 * self.width()  # a whole column, as in blind marking
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.TopToBottom if stack else ways.LeftToRight)
        self._both.setStretch(0, 2)
        self._both.setStretch(1, 3 if stack else 2)

    def _refresh(self) -> None:
        has_landmarks = bool(self._workspace.study.landmarks)
        self._content.setVisible(has_landmarks)
        self._empty.setVisible(not has_landmarks)
