"""One item's counted marks as arrays, with their median and inter-observer distances."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.metrics.landmarks.robust import diameter, median_point, median_position
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.mark_grid import mark_grid
from gcm_studio.project.review.landmark_corrections import Slot, corrections_in_force, overrides

_MOST_PARTNERS = 6  # other rows that each is compared with, for the median distance


@dataclass(frozen=True, eq=False)
class ItemMarks:
    """Corrected marks by annotator and repeat (rows) and landmark (columns). NaN is no mark."""

    item: str
    who: list[tuple[str, int]]  # the annotator and repeat of each row
    landmarks: list[str]
    points: Complexes
    positions: Floats
    absent: Bools
    lacking: Bools  # neither placed nor absent, and not reviewed
    settled: Bools  # reviewed
    overridden: Bools  # (landmarks)
    centre: Complexes  # (landmarks): the median
    from_centre: Floats  # along the curve, if all the marks lie on it
    gaps: Floats  # (pairs of rows, landmarks): the distances between them
    size: float  # of the specimen; 0 if the marks cannot tell

    @property
    def count(self) -> np.ndarray:
        return np.asarray((~np.isnan(self.points)).sum(axis=0))

    def slot(self, row: int, column: int) -> Slot:
        annotator, repeat = self.who[row]
        return Slot(annotator, self.landmarks[column], repeat)


def read_item_marks(study: Study, item: str) -> ItemMarks | None:
    data = study.data(item)
    grid = mark_grid(data, study.catalogue)
    if not (counted := grid.counted_rows(study.catalogue)):
        return None
    who, places, absent = [grid.who[r] for r in counted], grid.places[counted], grid.absent[counted]
    points, positions = as_complex(places[..., :2]), places[..., 2]
    rows = {one: row for row, one in enumerate(who)}
    columns = {landmark: column for column, landmark in enumerate(study.landmarks)}
    settled = np.zeros_like(absent)
    for annotator, landmark, repeat in corrections_in_force(data):
        if (annotator, repeat) in rows and landmark in columns:
            settled[rows[annotator, repeat], columns[landmark]] = True
    given = overrides(data)
    overridden = np.array([landmark in given for landmark in columns])
    lacking = np.isnan(points) & ~absent & ~settled & ~overridden

    votes = _vote_rows(who)
    centre = median_point(_by_vote(points, votes))
    from_centre = np.abs(points - centre)
    first, second = _partners(len(who))
    gaps = np.abs(points[first] - points[second])
    sizes = []
    for curve, its_columns in grid.curves:
        on_it = its_columns & ~np.isnan(centre)
        if not on_it.any():
            continue
        sizes.append(curve.diagonal)
        on_it &= ~grid.off_curve[counted].any(axis=0)
        if not on_it.any():
            continue
        own, closed = positions[:, on_it], curve.closed
        by_vote = [own[v[0]] if len(v) == 1 else median_position(own[v], closed) for v in votes]
        middle = median_position(np.array(by_vote), closed)
        centre[on_it] = as_complex(curve.at(middle))
        from_centre[:, on_it] = curve.length * np.abs(geodesic_offset(own, middle, closed=closed))
        between = geodesic_offset(own[first], own[second], closed=closed)
        gaps[:, on_it] = curve.length * np.abs(between)
    if not sizes and np.count_nonzero(~np.isnan(centre)) > 2:
        sizes.append(diameter(centre))
    return ItemMarks(
        item=item,
        who=who,
        landmarks=list(columns),
        points=points,
        positions=positions,
        absent=absent,
        lacking=lacking,
        settled=settled,
        overridden=overridden,
        centre=centre,
        from_centre=from_centre,
        gaps=gaps,
        size=max(sizes, default=0.0),
    )


def _partners(count: int) -> tuple[Ints, Ints]:
    """Pairs of rows: each with a few that follow it, going round, so that a crowd costs little."""
    steps = np.unique(np.linspace(1, max(count // 2, 1), _MOST_PARTNERS).astype(int))
    first = np.tile(np.arange(count if count > 2 else count - 1), len(steps))
    return first, (first + np.repeat(steps, len(first) // len(steps))) % count


def _vote_rows(who: list[tuple[str, int]]) -> list[list[int]]:
    """The rows behind each vote: one an annotator or, among fewer than three, one a repeat."""
    annotators: dict[str, list[int]] = {}
    for row, (annotator, _) in enumerate(who):
        annotators.setdefault(annotator, []).append(row)
    return list(annotators.values()) if len(annotators) > 2 else [[row] for row in range(len(who))]


def _by_vote(points: Complexes, votes: list[list[int]]) -> Complexes:
    return np.array([points[v[0]] if len(v) == 1 else median_point(points[v]) for v in votes])
