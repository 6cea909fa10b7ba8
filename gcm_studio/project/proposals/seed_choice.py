"""Which specimens are the seeds."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from gcm_studio.correspondence.elastic import elastic
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.correspondence.proposals.seeds import spanning
from gcm_studio.correspondence.proposals.shapes import Shapes
from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import (
    CurveSet,
    columns_on,
    curve_set,
    marked_curves,
)
from gcm_studio.project.images.working_copies import spanning_items
from gcm_studio.project.landmarks.truth import LandmarkTruth, landmark_truth
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import distinct, listed, quoted

DEFAULT_SEED_COUNT = 5
LEAST_SEEDS = 2
NOTHING_TO_FOLLOW = "Proposals are made from images or curves, and the project has neither."


def decided(truth: LandmarkTruth) -> Bools:
    """Which landmarks (items, landmarks) somebody has placed, or found absent."""
    return truth.n + truth.absent > 0


def can_propose(study: Study) -> bool:
    return bool(study.curve_names) or any(item.image for item in study.items.values())


def curve_length(study: Study, item: str) -> float:
    """That of the item's longest guiding curve, or NaN."""
    curves = study.data(item).curves
    names = guiding_curves(study) if curves and study.curve_names else []
    return max((curves[name].length for name in names if name in curves), default=np.nan)


def guiding_curves(study: Study) -> list[str]:
    """The names of the curves that carry landmarks or, if all landmarks are free, of the first."""
    if not study.curve_names:
        raise StudioError("The project has no curves.")
    return marked_curves(study) or study.curve_names[:1]


def aligned(study: Study, curve: str) -> tuple[Mapping[str, int], Shapes]:
    """The curves of one name, and the row of each item among them."""
    found = curve_set(study, curve)
    return {item: row for row, item in enumerate(found.items)}, _shapes_of(found)


@lru_cache(maxsize=4)
def _shapes_of(found: CurveSet) -> Shapes:
    """One object for a set, so that its samples are taken once."""
    return Shapes(found.curves, found.alignment)


@lru_cache(maxsize=4)
def unguided(shapes: Shapes, points: int) -> Floats:
    """Corresponding positions (n, points) on curves that have no marks to learn from."""
    return elastic(Problem(shapes.curves, shapes.alignment, Options(points)))


def finished(
    study: Study, truth: LandmarkTruth, seeds: Sequence[str], saved: Sequence[str] = ()
) -> list[str]:
    """The marked items on which these seeds, and `saved` landmarks, leave nothing to propose."""
    learnt = truth.n[[truth.row[item] for item in seeds]] > 0
    left = ~decided(truth) & (learnt.any(axis=0) | np.isin(truth.landmarks, saved))
    if not study.curve_names:
        left &= np.array([not each.curve for each in study.landmarks.values()], np.bool_)
    for name in guiding_curves(study) if study.curve_names else ():
        on_it = np.array(columns_on(study, name), np.int64)
        enough = learnt[:, on_it].any(axis=1).sum() >= LEAST_SEEDS
        having = aligned(study, name)[0] if enough else {}
        left[np.ix_(np.array([item not in having for item in truth.items]), on_it)] = False
    return [truth.items[row] for row in np.flatnonzero(~left.any(axis=1) & truth.n.any(axis=1))]


def marked_items(truth: LandmarkTruth) -> list[str]:
    """The items on which at least half of the landmarks are decided, and some are placed."""
    enough = (2 * decided(truth).sum(axis=1) >= len(truth.landmarks)) & truth.n.any(axis=1)
    return [truth.items[row] for row in np.flatnonzero(enough)]


def _furthest_marked(study: Study) -> list[str]:
    """The marked items or, if some of them have traces, those alone: curves are learnt too."""
    marked, curves = marked_items(landmark_truth(study)), study.protocol_curves
    traced = [item for item in marked if any(t.curve in curves for t in study.data(item).traces)]
    return traced or marked


def suggest_seeds(
    study: Study, count: int = DEFAULT_SEED_COUNT, progress: Progress = no_progress
) -> list[str]:
    """Seeds that span the set, by curves or appearance. Those that are marked come first."""
    if not can_propose(study):
        raise StudioError(NOTHING_TO_FOLLOW)
    all_free = bool(study.landmarks) and not marked_curves(study)
    if not study.curve_names or (all_free and all(item.image for item in study.items.values())):
        try:
            return spanning_items(study, count, _furthest_marked(study), progress)
        except StudioError:
            if not study.curve_names:
                raise
    (rows, shapes), *others = (aligned(study, name) for name in guiding_curves(study))
    whole = [item for item in rows if all(item in having for having, _ in others)]
    if count <= len(whole) < len(rows):  # a seed that lacks a curve gives no model of it
        shapes = shapes.part([rows[item] for item in whole])
        rows = {item: row for row, item in enumerate(whole)}
    items = list(rows)
    marked = [rows[item] for item in _furthest_marked(study) if item in rows]
    if len(marked) > count:
        return [items[marked[row]] for row in spanning(shapes.part(marked), count)]
    return [items[row] for row in spanning(shapes, count, marked)]


def items_named(study: Study, names: Sequence[str]) -> list[str]:
    """The ids of named items. Items that share a name go by the names that exports give them."""
    ids = dict(zip(distinct(item.name for item in study.items.values()), study.items, strict=True))
    if unknown := [name for name in names if name not in ids]:
        raise StudioError(f"There is no specimen named {listed(map(quoted, unknown))}.")
    return list(dict.fromkeys(ids[name] for name in names))


def check_seeds(
    study: Study, truth: LandmarkTruth, seeds: Sequence[str], least: int = LEAST_SEEDS
) -> None:
    if not study.landmarks:
        raise StudioError("There are no landmarks to propose. Mark a few specimens first.")
    if bare := [k for k in seeds if k not in truth.row or not truth.n[truth.row[k]].any()]:
        names = names_of(study.whole or study, bare)
        raise StudioError(f"No landmark is marked on the seed {names}.")
    if len(seeds) < least:
        have = f"only {names_of(study, seeds)} is one" if seeds else "no specimen is marked"
        raise StudioError(
            f"Too few seeds: {have}. At least {LEAST_SEEDS} marked specimens are needed, so that "
            f"each can be checked against another; {DEFAULT_SEED_COUNT} is a good number."
        )


def names_of(study: Study, items: Sequence[str]) -> str:
    return listed(quoted(study.items[item].name) for item in items)


def with_seeds(whole: Study, subset: Study, seeds: Sequence[str] | None) -> Study:
    """A subset to propose on, with its seeds: the named, or all marked ones if it has none."""
    if seeds is None:
        has_own = subset is whole or marked_items(landmark_truth(subset))
        seeds = () if has_own else marked_items(landmark_truth(whole))
    return whole.subset([*subset.items, *seeds]) if set(seeds) - subset.items.keys() else subset
