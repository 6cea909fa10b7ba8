"""Lets a window stop an import that it no longer wants, from within the import's long loops."""

from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


@contextmanager
def stopped_by(stop: Event) -> Iterator[None]:
    """Once `stop` is set, an import on this thread raises CancelledError."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def stop_if_asked() -> None:
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError


def stoppable(values: Iterable[T]) -> Iterable[T]:
    stop = _stop.get()
    return values if stop is None else _until(stop, values)


def _until(stop: Event, values: Iterable[T]) -> Iterator[T]:
    for value in values:
        if stop.is_set():
            raise CancelledError
        yield value
