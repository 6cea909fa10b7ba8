"""The thread that saves: straight after each request, with bursts merged, until it works."""

import atexit
import threading
from collections.abc import Callable

from gcm_studio.fault_log import RepeatingFaults
from gcm_studio.storage.backlog import SAVED, SAVING, SaveState

RETRY_SECONDS = 1.0  # also how often saved files are checked to be still there
CLOSING_SECONDS = 60.0  # how long `flush` waits unless told otherwise


class Saver:
    """Calls `save` on its own thread, and `announce` there whenever `state` has changed."""

    def __init__(self, save: Callable[[], SaveState], announce: Callable[[], None]) -> None:
        self.state = SAVED
        self._save, self._announce = save, announce
        self._announced = SAVED
        self._faults = RepeatingFaults()
        self._changed = threading.Condition()
        self._requested = self._attempted = 0
        self._unsaved = False  # whether edits came in since the latest attempt began
        self._stopping = False
        self._thread: threading.Thread | None = None

    def request(self) -> None:
        """There is more to save."""
        with self._changed:
            self._requested += 1
            self._unsaved = True
            if self.state.status != "failed":
                self.state = SAVING
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="saver", daemon=True)
                self._thread.start()
                atexit.register(self.flush)  # for scripts that end without closing
            self._changed.notify_all()

    def flush(self, timeout: float | None = CLOSING_SECONDS) -> SaveState:
        """The state after one fresh attempt, or as it is when the time is up."""
        with self._changed:
            if self._thread is not None and not self._stopping:
                self._requested += 1
                wanted = self._requested
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._attempted >= wanted, timeout)
            return self.state

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        if self._thread is not None:
            self._thread.join(CLOSING_SECONDS)
            atexit.unregister(self.flush)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._is_wanted, RETRY_SECONDS)
                if self._stopping:
                    return
                request, self._unsaved = self._requested, False
            self._announce_change()
            outcome = self._save()
            with self._changed:
                # An outcome says nothing good about edits that came in during the attempt.
                self.state = SAVING if self._unsaved and outcome.status != "failed" else outcome
            self._announce_change()
            with self._changed:
                self._attempted = request
                self._changed.notify_all()

    def _is_wanted(self) -> bool:
        return self._stopping or self._requested > self._attempted

    def _announce_change(self) -> None:
        if (state := self.state) != self._announced:
            self._announced = state
            try:
                self._announce()
            except Exception as error:
                self._faults.log(error)
