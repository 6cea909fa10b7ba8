"""Run `gcm-studio` with these arguments until its window is ready, and print what it took.

It stands alone, so that any installation's Python can run it. It prints one JSON object.
"""

import json
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMainWindow

import gcm_studio
from gcm_studio.cli.main import main

PATIENCE = 120  # seconds


def is_shown(window: QMainWindow) -> bool:
    return window.isVisible() and window.windowHandle().isExposed()


def until_ready() -> int:
    """Takes the place of Qt's event loop."""
    from gcm_studio.ui.dialogs.messages import Message
    from gcm_studio.ui.workers import Latest

    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    deadline, usable = time.monotonic() + PATIENCE, None
    while usable is None or any(worker.busy for worker in window.findChildren(Latest)):
        if time.monotonic() > deadline:
            sys.exit("The window did not get ready.")
        time.sleep(0.005)
        QApplication.processEvents()
        if usable is None and is_shown(window):
            window.repaint()
            usable = time.process_time()
    faults = [message.text.text() for message in window.findChildren(Message)]
    package = str(Path(gcm_studio.__file__).parent)
    seen = {"title": window.windowTitle(), "faults": faults, "package": package}
    print(json.dumps({**seen, "usable": usable, "scored": time.process_time()}), flush=True)
    window.close()
    return 0


if __name__ == "__main__":
    QApplication.exec = staticmethod(until_ready)  # type: ignore[method-assign, assignment]
    main()
