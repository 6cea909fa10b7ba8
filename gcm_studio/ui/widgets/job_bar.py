"""Long work off the window's thread, with a bar that shows its progress and can cancel it."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.gui_priority import yield_to_gui
from gcm_studio.tasks import Progress, check_cancelled
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import ElidedLabel, button, column, row

_STEPS = 1000
_SECONDS_BETWEEN_REPORTS = 0.03


class JobBar(QWidget):
    """Hidden until `run`. A new job cancels the one before it, and so does deleting the bar."""

    done = Signal(object)  # what the work returned
    failed = Signal(str)  # the message of a StudioError
    ended = Signal()  # before either of those, and on cancelling

    def __init__(self, *, keeps_room: bool = False) -> None:
        """With `keeps_room`, the controls beyond it stay where they are when it opens."""
        super().__init__()
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(keeps_room)
        self.setSizePolicy(policy)
        self.running, self.title = False, ""
        self._title = ElidedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False, maximum=_STEPS)
        self._bar.setFixedHeight(6)
        self.cancel_button = button("Cancel", self.cancel)
        self.setLayout(row(column(self._title, self._bar, spacing=4), self.cancel_button))
        self._worker = Latest(self, catch=Exception)
        self._worker.done.connect(self._finish)
        self._worker.failed.connect(self._fail)
        self.hide()

    def run(self, title: str, work: Callable[[Progress], object]) -> None:
        self._worker.drop()
        self.running = True
        self.retitle(title)
        self._bar.setValue(0)
        self.show()
        self._worker.request(partial(work, self._reporter()))

    def retitle(self, text: str) -> None:
        """Name the stage that the work has reached."""
        self.title = text
        self._title.setText(text)

    def cancel(self) -> None:
        if self.running:
            self._worker.drop()
            self._end()

    def _reporter(self) -> Progress:
        last = 0.0

        def report(share: float) -> None:
            nonlocal last
            yield_to_gui()
            check_cancelled()
            if (now := time.monotonic()) - last > _SECONDS_BETWEEN_REPORTS:
                last = now
                post_to_gui_thread(self, lambda: self._bar.setValue(round(share * _STEPS)))

        return report

    def _end(self) -> None:
        self.running = False
        self.hide()
        self.ended.emit()

    def _finish(self, result: object) -> None:
        self._end()
        self.done.emit(result)

    def _fail(self, error: Exception) -> None:
        self._end()
        if not isinstance(error, StudioError):
            raise error
        self.failed.emit(str(error))


def running_job(holder: QWidget) -> JobBar | None:
    return next((job for job in holder.findChildren(JobBar) if job.running), None)
