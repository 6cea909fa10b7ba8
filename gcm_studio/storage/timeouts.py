"""Waiting only so long for a drive: a lost network mount can block a call for minutes."""

import errno
import threading
from collections.abc import Callable
from concurrent.futures import Future

TIMEOUT_SECONDS = 5.0


class TimedCaller:
    """Makes one call at a time, each on a thread that can be left behind."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None

    @property
    def stuck(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def call(self, step: Callable[[], None]) -> None:
        """Raises what `step` raises, or OSError while it or an earlier step has not returned."""
        outcome: Future[None] = Future()
        if not self.stuck:
            # A pool's threads would keep the program from ending.
            thread = threading.Thread(target=_run, args=(step, outcome), daemon=True)
            try:
                thread.start()
            except RuntimeError:  # Python 3.12 starts no thread once the program is ending
                _run(step, outcome)
            else:
                self._thread = thread
                thread.join(TIMEOUT_SECONDS)
        if not outcome.done():
            raise OSError(errno.ETIMEDOUT, "The drive does not answer")
        outcome.result()


def _run(step: Callable[[], None], outcome: Future[None]) -> None:
    try:
        step()
    except Exception as error:
        outcome.set_exception(error)
    else:
        outcome.set_result(None)
