"""CPU time and peak memory."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Times:
    """In seconds."""

    cpu: float  # of all threads
    clock: float

    @classmethod
    def of(cls, work: Callable[[], object]) -> "Times":
        cpu, clock = time.process_time(), time.perf_counter()
        work()
        return cls(time.process_time() - cpu, time.perf_counter() - clock)

    @classmethod
    def median(cls, times: Sequence["Times"]) -> "Times":
        cpu, clock = [one.cpu for one in times], [one.clock for one in times]
        return cls(statistics.median(cpu), statistics.median(clock))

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
