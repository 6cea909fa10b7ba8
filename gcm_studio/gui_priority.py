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


class _Road:
    def __init__(self) -> None:
        self.clear = threading.Event()
        self.clear.set()
        self.until = 0.0


_ROAD = _Road()


@contextmanager
def right_of_way() -> Iterator[None]:
    """For the main thread alone."""
    if not _ROAD.clear.is_set():
        yield
        return
    _ROAD.until = time.monotonic() + _LONGEST
    _ROAD.clear.clear()
    try:
        yield
    finally:
        _ROAD.clear.set()


def give_way() -> None:
    """Long loops call this at each turn."""
    if not _ROAD.clear.is_set() and threading.current_thread() is not threading.main_thread():
        _ROAD.clear.wait(_ROAD.until - time.monotonic())


def giving_way(things: Iterable[T]) -> Iterator[T]:
    for thing in things:
        give_way()
        yield thing
