"""Proposals by item and landmark, and as the columns of a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.model.runs import Proposals
from gcm_studio.project.proposals.proposer import Placed


@dataclass(frozen=True, slots=True)
class Proposal:
    x: float
    y: float
    position: float | None  # none for a free landmark
    uncertainty: float  # as a fraction of the curve's length


@dataclass(frozen=True)
class ItemProposals:
    landmarks: Mapping[str, Proposal] = field(default_factory=dict)  # by id
    mirrored: bool = False

    @cached_property
    def uncertainty(self) -> float:
        return max((each.uncertainty for each in self.landmarks.values()), default=0.0)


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
    for row, column, (x, y), position, error in zip(*(c.tolist() for c in columns), strict=True):
        proposal = Proposal(x, y, position if position >= 0 else None, error)
        found.setdefault(run.items[row], {})[run.landmarks[column]] = proposal
    return {item: ItemProposals(own, item in run.mirrored) for item, own in found.items()}


def into_run(run: Proposals, found: Mapping[str, ItemProposals]) -> Proposals:
    columns = {landmark: column for column, landmark in enumerate(run.landmarks)}
    rows = [
        (row, columns[landmark], p.x, p.y, -1 if p.position is None else p.position, p.uncertainty)
        for row, own in enumerate(found.values())
        for landmark, p in own.landmarks.items()
    ]
    table = np.array(rows, dtype=np.float64).reshape(-1, 6)
    return replace(
        run,
        items=tuple(found),
        item_index=table[:, 0].astype(np.int64),
        landmark_index=table[:, 1].astype(np.int64),
        points=table[:, 2:4],
        positions=table[:, 4],
        uncertainty=table[:, 5],
        mirrored=tuple(item for item, own in found.items() if own.mirrored),
    )
