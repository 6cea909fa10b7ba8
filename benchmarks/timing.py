"""CPU time and peak memory."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Times:
    """In seconds."""

    cpu: float  # of all threads
    clock: float
    thread: float  # the CPU time of this thread alone

    @classmethod
    def of(cls, work: Callable[[], object]) -> "Times":
        clocks = (time.process_time, time.perf_counter, time.thread_time)
        began = [clock() for clock in clocks]
        work()
        return cls(*(clock() - start for clock, start in zip(clocks, began, strict=True)))

    @classmethod
    def median(cls, times: Sequence["Times"]) -> "Times":
        return cls(*map(statistics.median, zip(*map(astuple, times), strict=True)))

    def __add__(self, other: "Times") -> "Times":
        return Times(self.cpu + other.cpu, self.clock + other.clock, self.thread + other.thread)

    def over(self, other: "Times") -> str:
        return f"{self.cpu / other.cpu:7.1f}{self.clock / other.clock:7.1f}"


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of several runs, over all threads."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def peak_megabytes() -> float:
    """Of this process so far. Linux counts it in kilobytes, and macOS in bytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)
