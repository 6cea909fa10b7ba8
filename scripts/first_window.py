"""Run `gcm-studio` with these arguments until its window is ready, and print what it took.

It stands alone, so that any installation's Python can run it. It prints one JSON object.
"""

import json
import sys
import time
from pathlib import Path

import gcm_studio
from gcm_studio.cli.main import main

PATIENCE = 120  # seconds


def until_ready() -> int:
    """Takes the place of Qt's event loop."""
    from PySide6.QtWidgets import QApplication, QMainWindow

    from gcm_studio.ui.core.workers import Latest
    from gcm_studio.ui.widgets.dialogs.messages import Message

    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    deadline, usable = time.monotonic() + PATIENCE, None
    while usable is None or any(worker.busy for worker in window.findChildren(Latest)):
        if time.monotonic() > deadline:
            sys.exit("The window did not get ready.")
        time.sleep(0.005)
        QApplication.processEvents()
        if usable is None and window.windowHandle().isExposed():
            window.repaint()
            usable = {"usable": time.process_time(), "at": time.time()}
    faults = [message.text.text() for message in window.findChildren(Message)]
    package = str(Path(gcm_studio.__file__).parent)
    seen = {"title": window.windowTitle(), "faults": faults, "package": package}
    print(json.dumps({**seen, **usable, "scored": time.process_time()}), flush=True)
    window.close()
    return 0


def replace_event_loop(event: str, arguments: tuple[object, ...]) -> None:
    """Waits until the program has loaded Qt, because loading it earlier would change the time."""
    if event == "import" and arguments[0] == "gcm_studio.ui.shell.window":
        sys.modules["PySide6.QtWidgets"].QApplication.exec = staticmethod(until_ready)


if __name__ == "__main__":
    sys.addaudithook(replace_event_loop)
    main()
