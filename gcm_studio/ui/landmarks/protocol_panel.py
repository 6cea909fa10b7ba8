"""The protocol as annotators see it: the guide image beside the list of landmarks."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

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
_LIST = QSize(130, 100)  # the least room for the list, beside the guide or under it
_LEAST, _STEP = 130, 10  # pixels, of the guide's height


class ProtocolPanel(Panel):
    def __init__(self, workspace: Workspace, edit: Callable[[], None]) -> None:
        super().__init__("Protocol")
        self._workspace = workspace
        self._below: list[QWidget] = []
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

    def add_below(self, widget: QWidget) -> None:
        self._below.append(widget)
        self.body.addWidget(widget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The guide goes above the list or beside it, whichever shows it larger."""
        width, height = self.width() - _AROUND.width(), self.height() - _AROUND.height()
        height -= sum(one.sizeHint().height() for one in self._below if not one.isHidden())
        across, down = width - _LIST.width(), min(height - _LIST.height(), width)
        largest = self.guide.scale_within(width, down)
        stack = down >= self.guide.minimumHeight() and largest >= self.guide.scale_within(
            across, height
        )
        while stack and down > _LEAST and self.guide.scale_within(width, down - _STEP) >= largest:
            down -= _STEP  # a wide specimen leaves the rest to the list
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.TopToBottom if stack else ways.LeftToRight)
        self._both.setStretch(0, max(down if stack else across, 1))
        self._both.setStretch(1, height - down if stack else _LIST.width())

    def _refresh(self) -> None:
        has_landmarks = bool(self._workspace.study.landmarks)
        self._content.setVisible(has_landmarks)
        self._empty.setVisible(not (has_landmarks or self._workspace.study.protocol_curves))
