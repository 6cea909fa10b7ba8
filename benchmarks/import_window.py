"""How long a large import holds up the window, and how soon Cancel stops one near the limits."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.importing import MANY, write
from benchmarks.live_window import FRAME, blank_window, scratch_folder
from gcm_studio.formats import limits
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.importing.import_dialog import ImportDialog
from gcm_studio.ui.shell.window import MainWindow


def longest_pause(busy: Callable[[], bool]) -> float:
    """In frames of CPU time over all threads, so it counts the waits for a worker."""
    longest, last = 0.0, time.process_time()
    while busy():
        QApplication.processEvents()
        time.sleep(0.001)
        longest, last = max(longest, time.process_time() - last), time.process_time()
    return longest / FRAME


def dialog_on(window: MainWindow, path: Path) -> ImportDialog:
    window.import_files([path])
    return next(each for each in window.findChildren(ImportDialog) if each.isVisible())


def import_many(window: MainWindow, folder: Path) -> None:
    write("tables", MANY, folder / "many")
    dialog, closed = dialog_on(window, folder / "many"), threading.Event()
    dialog.finished.connect(closed.set)
    dialog.fields.boxes["closed"].setCurrentText("Closed")
    print(f"Longest pause while reading: {longest_pause(lambda: dialog.reading):.0f} frames")
    dialog.go.click()
    print(f"Longest pause while storing: {longest_pause(lambda: not closed.is_set()):.0f} frames")


def cancel_after(window: MainWindow, path: Path, seconds: float) -> None:
    others, began = set(threading.enumerate()), time.process_time()
    dialog = dialog_on(window, path)
    started = set(threading.enumerate()) - others
    pause = longest_pause(lambda: time.process_time() < began + seconds)
    assert dialog.reading
    dialog.cancel.click()
    began = time.process_time()
    longest_pause(lambda: any(thread.is_alive() for thread in started))
    ran_on = (time.process_time() - began) / FRAME
    print(f"Cancel after {seconds} s: longest pause {pause:.0f}, ran on for {ran_on:.0f} frames")


def main() -> None:
    with scratch_folder() as folder, blank_window("ann") as window:
        OpenProject.create(folder / "study.gcm").close()
        window.open_project(folder / "study.gcm")
        rows = (f"s{n // 100},{n % 100},{n % 7}\n" for n in range(limits.LINES.most - 1))
        (folder / "vast.csv").write_text("shape,x,y\n" + "".join(rows))
        for seconds in (1, 5, 8):
            cancel_after(window, folder / "vast.csv", seconds)
        import_many(window, folder)


if __name__ == "__main__":
    main()
