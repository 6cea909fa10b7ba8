"""How the window's process gives back memory, with many workers."""

import ctypes
import platform
import sys

from pyqtgraph.util.garbage_collector import GarbageCollector

_M_ARENA_MAX = -8  # of glibc's malloc.h


def start_collector() -> GarbageCollector:
    """Call it before the first worker starts, and keep what it returns."""
    # glibc gives each thread a heap of its own, and each keeps what its largest job needed.
    # One shared heap lowers the peak of `benchmarks.box_scores` by a quarter.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # Left to itself, Python collects on whichever thread allocates, and Qt objects must not be
    # destroyed on a worker.
    return GarbageCollector(interval=1.0)
