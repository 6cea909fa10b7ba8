"""The page shown while no project is open."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QWidget

from gcm_studio.locations import bundled
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.start.recent_projects import RecentProjects
from gcm_studio.ui.start.sample_gallery import SampleGallery
from gcm_studio.ui.widgets.controls import button, column, frame, label, row
from gcm_studio.ui.widgets.drop_hint import DropHint

_TAGLINE = "Mark landmarks, outlines and boxes. Analyse shapes, and score methods and models."
_ABOUT_SAMPLES = (
    "Each opens as your own copy, with live scores or proposals, and some left to mark."
)


class StartPage(QWidget):
    open_requested = Signal(object)  # the Path of a project
    browse_requested = Signal()  # for a project to open
    pack_requested = Signal()  # likewise for a pack
    tutorials_requested = Signal()
    new_requested = Signal()  # the window itself takes dropped files

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.new_button = button(
            "New project…", self.new_requested.emit, role="primary", symbol="plus"
        )
        self.open_button = button("Open…", self.browse_requested.emit, symbol="folder-open")
        self.pack_button = button(
            "Open a pack that was sent to you…", self.pack_requested.emit, symbol="package"
        )
        self.tutorials_button = button(
            "Tutorials", self.tutorials_requested.emit, symbol="book-open"
        )
        self.recent = RecentProjects(preferences)
        self.recent.chosen.connect(self.open_requested)
        self.samples = SampleGallery()
        self.samples.ready.connect(self.open_requested)
        self.samples.setMaximumSize(1180, 720)

        heading = column(label("Try a sample", "title"), label(_ABOUT_SAMPLES, "muted"), spacing=4)
        top = row(heading, None, self.tutorials_button)
        gallery = column(None, top, self.samples, None, spacing=18)
        gallery.setStretch(2, 100)
        centred = row(None, gallery, None, spacing=0, margin=36)
        centred.setStretch(1, 100)
        self.setLayout(row(self._side(), centred, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _side(self) -> QFrame:
        logo = label()
        logo.setPixmap(QIcon(str(bundled("resources") / "icons" / "app.svg")).pixmap(40, 40))
        for each in (self.new_button, self.open_button, self.pack_button):
            each.setMinimumHeight(36)
        layout = column(
            row(logo, label("GCM Studio", "figure"), None, spacing=12),
            label(_TAGLINE, "muted", wrap=True),
            column(row(self.new_button, self.open_button), self.pack_button),
            DropHint("Drop files or folders anywhere", "Images, outlines, marks or a pack"),
            column(label("Recent projects", "heading"), self.recent),
            spacing=20,
        )
        layout.setContentsMargins(28, 36, 28, 20)
        layout.setStretch(4, 1)
        side = frame(layout, "panel")
        side.setFixedWidth(370)
        return side
