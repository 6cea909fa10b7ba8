"""Lets the program end only while no thread is inside HDF5.

Python freezes daemon threads where they stand. One that is frozen with an HDF5 file open makes the
process hang on h5py's lock, or crash.
"""

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import h5py  # noqa: F401 - registers its exit handler ahead of ours

_changed = threading.Condition()
_inside = 0
_ending = False


@contextmanager
def uses_hdf5() -> Iterator[None]:
    """Decorates a function that opens and closes an HDF5 file in memory, and waits for no drive."""
    global _inside
    with _changed:
        if threading.current_thread() is not threading.main_thread():
            _changed.wait_for(lambda: not _ending)
        _inside += 1
    try:
        yield
    finally:
        with _changed:
            _inside -= 1
            _changed.notify_all()


@atexit.register  # handlers run last to first: after the savers' flush, and before h5py's own
def _wait_for_threads() -> None:
    global _ending
    with _changed:
        _ending = True
        _changed.wait_for(lambda: not _inside)
