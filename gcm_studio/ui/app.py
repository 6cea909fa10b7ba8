"""Starts the application, and catches what nothing else did."""

import ctypes
import signal
import sys
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.fault_log import log_crashes, log_fault
from gcm_studio.launcher import APP_ID, NAME
from gcm_studio.locations import bundled
from gcm_studio.ui.core.memory import start_collector
from gcm_studio.ui.shell.window import MainWindow
from gcm_studio.ui.widgets.dialogs.messages import Message, show_message

_ROOMY_SCREEN = 940  # pixels high; on a lower one the window starts maximised


def run(project_folder: Path | None) -> int:
    """Show the window until the user closes it."""
    log_crashes()
    app = QApplication(sys.argv[:1])
    app.setApplicationName(NAME)
    app.setDesktopFileName(APP_ID)  # Wayland takes the icon from the launcher
    if sys.platform == "win32":  # or the taskbar shows Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)
    app.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "app.svg")))
    collector = start_collector()
    collector.timer.setParent(app)
    window = MainWindow(blank=project_folder is not None)
    sys.excepthook = lambda _kind, error, _trace: report_error(window, error)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: window.close())
    cramped = window.screen().availableSize().height() < _ROOMY_SCREEN
    if cramped and window.preferences.state("geometry").isEmpty():
        window.showMaximized()
    else:
        window.show()
    if project_folder is not None:
        window.open_path(project_folder)
    return app.exec()


def report_error(window: QWidget, error: BaseException) -> None:
    """Log and show an exception. The program goes on, and saving is not disturbed."""
    if isinstance(error, StudioError):
        title, text = "That cannot be done", str(error)
    else:
        title = "Something went wrong"
        text = f"This is a fault in GCM Studio. Your marks are kept.\n\n{log_fault(error)}"
    if not any(shown.isVisible() for shown in window.findChildren(Message)):
        show_message(window, title, text)
