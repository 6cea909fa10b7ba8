"""A job whose results arrive one by one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal

from gcm_studio.tasks import Progress
from gcm_studio.ui.core.gui_thread import post_to_gui_thread
from gcm_studio.ui.widgets.job_bar import JobBar

_GATHER_MILLISECONDS = 400

Send = Callable[[object], None]


class ArrivingJob(JobBar):
    """What has arrived is passed on before `ended`, so cancelling loses none of it."""

    arrived = Signal(object)  # a list of results

    def __init__(self) -> None:
        super().__init__()
        self._results: list[object] = []
        self._attempt: object = None
        self._gather = QTimer(self, singleShot=True, interval=_GATHER_MILLISECONDS)
        self._gather.timeout.connect(self._pass_on)

    def stream(self, title: str, work: Callable[[Progress, Send], object]) -> None:
        self.cancel()
        self._attempt = attempt = object()

        def send(result: object) -> None:
            post_to_gui_thread(self, partial(self._take, attempt, result))

        self.run(title, lambda progress: work(progress, send))

    def _take(self, attempt: object, result: object) -> None:
        if attempt is self._attempt:
            self._results.append(result)
            if not self._gather.isActive():
                self._gather.start()

    def _pass_on(self) -> None:
        results, self._results = self._results, []
        if results:
            self.arrived.emit(results)

    def _end(self) -> None:
        self._attempt = None
        self._pass_on()
        super()._end()
