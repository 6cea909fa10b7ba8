"""The outliers among landmark marks."""

from collections.abc import Iterator, Sequence

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.model.study import Study
from gcm_studio.project.review.outliers.item_marks import ItemMarks
from gcm_studio.project.review.outliers.order import out_of_order
from gcm_studio.project.review.outliers.outlier import Kind, Outlier
from gcm_studio.project.review.outliers.tolerances import Deviations, measure
from gcm_studio.text import listed

_SWAP_GAIN = 2.5  # a swap must bring the two marks this many times closer
_CLEARED = 2.0  # of two marks that differ, one that fits the shape this many times better is right


def landmark_outliers(study: Study, items: Sequence[ItemMarks]) -> list[Outlier]:
    sided = any(landmark.pair for landmark in study.landmarks.values())
    measured = measure(items, mirrors=not sided)
    checks = [_Check(study, *both) for both in yielding_to_gui(zip(items, measured, strict=True))]
    found = [outlier for check in yielding_to_gui(checks) for outlier in check.outliers()]
    for name in study.curve_names:
        on_it = np.array([landmark.curve == name for landmark in study.landmarks.values()])
        for closed in (False, True):
            curves = ((check, study.data(check.repeats.item).curves.get(name)) for check in checks)
            alike = [check for check, curve in curves if curve and curve.closed == closed]
            found += _disordered(alike, on_it, closed)
    return found


def _disordered(checks: Sequence["_Check"], on_it: Bools, closed: bool) -> Iterator[Outlier]:
    """Marks out of order. Flagged ones are left out, or their neighbours would be too."""
    if not checks:
        return
    positions = [np.where(on_it & ~c.explained, c.repeats.positions, np.nan) for c in checks]
    repeats = [(check, row) for check in checks for row in range(len(check.repeats.who))]
    for index, column in np.argwhere(out_of_order(np.vstack(positions), closed)).tolist():
        check, row = repeats[index]
        if check.open[row, column]:
            why = "Breaks the usual order of the landmarks along the curve"
            yield check.outlier("order", 1.0, row, [column], why)


class _Check:
    """The outlier tests of one item."""

    def __init__(self, study: Study, repeats: ItemMarks, measured: Deviations) -> None:
        self.repeats, self.measured, self.count = repeats, measured, repeats.count
        self.landmarks = list(study.landmarks.values())
        item = study.items[repeats.item]
        self.scale = item.scale or 1.0
        self.unit = "mm" if item.scale else "px" if item.image else "units"
        self.open = ~repeats.settled & ~(repeats.overridden & (self.count < 3))
        self.excess = measured.distance / measured.limit
        other_misfit = np.nansum(measured.misfit, axis=0) - measured.misfit
        self.cleared = (self.count == 2) & (_CLEARED * measured.misfit < other_misfit)
        self.explained = (self.excess > 1) & ~self.cleared

    def outliers(self) -> Iterator[Outlier]:
        far = self.explained & self.open
        least = [0.25 if landmark.pair else 0.5 for landmark in self.landmarks]
        candidates = (self.excess > least) & self.open
        for row in np.flatnonzero(candidates.sum(axis=1) > 1).tolist():
            for pair in self._swaps(row, np.flatnonzero(candidates[row])):
                far[row, pair] = False
                if not self.cleared[row, pair].any():
                    self.explained[row, pair] = True
                    severity = max(float(self.excess[row, pair].max()), 1.0)
                    why = "Each lies where the other belongs"
                    yield self.outlier("swap", severity, row, pair, why)
        for row, column in np.argwhere(far).tolist():
            yield self._far(row, column)
        yield from self._votes()

    def outlier(
        self, kind: Kind, severity: float, row: int, columns: list[int], why: str
    ) -> Outlier:
        annotator, repeat = self.repeats.who[row]
        what = listed([self.landmarks[column].name for column in columns], 4)
        slots = tuple(self.repeats.slot(row, column) for column in columns)
        distance = float(self.measured.distance[row, columns].max())
        return Outlier(
            kind,
            severity,
            self.repeats.item,
            annotator,
            what if repeat == 1 else f"{what} (repeat {repeat})",
            why,
            slots,
            distance=distance if kind in ("far", "shape", "swap") else None,
        )

    def _swaps(self, row: int, columns: np.ndarray) -> Iterator[list[int]]:
        """Swapped pairs. A left-right pair of the protocol needs less distance than others."""
        points, expected = self.repeats.points[row, columns], self.measured.expected[row, columns]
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

    def _far(self, row: int, column: int) -> Outlier:
        count, distance = int(self.count[column]), self.measured.distance[row, column]
        if count == 1:
            origin = "where the other specimens have it"
        else:
            origin = "the other mark" if count == 2 else f"the median of {count} marks"
        distance *= self.scale
        figure = f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"
        kind: Kind = "shape" if count == 1 else "far"
        severity = float(self.excess[row, column])
        return self.outlier(kind, severity, row, [column], f"{figure} {self.unit} from {origin}")

    def _votes(self) -> Iterator[Outlier]:
        repeats, placed = self.repeats, ~np.isnan(self.repeats.points)
        if not (repeats.absent | repeats.lacking).any():
            return
        absent = repeats.absent.sum(axis=0)
        outvoted = np.where(absent > self.count, placed, repeats.absent)
        outvoted &= self.open & ~repeats.overridden & ~self.explained
        for row, column in np.argwhere(outvoted).tolist():
            why = f"Placed in {self.count[column]}, absent in {absent[column]}"
            yield self.outlier("absent", 0.9, row, [column], why)
        for row in np.flatnonzero(repeats.lacking.any(axis=1)).tolist():
            columns = np.flatnonzero(repeats.lacking[row]).tolist()
            why = f"{len(columns)} of {len(self.landmarks)} neither placed nor called absent"
            share = len(columns) / len(self.landmarks)
            yield self.outlier("incomplete", share / 2, row, columns, why)
