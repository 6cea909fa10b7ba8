"""The default correspondence method: against fdasrsf, and at many shapes.

Both get the same curves and give 128 points. The default's time includes finding the starts.
fdasrsf runs on one core, and is stopped on a set once it has used 200 times the default's time.
"""

import contextlib
import io
import signal
from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks.real_sets import outline_sets
from benchmarks.timing import cpu_seconds, peak_megabytes
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.correspondence.registry import DEFAULT_METHOD, method_named
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.correspondences.curve_sets import choose_curve, curves_named

TIME_LIMIT_RATIO = 200


def default_method(curves: Sequence[Curve]) -> None:
    method_named(DEFAULT_METHOD).solve(Problem.of(curves))


def fdasrsf_method(curves: Sequence[Curve]) -> None:
    from fdasrsf import fdacurve
    from joblib import parallel_config

    points = Options().points
    beta = np.stack([curve.at(np.linspace(0, 1, points)).T for curve in curves], axis=2)
    with contextlib.redirect_stdout(io.StringIO()), parallel_config(backend="sequential"):
        model = fdacurve(beta, mode="C" if curves[0].closed else "O", N=points, scale=True)
        model.karcher_mean()
        model.srvf_align()


def at_most(seconds: float, curves: Sequence[Curve]) -> None:
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with contextlib.suppress(KeyboardInterrupt):
        fdasrsf_method(curves)
    signal.setitimer(signal.ITIMER_PROF, 0)


def simulated(curves: Sequence[Curve], count: int) -> list[Curve]:
    """Copies of the curves, each under a small affine map of its own."""
    maps = np.eye(2) + np.random.default_rng(0).normal(0, 0.05, (count, 2, 2))
    chosen = (curves[index % len(curves)] for index in range(count))
    return [Curve(c.vertices @ m, closed=c.closed) for c, m in zip(chosen, maps, strict=True)]


def main() -> None:
    sets = {
        name: list(curves_named(study, choose_curve(study)).values())
        for name, study in outline_sets().items()
    }
    for name, curves in sets.items():
        few, many = (
            cpu_seconds(partial(default_method, simulated(curves, n))) for n in (100, 1000)
        )
        print(f"{name:18} 1,000 shapes take {many / few:.1f} times as long as 100", flush=True)
    print(f"Peak memory: {peak_megabytes():.0f} MB")

    fdasrsf_method(sets["hands"][:2])  # its import is not counted
    ours = theirs = 0.0
    for name, curves in sets.items():
        own = cpu_seconds(partial(default_method, curves))
        other = cpu_seconds(partial(at_most, TIME_LIMIT_RATIO * own, curves))
        ours, theirs = ours + own, theirs + other
        stopped = ", stopped" if other > 0.95 * TIME_LIMIT_RATIO * own else ""
        print(f"{name:18} {own:.2f} s, fdasrsf {other:.1f} s: {other / own:.0f} times{stopped}")
    print(f"Over all sets the default is at least {theirs / ours:.0f} times as fast as fdasrsf")


if __name__ == "__main__":
    main()
