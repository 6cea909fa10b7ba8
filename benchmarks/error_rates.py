"""How often the outlier queue, the benchmark's intervals and the ANOVA are wrong, in simulation.

python -m benchmarks.error_rates [outliers | intervals | anova]
"""

import sys

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.gcm.bootstrap import draw_shapes, resampled_sums
from gcm_studio.metrics.gcm.euclidean import Carried
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.project.benchmark.scoring import DRAWS, BootstrapEstimate
from tests.support.planted_errors import rates
from tests.support.unbiased_studies import p_values

STUDIES, LANDMARKS = 1000, 5
KINDS = {
    "closed curves": {"on_curve": True},
    "open curves": {"on_curve": True, "closed": False},
    "free landmarks": {"on_curve": False},
}


def outliers() -> None:
    print("Flagged as outliers: planted errors, and clean marks")
    for annotators, studies in {1: 20, 2: 20, 3: 20, 5: 5, 11: 5}.items():
        for kind, options in KINDS.items():
            planted, clean = rates(range(studies), annotators, **options)
            print(f"  {annotators:2} annotators, {kind:15}{planted:8.1%}{clean:8.2%}", flush=True)


def called_different(specimens: int, seed: int) -> bool:
    """Two runs miss each landmark by the same SD. A baseline misses by three times as much."""
    random = np.random.default_rng([specimens, seed])
    curves = [Curve(np.array([[0.0, 0.0], [1.0, 0.0]]), closed=False)] * specimens
    grid = np.linspace(0, 1, LANDMARKS + 2)
    truth = np.tile(grid[1:-1], (specimens, 1))
    taken = np.vstack([np.ones(specimens), draw_shapes(specimens, DRAWS, [specimens, seed, 1])])
    sums = []
    for sd in (0.005, 0.005, 0.015):
        positions = np.tile(grid, (specimens, 1))
        positions[:, 1:-1] += random.normal(0, sd, truth.shape)
        t = np.array([np.interp(grid[1:-1], row, grid) for row in positions])
        carried = Carried(curves, Parameterisation.of(positions, closed=False), truth, t)
        sums.append(resampled_sums(carried, np.ones_like(truth), taken))
    first, second, baseline = sums
    with np.errstate(invalid="ignore"):  # a draw of one specimen alone has no pairs
        difference = 100 * (first - second) / baseline
    return bool(BootstrapEstimate(difference[0], difference[1:], specimens).excludes_zero)


def intervals() -> None:
    print(f"Equally good runs that are called different, in {STUDIES:,} studies")
    for specimens in (5, 10, 20):
        share = np.mean([called_different(specimens, seed) for seed in range(STUDIES)])
        print(f"  {specimens:2} specimens{share:8.1%}", flush=True)


def anova() -> None:
    print("Annotator effects with p < .05, in 1,500 studies with no bias")
    share = np.mean([p_values(seed).annotator < 0.05 for seed in range(1500)])
    print(f"  {share:.1%}", flush=True)


def main() -> None:
    parts = {"outliers": outliers, "intervals": intervals, "anova": anova}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
