"""One step of `benchmarks.growth`, on whichever version of the program is on the path.

It first does the step on a small study, so that loading the code is not counted.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QLoggingCategory, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gcm_studio.project.importing import ImportOptions, import_into

try:
    from gcm_studio.ui.core.memory import start_collector
    from gcm_studio.ui.core.workers import Latest
    from gcm_studio.ui.shell.window import MainWindow
except ImportError:  # where the first release has them
    from gcm_studio.ui.memory import tend_memory as start_collector
    from gcm_studio.ui.window import MainWindow
    from gcm_studio.ui.workers import Latest

QUIET_SECONDS = 1.0  # some work starts only after a pause

Figures = dict[str, float]


def importing(tables: Path, project: Path) -> Figures:
    began = time.process_time()
    import_into(project, [tables], ImportOptions(closed=True))
    return {"Importing": time.process_time() - began}


def settle(window: MainWindow) -> float:
    """Run until all work has ended. Returns the window's longest step, in its own CPU time."""
    poller = window.page.workspace._poller  # it runs every second, so it would never be quiet

    def find_workers() -> list[Latest]:
        return [worker for worker in window.findChildren(Latest) if worker is not poller]

    loop, timer, workers = QEventLoop(), QTimer(interval=20), find_workers()
    busy, last, longest = time.perf_counter(), time.thread_time(), 0.0

    def look() -> None:
        nonlocal busy, last, longest
        longest, last = max(longest, time.thread_time() - last), time.thread_time()
        if any(worker.busy for worker in workers):
            busy = time.perf_counter()
        elif time.perf_counter() - busy > QUIET_SECONDS:
            workers[:] = find_workers()  # some are made on first use
            if not any(worker.busy for worker in workers):
                loop.quit()

    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    timer.stop()
    return longest


def click(page: Any) -> None:
    """Places a landmark on the first specimen's outline."""
    before = page.workspace.data
    page.workspace.choose_landmark(next(iter(page.workspace.study.landmarks)))
    QTest.mouseClick(page.canvas, Qt.MouseButton.LeftButton)
    QApplication.processEvents()
    assert page.workspace.data is not before


def opening(window: MainWindow, project: Path) -> Figures:
    began = time.process_time()
    window.open_project(project)
    QApplication.processEvents()
    click(window.page)
    usable = time.process_time() - began
    longest = settle(window)
    return {
        "Opening, until a click is taken": usable,
        "Opening, until the scores are shown": time.process_time() - began,
        "The window's longest step meanwhile": longest,
    }


def reviewing(window: MainWindow, project: Path) -> Figures:
    began = time.process_time()
    window.open_project(project)
    settle(window)
    opened = time.process_time()
    QTimer.singleShot(0, lambda: window.page.show_view("review_landmarks"))
    QApplication.processEvents()
    longest = settle(window)
    return {
        "Opening, and Review until it is filled": time.process_time() - began,
        "Review alone": time.process_time() - opened,
        "The window's longest step meanwhile": longest,
    }


def in_window(step: Callable[[MainWindow, Path], Figures], projects: list[Path]) -> Figures:
    QLoggingCategory.setFilterRules("default.warning=false")  # of having no screen
    application, window = QApplication([]), MainWindow(blank=True)
    gc.freeze()  # both as in the program
    collector = start_collector()
    window.preferences.set("annotator", "a0")
    window.resize(1400, 900)
    window.show()
    for project in projects:
        figures = step(window, project)
        window.project.store.flush(None)  # or on a busy machine the window asks before closing
        window.close_project()
    window.close()
    collector.timer.stop()
    application.quit()
    return figures


def main() -> None:
    step, tables, work = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    projects = [work / "small.gcm", work / "large.gcm"]
    if step == "import":
        work.mkdir(exist_ok=True)
        *_, figures = (importing(tables / project.stem, project) for project in projects)
    else:
        figures = in_window({"open": opening, "review": reviewing}[step], projects)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
