"""Checks that can fail a build. One that cannot be made is an error, and never passes."""

import math
from dataclasses import dataclass
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.comparing.differences import Difference, Standing
from gcm_studio.project.detections.map_summary import MapSummary
from gcm_studio.text import counted


@dataclass(frozen=True)
class BuildCheck:
    passed: bool
    message: str


def map_checks(
    study: Study, summary: MapSummary, least: float | None, baseline: str | None
) -> list[BuildCheck]:
    checks = []
    if least is not None:
        if not 0 <= least <= 1:
            raise StudioError(f"A limit on mAP lies between 0 and 1, such as 0.35, not {least:g}.")
        if summary.map is None:
            raise StudioError("The mAP is undefined, for want of true boxes, so meets no limit.")
        passed, figure = summary.map >= least, _beside(summary.map, least)
        words = f"{'is not' if passed else 'is'} below the limit of {least:g}"
        checks.append(BuildCheck(passed, f"The mAP of {summary.run}, {figure}, {words}."))
    if baseline is not None:
        from gcm_studio.project.comparing.summary import runs_side_by_side

        if baseline == summary.run:
            raise StudioError(f"The run “{baseline}” cannot be compared with itself.")
        runs = runs_side_by_side(study, [summary.run], baseline, summary.protocol, summary.iou)
        gap = runs.overall().differences[summary.run]
        said = gap.describe(summary.run, baseline, "mAP")
        checks.append(_not_worse(gap, f"{said} Compared on {counted(runs.images, 'image')}."))
    return checks


def gcm_checks(
    study: Study, summary: dict[str, Any], most: float | None, baseline: str | None
) -> list[BuildCheck]:
    """`summary` is a result of `gcm_summary`, and `most` a percentage of the outline."""
    checks, run = [], summary["run"]
    if most is not None:
        if not 0 <= most < math.inf:
            raise StudioError(f"A limit on gcm is a percentage of the outline, not {most:g}.")
        if summary["geodesic_fraction"] is None:
            why = summary["undefined"]["geodesic_fraction"]
            raise StudioError(f"The gcm is undefined, so meets no limit. {why}")
        value = 100 * summary["geodesic_fraction"]
        passed, figure = value <= most, _beside(value, most)
        words = f"{'is not' if passed else 'is'} above the limit of {most:g}%"
        checks.append(BuildCheck(passed, f"The gcm of {run}, {figure}% of outline, {words}."))
    if baseline is not None:
        from gcm_studio.project.comparing.correspondences import gcm_difference

        gap, specimens = gcm_difference(study, run, baseline, summary["curve"])
        said = gap.describe(run, baseline, "gcm, in % of outline,")
        checks.append(_not_worse(gap, f"{said} Compared on {counted(specimens, 'specimen')}."))
    return checks


def _not_worse(difference: Difference, message: str) -> BuildCheck:
    if difference.verdict == Standing.UNKNOWN:
        raise StudioError(message)
    return BuildCheck(difference.verdict != Standing.WORSE, message)


def _beside(value: float, limit: float) -> str:
    """In full, if rounding would hide on which side of the limit it lies.

    >>> _beside(0.34999, 0.35), _beside(0.34999, 0.5)
    ('0.34999', '0.3500')
    """
    return repr(value) if 0 < abs(value - limit) < 1e-4 else f"{value:.4f}"
