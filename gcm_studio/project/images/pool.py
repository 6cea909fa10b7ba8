"""Spreads work on many images over all cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from gcm_studio.tasks import Progress, check_cancelled, no_progress

T = TypeVar("T")
R = TypeVar("R")

_WAITING = 2  # values for each thread that are handed out ahead, which bounds the memory


def in_parallel(
    work: Callable[[T], R], values: Sequence[T], progress: Progress = no_progress
) -> Iterator[tuple[T, R]]:
    """Each value with its result, as it is finished. They are started in order.

    An exception, from `work` or from cancelling, is raised once the running work has ended.

    >>> sorted(in_parallel(abs, [-2, 1]))
    [(-2, 2), (1, 1)]
    """
    if not values:
        return
    threads, left = min(_cores(), len(values)), iter(values)
    running: dict[Future[R], T] = {}
    with one_blas_thread(), ExitStack() as stack:
        pool = ThreadPoolExecutor(threads, "images")
        stack.callback(pool.shutdown, cancel_futures=True)
        for done in range(len(values)):
            check_cancelled()
            progress(done / len(values))
            for value in islice(left, _WAITING * threads - len(running)):
                running[pool.submit(copy_context().run, work, value)] = value
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            first = next(future for future in running if future in finished)
            yield running.pop(first), first.result()


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # a cluster's job has only some of them
    return len(allowed(0)) if allowed else os.cpu_count() or 1


class _BlasLimit:
    """The limit is the process's, so overlapping work shares one, and the last to end lifts it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


one_blas_thread = _BlasLimit()
