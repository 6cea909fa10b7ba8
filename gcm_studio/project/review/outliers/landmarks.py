"""The suspects among landmark marks."""

from collections.abc import Iterator, Sequence

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.gui_priority import giving_way
from gcm_studio.model.study import Study
from gcm_studio.project.review.outliers.item_marks import Passes
from gcm_studio.project.review.outliers.order import out_of_order
from gcm_studio.project.review.outliers.outlier import Kind, Suspect
from gcm_studio.project.review.outliers.tolerances import Measured, measure
from gcm_studio.text import listed

_SWAP_GAIN = 2.5  # a swap must bring the two marks this many times closer
_CLEARED = 2.0  # of two marks that differ, one that fits the shape this many times better is right


def landmark_suspects(study: Study, items: Sequence[Passes]) -> list[Suspect]:
    sided = any(landmark.pair for landmark in study.landmarks.values())
    measured = measure(items, mirrors=not sided)
    checks = [_Check(study, *both) for both in giving_way(zip(items, measured, strict=True))]
    found = [suspect for check in giving_way(checks) for suspect in check.suspects()]
    for name in study.curve_names:
        on_it = np.array([landmark.curve == name for landmark in study.landmarks.values()])
        for closed in (False, True):
            curves = ((check, study.data(check.passes.item).curves.get(name)) for check in checks)
            alike = [check for check, curve in curves if curve and curve.closed == closed]
            found += _disordered(alike, on_it, closed)
    return found


def _disordered(checks: Sequence["_Check"], on_it: Bools, closed: bool) -> Iterator[Suspect]:
    """Marks that are flagged already are left out, lest they put their neighbours out of order."""
    if not checks:
        return
    positions = [np.where(on_it & ~c.explained, c.passes.positions, np.nan) for c in checks]
    passes = [(check, row) for check in checks for row in range(len(check.passes.who))]
    for index, column in np.argwhere(out_of_order(np.vstack(positions), closed)).tolist():
        check, row = passes[index]
        if check.open[row, column]:
            why = "Breaks the usual order of the landmarks along the curve"
            yield check.suspect("order", 1.0, row, [column], why)


class _Check:
    """Of one item."""

    def __init__(self, study: Study, passes: Passes, measured: Measured) -> None:
        self.passes, self.measured, self.count = passes, measured, passes.count
        self.landmarks = list(study.landmarks.values())
        self.scale = study.items[passes.item].scale
        self.open = ~passes.settled & ~(passes.overridden & (self.count < 3))
        self.excess = measured.distance / measured.limit
        other_misfit = np.nansum(measured.misfit, axis=0) - measured.misfit
        self.cleared = (self.count == 2) & (_CLEARED * measured.misfit < other_misfit)
        self.explained = (self.excess > 1) & ~self.cleared

    def suspects(self) -> Iterator[Suspect]:
        far = self.explained & self.open
        least = [0.25 if landmark.pair else 0.5 for landmark in self.landmarks]
        doubtful = (self.excess > least) & self.open
        for row in np.flatnonzero(doubtful.sum(axis=1) > 1).tolist():
            for pair in self._swaps(row, np.flatnonzero(doubtful[row])):
                far[row, pair] = False
                if not self.cleared[row, pair].any():
                    self.explained[row, pair] = True
                    severity = max(float(self.excess[row, pair].max()), 1.0)
                    why = "Each lies where the other belongs"
                    yield self.suspect("swap", severity, row, pair, why)
        for row, column in np.argwhere(far).tolist():
            yield self._far(row, column)
        yield from self._votes()

    def suspect(
        self, kind: Kind, severity: float, row: int, columns: list[int], why: str
    ) -> Suspect:
        annotator, repeat = self.passes.who[row]
        what = listed([self.landmarks[column].name for column in columns], 4)
        slots = tuple(self.passes.slot(row, column) for column in columns)
        distance = float(self.measured.distance[row, columns].max())
        return Suspect(
            kind,
            severity,
            self.passes.item,
            annotator,
            what if repeat == 1 else f"{what} (pass {repeat})",
            why,
            slots,
            distance=distance if kind in ("far", "shape", "swap") else None,
        )

    def _swaps(self, row: int, columns: np.ndarray) -> Iterator[list[int]]:
        """A pair that the protocol names needs less of a distance than any other two."""
        points, expected = self.passes.points[row, columns], self.measured.expected[row, columns]
        across = np.abs(points[:, None] - expected)
        own, swapped = np.diag(across), across + across.T
        fits = across <= self.measured.limit[columns]
        likely = fits & fits.T & (_SWAP_GAIN * swapped < own[:, None] + own)
        taken: set[int] = set()
        for a, b in sorted(np.argwhere(np.triu(likely)).tolist(), key=lambda p: swapped[*p]):
            pair = [int(columns[a]), int(columns[b])]
            named = self.landmarks[pair[0]].pair == self.landmarks[pair[1]].id
            if taken.isdisjoint(pair) and (named or self.excess[row, pair].min() > 0.5):
                taken.update(pair)
                yield pair

    def _far(self, row: int, column: int) -> Suspect:
        count, distance = int(self.count[column]), self.measured.distance[row, column]
        if count == 1:
            origin = "where the other shapes have it"
        else:
            origin = "the other mark" if count == 2 else f"the median of {count} marks"
        distance, unit = (distance * self.scale, "mm") if self.scale else (distance, "units")
        figure = f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"
        kind: Kind = "shape" if count == 1 else "far"
        severity = float(self.excess[row, column])
        return self.suspect(kind, severity, row, [column], f"{figure} {unit} from {origin}")

    def _votes(self) -> Iterator[Suspect]:
        passes, placed = self.passes, ~np.isnan(self.passes.points)
        if not (passes.absent | passes.lacking).any():
            return
        absent = passes.absent.sum(axis=0)
        outvoted = np.where(absent > self.count, placed, passes.absent)
        outvoted &= self.open & ~passes.overridden & ~self.explained
        for row, column in np.argwhere(outvoted).tolist():
            why = f"Placed in {self.count[column]}, absent in {absent[column]}"
            yield self.suspect("absent", 0.9, row, [column], why)
        for row in np.flatnonzero(passes.lacking.any(axis=1)).tolist():
            columns = np.flatnonzero(passes.lacking[row]).tolist()
            why = f"{len(columns)} of {len(self.landmarks)} neither placed nor called absent"
            share = len(columns) / len(self.landmarks)
            yield self.suspect("incomplete", share / 2, row, columns, why)
