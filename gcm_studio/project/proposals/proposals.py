"""Proposals by item and landmark, and as the columns of a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.proposer import Placed

PROPOSALS = "proposals"  # the name of their run


@dataclass(frozen=True, slots=True)
class Proposal:
    x: float
    y: float
    position: float | None  # none for a free landmark
    uncertainty: float  # as a fraction of the curve's length or, with no curve, of the span
    radius: float | None = None  # the same in the item's coordinates, if it came from the image
    # Only of a model's prediction, and -1 if it gave none. `uncertainty` is then 1 less this.
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class ProposedCurve:
    knots: tuple[float, ...]  # x, y of each point of a spline, as a trace's clicks
    uncertainty: float  # across it, as for a `Proposal`
    radius: float


@dataclass(frozen=True)
class ItemProposals:
    landmarks: Mapping[str, Proposal] = field(default_factory=dict)  # by id
    mirrored: bool = False
    flag: str = ""  # why its image is suspect. There may then be no landmarks
    basis: str = field(default="", compare=False)  # an `ImageBasis`, if its image was looked at
    curves: Mapping[str, ProposedCurve] = field(default_factory=dict)  # of the protocol, by id
    missing: tuple[str, ...] = ()  # the landmarks that a model did not find, left to the user

    @property
    def count(self) -> int:
        return len(self.landmarks) + len(self.curves)

    @cached_property
    def uncertainty(self) -> float:
        every: list[Proposal | ProposedCurve] = [*self.landmarks.values(), *self.curves.values()]
        return 1.0 if self.missing else max((each.uncertainty for each in every), default=0.0)


def urgency(proposals: ItemProposals) -> tuple[bool, bool, float]:
    """The order of review: flagged images, mirror images, and then the most uncertain."""
    return (not proposals.flag, not proposals.mirrored, -proposals.uncertainty)


def combined(
    on_curves: ItemProposals, in_image: ItemProposals, order: Sequence[str]
) -> ItemProposals:
    """What was found in the image takes the place of what the curves carried."""
    both = {**on_curves.landmarks, **in_image.landmarks}
    landmarks = {id: both[id] for id in order if id in both}
    along = any(each.radius is None for each in landmarks.values())
    mirrored = in_image.mirrored or (along and on_curves.mirrored)
    return replace(in_image, landmarks=landmarks, mirrored=mirrored)


def stored_proposals(study: Study) -> Proposals | None:
    return study.runs(Proposals).get(PROPOSALS)


def by_item(
    placed: Placed, items: Sequence[str], landmarks: Sequence[str], wanted: Bools
) -> dict[str, ItemProposals]:
    """Those of `wanted` (items, landmarks) that the program could place."""
    wanted = wanted & ~np.isnan(placed.points[..., 0])
    values = np.dstack([placed.points, placed.positions, placed.uncertainty])
    found = {}
    for row in np.flatnonzero(wanted.any(axis=1)).tolist():
        own = {}
        for column in np.flatnonzero(wanted[row]).tolist():
            x, y, position, uncertainty = values[row, column].tolist()
            own[landmarks[column]] = Proposal(
                x, y, position if position >= 0 else None, uncertainty
            )
        found[items[row]] = ItemProposals(own, bool(placed.mirrored[row]))
    return found


def from_run(run: Proposals) -> dict[str, ItemProposals]:
    found: dict[str, dict[str, Proposal]] = {}
    columns = (run.item_index, run.landmark_index, run.points, run.positions, run.uncertainty)
    radii = run.radii if run.from_images else np.full(run.positions.shape, -1.0)
    rows = zip(*(column.tolist() for column in (*columns, radii)), strict=True)
    for row, column, (x, y), position, error, radius in rows:
        proposal = Proposal(
            x, y, position if position >= 0 else None, error, radius if radius >= 0 else None
        )
        found.setdefault(run.items[row], {})[run.landmarks[column]] = proposal
    curves = _curves_of(run)
    mirrored, blank = set(run.mirrored), ("",) * len(run.items)
    return {
        item: ItemProposals(
            found.get(item, {}), item in mirrored, flag, basis, curves.get(item, {})
        )
        for item, flag, basis in zip(
            run.items, run.flags or blank, run.image_bases or blank, strict=True
        )
        if item in found or item in curves or flag
    }


def _curves_of(run: Proposals) -> dict[str, dict[str, ProposedCurve]]:
    found: dict[str, dict[str, ProposedCurve]] = {}
    for k, knots in enumerate(np.split(run.knots, 2 * run.knot_counts.cumsum())[:-1]):
        errors = float(run.curve_uncertainty[k]), float(run.curve_radii[k])
        own = found.setdefault(run.items[run.curve_item_index[k]], {})
        own[run.curves[run.curve_index[k]]] = ProposedCurve(tuple(knots.tolist()), *errors)
    return found


def _with_curves(run: Proposals, found: Mapping[str, ItemProposals]) -> Proposals:
    rows = [
        (row, run.curves.index(id), each)
        for row, own in enumerate(found.values())
        for id, each in own.curves.items()
        if id in run.curves
    ]
    curves = [each for *_, each in rows]
    return replace(
        run,
        curve_item_index=np.array([row for row, _, _ in rows], np.int64),
        curve_index=np.array([column for _, column, _ in rows], np.int64),
        curve_uncertainty=np.array([each.uncertainty for each in curves]),
        curve_radii=np.array([each.radius for each in curves]),
        knot_counts=np.array([len(each.knots) // 2 for each in curves], np.int64),
        knots=np.array([value for each in curves for value in each.knots]),
    )


def into_run(run: Proposals, found: Mapping[str, ItemProposals]) -> Proposals:
    columns = {landmark: column for column, landmark in enumerate(run.landmarks)}
    rows = [
        (row, columns[landmark], p.x, p.y, -1 if p.position is None else p.position, p.uncertainty)
        for row, own in enumerate(found.values())
        for landmark, p in own.landmarks.items()
    ]
    table = np.array(rows, dtype=np.float64).reshape(-1, 6)
    if run.from_images:
        radii = (p.radius for own in found.values() for p in own.landmarks.values())
        run = replace(
            run,
            radii=np.array([-1.0 if radius is None else radius for radius in radii]),
            flags=tuple(own.flag for own in found.values()),
            image_bases=tuple(own.basis for own in found.values()),
        )
    return replace(
        _with_curves(run, found),
        items=tuple(found),
        item_index=table[:, 0].astype(np.int64),
        landmark_index=table[:, 1].astype(np.int64),
        points=table[:, 2:4],
        positions=table[:, 4],
        uncertainty=table[:, 5],
        mirrored=tuple(item for item, own in found.items() if own.mirrored),
    )
