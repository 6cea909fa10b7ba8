"""Starts the application, and catches what nothing else did."""

import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data, bundled
from gcm_studio.ui.dialogs.messages import Message, show_message
from gcm_studio.ui.window import MainWindow

_log = logging.getLogger("gcm_studio")


def run(project_folder: Path | None) -> int:
    """Show the window until the user closes it."""
    app = QApplication(sys.argv[:1])
    app.setApplicationName("GCM Studio")
    app.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "app.svg")))
    # Left to itself, Python collects on whichever thread allocates, and Qt objects must not be
    # destroyed on a worker.
    collector = GarbageCollector(interval=1.0)
    collector.timer.setParent(app)
    window = MainWindow()
    sys.excepthook = lambda *raised: report_error(window, *raised)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: window.close())
    window.show()
    if project_folder is not None:
        window.open_project(project_folder)
    return app.exec()


def report_error(
    window: QWidget, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Log and show an exception. The program goes on, and saving is not disturbed."""
    if isinstance(error, StudioError):
        title, text = "That cannot be done", str(error)
    else:
        _log.error("Unexpected error", exc_info=(kind, error, trace))
        title = "Something went wrong"
        text = (
            f"{kind.__name__}: {error}\n\nThis is a fault in GCM Studio. The marks that you have "
            f"made are kept. The details are in the log, in {app_data()}"
        )
    if not any(shown.isVisible() for shown in window.findChildren(Message)):
        show_message(window, title, text)
