"""The difference between two runs, its paired bootstrap interval, and what that says."""

from dataclasses import dataclass
from enum import StrEnum

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.bootstrap import interval

DRAWS = 1000
_ROUNDING = 1e-7  # an end as near as this to zero is zero


class Standing(StrEnum):
    """Of a run beside the baseline."""

    BETTER = "better"
    WORSE = "worse"
    ALIKE = "cannot be told apart"
    UNKNOWN = "too few to tell"


@dataclass(frozen=True)
class Difference:
    """A run's figure less the baseline's."""

    value: float
    interval: tuple[float, float] | None  # 95%
    verdict: Standing

    def describe(self, run: str, baseline: str, figure: str, style: str = "+.4f") -> str:
        """
        >>> Difference(0.01, (-0.02, 0.03), Standing.ALIKE).describe("a", "b", "mAP", "+.2f")
        'a and b cannot be told apart: mAP +0.01, 95% interval -0.02 to +0.03.'
        """
        size = f"{figure} {self.value:{style}}"
        if self.interval is None:
            return f"There is too little ground truth to tell {run} from {baseline}: {size}."
        claim = f"{run} is {self.verdict} than {baseline}"
        if self.verdict == Standing.ALIKE:
            claim = f"{run} and {baseline} {self.verdict}"
        low, high = self.interval
        return f"{claim}: {size}, 95% interval {low:{style}} to {high:{style}}."


def difference_of(
    value: float, draws: Floats, items: int, *, fewest: int, higher_is_better: bool = True
) -> Difference:
    """`items` counts those that have ground truth. With under `fewest` there is no interval."""
    ends = interval(draws, items) if items >= fewest else None
    if ends is None:
        return Difference(value, None, Standing.UNKNOWN)
    if ends[0] <= _ROUNDING and ends[1] >= -_ROUNDING:
        return Difference(value, ends, Standing.ALIKE)
    is_better = (ends[0] > 0) == higher_is_better
    return Difference(value, ends, Standing.BETTER if is_better else Standing.WORSE)
