"""The page shown while no project is open."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.ui.preferences import Preferences


class StartPage(QWidget):
    open_requested = Signal(object)  # the Path of a project
    browse_requested = Signal()  # for a project to open
    new_requested = Signal()  # the window itself takes dropped files

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
