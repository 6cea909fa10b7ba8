"""The Procrustes ANOVA of a study, or the reason why its design allows none."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from gcm_studio.metrics.landmarks.anova import Anova, Effect, tangent_coordinates, two_way_anova
from gcm_studio.metrics.landmarks.permutation import PValues, permutation_tests
from gcm_studio.project.analysis.observations import Observations
from gcm_studio.text import counted, listed


@dataclass(frozen=True)
class AnovaRow:
    effect: str
    df: int  # of the design, times the 2 × landmarks − 4 dimensions of shape
    sum_of_squares: float
    mean_square: float
    f: float
    p: float
    percent_of_variance: float


@dataclass(frozen=True)
class ShapeAnova:
    unsupported: str = ""  # why there is none
    model: str = ""
    configurations: int = 0
    effects: list[AnovaRow] = field(default_factory=list)
    icc_agreement: float = math.nan
    icc_consistency: float = math.nan
    repeatability: float = math.nan  # the intra-observer ICC
    notes: list[str] = field(default_factory=list)


def shape_anova(seen: Observations, names: list[str]) -> ShapeAnova:
    """The ANOVA, with a configuration for each item, annotator and repeat. `names`: landmarks'."""
    keys, row = np.unique(
        np.stack([seen.item, seen.annotator, seen.repeat], axis=1), axis=0, return_inverse=True
    )
    points = np.full((len(keys), len(names)), np.nan, dtype=np.complex128)
    points[row.ravel(), seen.landmark] = seen.point
    common = 2 * (~np.isnan(points)).sum(axis=0) > len(keys)
    if common.sum() < 3:
        return ShapeAnova("A shape needs three landmarks that are usually placed.")
    points = points[:, common]
    whole = ~np.isnan(points).any(axis=1) & (points != points[:, :1]).any(axis=1)
    notes = []
    if not common.all():
        rare = listed(name for name, used in zip(names, common, strict=True) if not used)
        notes.append(
            f"The ANOVA leaves out landmarks missing from half or more configurations: {rare}."
        )
    if not whole.all():
        lacking = counted(int((~whole).sum()), "incomplete configuration")
        notes.append(f"The ANOVA leaves out {lacking}, of {len(keys):,}.")
    item, annotator, _ = keys[whole].T
    if len(set(item)) < 2:
        reason = "It compares error with the differences between specimens, so it needs two."
        return ShapeAnova(reason, notes=notes)
    design = (tangent_coordinates(points[whole]), item, annotator)
    anova = two_way_anova(*design)
    if not anova.supported:
        return ShapeAnova(_why_not(anova), notes=notes)
    if not anova.repeats.freedom:
        notes.append("The intra-observer ICC needs a specimen marked twice by one annotator.")
    if not anova.annotator.freedom:
        notes.append("The inter-observer ICC needs a specimen marked in full by two annotators.")
    rows = _rows(anova, permutation_tests(anova, *design), 2 * int(common.sum()) - 4)
    return ShapeAnova(
        model="shape = mean + " + " + ".join(one.effect.lower() for one in rows),
        configurations=len(item),
        effects=rows,
        icc_agreement=anova.agreement,
        icc_consistency=anova.consistency,
        repeatability=anova.repeatability,
        notes=notes,
    )


def _why_not(anova: Anova) -> str:
    if not anova.item.freedom:
        return (
            "Nobody has marked two specimens in full, so differences between specimens cannot be "
            "told from those between annotators. Have each mark several of the same specimens."
        )
    if not anova.error.freedom:
        return (
            "Too little has been marked twice to measure error. Have two annotators mark the same "
            "two specimens, or one annotator repeat a specimen."
        )
    return "All of the configurations have the same shape."


def _rows(anova: Anova, tests: PValues, dimensions: int) -> list[AnovaRow]:
    def row(name: str, effect: Effect, against: Effect | None, p: float) -> AnovaRow:
        df, percent = effect.freedom * dimensions, 100 * effect.variance / anova.total
        plain = AnovaRow(name, df, effect.squares, effect.squares / df, math.nan, math.nan, percent)
        if against is None or not against.mean_square > 0:
            return plain
        return replace(plain, f=effect.mean_square / against.mean_square, p=p)

    effects = [
        ("Item", anova.item, anova.error, tests.item),
        ("Annotator", anova.annotator, anova.error, tests.annotator),
        (
            "Item × annotator" if anova.repeats.freedom else "Residual",
            anova.interaction,
            anova.repeats,
            tests.interaction,
        ),
        ("Repeat", anova.repeats, None, math.nan),
    ]
    return [row(name, effect, against, p) for name, effect, against, p in effects if effect.freedom]
