"""Lets the window finish a step before background work goes on.

Python runs one thread at a time, and hands over at nearly every call into Qt or numpy. A repaint
makes thousands of those, so beside a busy worker it would take many times as long.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_LONGEST = 0.25  # seconds; a step that opens a dialog must not stop all work


class _State:
    def __init__(self) -> None:
        self.clear = threading.Event()
        self.clear.set()
        self.until = 0.0


_STATE = _State()


@contextmanager
def gui_priority() -> Iterator[None]:
    """Hold background work back for the length of a block. For the main thread alone."""
    if not _STATE.clear.is_set():
        yield
        return
    _STATE.until = time.monotonic() + _LONGEST
    _STATE.clear.clear()
    try:
        yield
    finally:
        _STATE.clear.set()


def end_gui_priority() -> None:
    """For the main thread, before it waits for background work."""
    _STATE.clear.set()


def yield_to_gui() -> None:
    """Wait while the window has priority. Long loops call this in each iteration."""
    if not _STATE.clear.is_set() and threading.current_thread() is not threading.main_thread():
        _STATE.clear.wait(_STATE.until - time.monotonic())


def yielding_to_gui(things: Iterable[T]) -> Iterator[T]:
    for thing in things:
        yield_to_gui()
        yield thing
