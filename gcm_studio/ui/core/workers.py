"""Work off the window's thread, on immutable data."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from gcm_studio.tasks import cancelled_by
from gcm_studio.ui.core.gui_thread import post_to_gui_thread


class Latest(QObject):
    """Runs one request at a time. Of those that wait, only the newest is run.

    `done` gives each result on the window's thread. An exception goes to `failed` if that is
    asked for, and otherwise to the program's handler of errors. Work that is dropped, or whose
    worker is deleted, is cancelled as `gcm_studio.tasks` describes.
    """

    done = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject, *, catch: type[Exception] | None = None) -> None:
        super().__init__(parent)
        self._catch = catch
        self._waiting: Callable[[], object] | None = None
        self._thread: threading.Thread | None = None
        # Of the running request. The list outlives the worker, so that deleting it can cancel.
        self._cancel = cancel = [threading.Event()]
        self.destroyed.connect(lambda: cancel[0].set())

    @property
    def busy(self) -> bool:
        return self._thread is not None

    @property
    def superseded(self) -> bool:
        """While `done` is being handled: whether a newer request follows."""
        return self._thread is not None

    def request(self, work: Callable[[], object]) -> None:
        self._waiting = work
        if self._thread is None:
            self._start()

    def drop(self) -> None:
        """Forget what waits, cancel what runs, and discard its result."""
        self._waiting = None
        self._cancel[0].set()

    def _start(self) -> None:
        work, self._waiting = self._waiting, None
        self._cancel[0] = cancel = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work, cancel), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], object], cancel: threading.Event) -> None:
        result, error = None, None
        try:
            with cancelled_by(cancel):
                result = work()
        except Exception as raised:
            error = raised
        post_to_gui_thread(self, partial(self._deliver, result, error))

    def _deliver(self, result: object, error: Exception | None) -> None:
        dropped, self._thread = self._cancel[0].is_set(), None
        if self._waiting is not None:
            self._start()
        if dropped:
            return
        if error is None:
            self.done.emit(result)
        elif self._catch and isinstance(error, self._catch):
            self.failed.emit(error)
        else:
            raise error
