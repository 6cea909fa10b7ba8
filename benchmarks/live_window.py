"""The real window on a project, and how long it takes to answer."""

import contextlib
import gc
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QLoggingCategory, QObject, SignalInstance
from PySide6.QtWidgets import QApplication, QLabel

from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.ui.core.memory import start_collector
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.window import MainWindow

FRAME = 1 / 60
QUIET_SECONDS = 0.35  # some work starts only after a pause between edits


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Preferences and safety copies go there too, and not among the user's own."""
    with tempfile.TemporaryDirectory() as name:
        os.environ[HOME_VARIABLE] = name
        yield Path(name)


@contextlib.contextmanager
def blank_window(annotator: str) -> Iterator[MainWindow]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QLoggingCategory.setFilterRules("default.warning=false")  # of having no screen
    application, window = QApplication([]), MainWindow(blank=True)
    collector = start_collector()  # as in the program
    window.preferences.set("annotator", annotator)
    window.resize(1400, 900)
    window.show()
    yield window
    window.close()
    application.quit()
    collector.timer.stop()
    gc.enable()


@contextlib.contextmanager
def opened(project: Path, annotator: str, view: str) -> Iterator[ProjectPage]:
    with blank_window(annotator) as window:
        window.open_project(project)
        assert window.page is not None
        window.page.show_view(view)
        yield window.page


def longest_pause(page: ProjectPage, step: Callable[[], object] = lambda: None) -> float:
    """The most CPU seconds between two turns of the event loop, until all work has ended.

    Every thread counts, since the window waits while another runs Python.
    """
    began, longest = time.process_time(), 0.0
    step()
    busy = time.perf_counter()
    while time.perf_counter() - busy < QUIET_SECONDS:
        QApplication.processEvents()
        longest = max(longest, time.process_time() - began)
        if any(worker.busy for worker in page.findChildren(Latest)):
            busy = time.perf_counter()
        time.sleep(0.002)
        began = time.process_time()
    return longest


def report_pauses(page: ProjectPage, title: str, steps: Iterable[Callable[[], object]]) -> None:
    pauses = [longest_pause(page, step) / FRAME for step in steps]
    print(f"  {title:<44}{statistics.median(pauses):6.1f}{max(pauses):6.1f}", flush=True)


class PaintClock(QObject):
    """The time on the clock until a label is painted with a text."""

    def __init__(self, label: QLabel) -> None:
        super().__init__(label)
        self.label = label
        self.start()
        label.installEventFilter(self)

    def start(self) -> None:
        self._began, self._painted = time.perf_counter(), dict[str, float]()

    def wait(self, stale: str) -> None:
        """Run the event loop until the label has been painted with another text."""
        while not self._painted.keys() - {stale}:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def until(self, text: str) -> float:
        return self._painted[text] - self._began

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Paint:
            return False
        self.label.event(event)
        self._painted.setdefault(self.label.text(), time.perf_counter())
        return True


def seconds_until(signal: SignalInstance, step: Callable[[], object]) -> float:
    """On the clock. The panels connected to the signal earlier, so they have had it by then."""
    loop, ends = QEventLoop(), []

    def end() -> None:
        ends.append(time.perf_counter())
        loop.quit()

    signal.connect(end)
    began = time.perf_counter()
    step()
    loop.exec()
    signal.disconnect(end)
    return ends[0] - began
