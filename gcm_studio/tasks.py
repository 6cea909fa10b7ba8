"""Progress and cancelling, for work that runs off the window's thread.

Long work reports to a `Progress`. There is one way to cancel it: run it inside `cancelled_by`, and
set the event. The work then raises `CancelledError` from its next `check_cancelled`.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from gcm_studio.gui_priority import yield_to_gui

T = TypeVar("T")

Progress = Callable[[float], None]
"""Takes the share of the work that is done, from 0 to 1. It may raise `CancelledError`."""

_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)


def no_progress(_share: float) -> None:
    """The `Progress` of work with no bar. It yields to the window, and can be cancelled."""
    yield_to_gui()
    check_cancelled()


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of one stage, which takes the whole from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


@contextmanager
def cancelled_by(event: Event) -> Iterator[None]:
    """Once `event` is set, `check_cancelled` raises on this thread."""
    token = _cancel.set(event)
    try:
        yield
    finally:
        _cancel.reset(token)


def check_cancelled() -> None:
    if (event := _cancel.get()) and event.is_set():
        raise CancelledError


def cancellable(values: Iterable[T]) -> Iterable[T]:
    """The same values, with a `check_cancelled` before each."""
    event = _cancel.get()
    return values if event is None else _until(event, values)


def _until(event: Event, values: Iterable[T]) -> Iterator[T]:
    for value in values:
        if event.is_set():
            raise CancelledError
        yield value
