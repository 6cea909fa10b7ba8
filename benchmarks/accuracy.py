"""The accuracy of correspondence methods and of proposals, on the real outline sets.

python -m benchmarks.accuracy [methods | proposals]

Stored vertices can give the landmarks away, so every curve is resampled first. Closed ones also
start at a random place, and half of all are reversed.
"""

import sys
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from benchmarks.real_sets import outline_sets
from gcm_studio.correspondence.method import Options
from gcm_studio.correspondence.registry import method_named
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.model.records import ItemCurve, Record
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.corresponding import Request, correspond
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.proposals.propagation import propagate

METHODS = (
    "elastic",
    "euclidean",
    "euclidean-curvature",
    "mdl",
    "mdl-curvature",
    "mdl-invariant",
    "aias",
    "aias-mdl",
)
VERTICES, SEEDS = 1000, 5


def resampled(study: Study) -> Study:
    random = np.random.default_rng(0)
    records: list[Record] = []
    for item in study.items:
        ((name, old),) = study.data(item).curves.items()
        positions = np.linspace(0, 1, VERTICES, endpoint=not old.closed)
        if old.closed:
            positions = old.wrap(positions + random.random())
        new = Curve(old.at(positions[:: random.choice([-1, 1])]), closed=old.closed)
        records.append(ItemCurve(item, name, new))
        records += (replace(mark, position=None) for mark in study.data(item).marks)
    return study.with_records({record.key: record for record in records})


def percent_left(study: Study, method: str) -> float:
    run = correspond(study, Request(method_named(method), method, None, Options(), None, None))
    return float(gcm_summary(study.with_runs([run]), method, None)["percent_of_arclength"])


def proposal_errors(study: Study, method: str) -> tuple[float, float]:
    """The mean error in % of the length, and the % of it in the most uncertain fifth."""
    items = list(study.items)
    seeds = [items[row] for row in np.linspace(0, len(items) - 1, SEEDS).astype(int)]
    held_out = [mark for item in items if item not in seeds for mark in study.data(item).marks]
    seeded = study.with_records({mark.key: None for mark in held_out})
    proposal_set, _ = propagate(seeded, seeds, method)
    errors, uncertainties = [], []
    for mark in held_out:
        (curve,) = study.data(mark.item).curves.values()
        proposal = proposal_set.proposals[mark.item].landmarks[mark.landmark]
        ends = np.array([proposal.position, mark.position_on(curve)])
        errors.append(100 * abs(float(geodesic_offset(*ends, closed=curve.closed))))
        uncertainties.append(proposal.uncertainty)
    ranked = np.array(errors)[np.argsort(uncertainties)[::-1]]
    return float(ranked.mean()), float(100 * ranked[: len(ranked) // 5].sum() / ranked.sum())


def print_row(label: str, figures: Sequence[float], digits: int) -> None:
    cells = "".join(f"{figure:19.{digits}f}" for figure in (*figures, np.mean(figures)))
    print(f"{label:34}{cells}", flush=True)


def main() -> None:
    parts = sys.argv[1:] or ["methods", "proposals"]
    sets = {name: resampled(study) for name, study in outline_sets().items()}
    print(" " * 34 + "".join(f"{name:>19}" for name in (*sets, "mean")))
    if "methods" in parts:
        print("Percent of arclength's gcm that is left")
        for method in METHODS:
            print_row(method, [percent_left(study, method) for study in sets.values()], 1)
    if "proposals" in parts:
        print("Mean error of proposals, in % of the length")
        for method in ("learned", "paper"):
            errors, shares = zip(*(proposal_errors(s, method) for s in sets.values()), strict=True)
            print_row(method, errors, 2)
            print_row("  % in the most uncertain fifth", shares, 0)


if __name__ == "__main__":
    main()
