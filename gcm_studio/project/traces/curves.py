"""From a trace to its curve and semilandmarks, with its ends at their landmarks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.spline import spline_spans
from gcm_studio.model.records import ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.mark_sets import imported_sets

Follower = Callable[[Floats, Floats | None], Floats]
"""From a rough span, and the followed one before it, to the line in the image between its ends."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """A trace as arrays. A span leads from one knot to the next."""

    knots: Floats  # (n, 2)
    followed: tuple[Floats | None, ...]  # for each knot, the span that leaves it, if not a spline
    closed: bool = False

    @classmethod
    def of(cls, trace: Trace, *, closed: bool) -> "Drawing":
        knots, path = _pairs(trace.clicks), _pairs(trace.path)
        counts = [*trace.followed, *[0] * len(knots)][: len(knots)]
        spans = np.split(path, np.cumsum(counts, dtype=int))[: len(knots)]
        return cls(knots, tuple(span if len(span) > 1 else None for span in spans), closed)

    def spliced(self, at: int, removed: int, point: Floats | None = None) -> "Drawing":
        """With `point` in place of some knots. The spans beside it are splines again."""
        added = np.empty((0, 2)) if point is None else point[None]
        knots = np.vstack([self.knots[:at], added, self.knots[at + removed :]])
        followed = [*self.followed[:at], *[None] * len(added), *self.followed[at + removed :]]
        if followed:
            followed[at - 1] = None
        return Drawing(knots, tuple(followed), self.closed)

    def following(self, spans: Iterable[int], follow: Follower) -> "Drawing":
        """With these spans moved from the spline onto the line in the image."""
        smooth, followed = self.spans(), list(self.followed)
        for span in spans:
            if 0 <= span < len(smooth):
                followed[span] = follow(smooth[span], followed[span - 1] if span else None)
        return Drawing(self.knots, tuple(followed), self.closed)

    def stored_in(self, trace: Trace) -> Trace:
        paths = [span for span in self.followed if span is not None]
        counts = tuple(0 if span is None else len(span) for span in self.followed)
        return structs.replace(
            trace,
            clicks=tuple(self.knots.ravel().tolist()),
            followed=counts if paths else (),
            path=tuple(value for span in paths for value in span.ravel().tolist()),
        )

    def spans(self) -> list[Floats]:
        """The vertices (m, 2) of each span. A followed one bends to meet knots that have moved."""
        if len(self.knots) < 2:
            return []
        smooth = spline_spans(self.knots, closed=self.closed)
        return [
            spline if own is None else bent(own, spline[0], spline[-1])
            for spline, own in zip(smooth, self.followed, strict=False)
        ]

    def curve(self) -> Curve | None:
        """None if it has too few knots, or no length."""
        if len(self.knots) < 2 + self.closed or not np.ptp(self.knots, axis=0).any():
            return None
        spans = self.spans()
        end = [] if self.closed else [spans[-1][-1:]]
        return Curve(np.vstack([*(span[:-1] for span in spans), *end]), closed=self.closed)

    def tied(self, entry: ProtocolCurve, places: Mapping[str, ArrayLike]) -> "Drawing | None":
        """With its ends at their landmarks. None if one of those has no place."""
        if not len(self.knots) or any(landmark not in places for landmark in entry.ends):
            return None
        knots = self.knots.copy()
        if entry.start:
            knots[0] = places[entry.start]
        if entry.end and not entry.closed:
            knots[-1] = places[entry.end]
        return Drawing(knots, self.followed, self.closed)


def trace_curve(
    study: Study, trace: Trace, places: Mapping[str, ArrayLike] | None = None
) -> Curve | None:
    """A trace's curve, with its ends at `places`: by default, its annotator's present landmarks.

    None if the curve, or the landmark at one of its ends, is absent or unplaced.
    A closed curve runs clockwise as the image is seen, whichever way it was drawn.
    """
    entry = study.protocol_curves.get(trace.curve)
    if entry is None:
        return None
    if places is None:
        places = end_places(study, entry, trace.item, trace.annotator, trace.repeat)
    drawing = Drawing.of(trace, closed=entry.closed).tied(entry, places)
    curve = drawing.curve() if drawing else None
    return _clockwise(study, trace.item, curve) if curve and entry.closed else curve


def adopted_curve(
    study: Study, entry: ProtocolCurve, item: str, places: Mapping[str, ArrayLike]
) -> Curve | None:
    """The item's own curve of an entry's name, from its start landmark to its end landmark.

    It stands for the entry where nobody has traced it. Of a closed outline, an open entry takes
    the shorter way between its landmarks.
    """
    own = study.data(item).curves.get(entry.name)
    if own is None or any(landmark not in places for landmark in entry.ends):
        return None
    at = {landmark: float(own.project(places[landmark])) for landmark in entry.ends}
    if entry.closed:
        whole = Curve(own.vertices, closed=True)
        if entry.start:
            origin = float(whole.project(places[entry.start]))
            path = whole.stretch(origin, origin + 1)
            first = np.asarray(places[entry.start], dtype=float)
            whole = Curve(bent(path, first, first)[:-1], closed=True)
        return _clockwise(study, item, whole)
    start, end = at.get(entry.start), at.get(entry.end)
    if own.closed:
        if start is None or end is None:
            return None
        end -= round(end - start)
    if start is None:
        start = float(end is not None and end < 0.5)
    if end is None:
        end = float(start < 0.5)
    if start == end:
        return None
    path = own.stretch(start, end)[:: 1 if start < end else -1]
    first = np.asarray(places.get(entry.start, path[0]), dtype=float)
    last = np.asarray(places.get(entry.end, path[-1]), dtype=float)
    return Curve(bent(path, first, last), closed=False)


def end_places(
    study: Study, entry: ProtocolCurve, item: str, annotator: str, repeat: int = 1
) -> dict[str, tuple[float, float]]:
    """Where an annotator has the landmarks at a curve's ends, by id, if they are placed.

    For a landmark that they have not marked themselves, an imported mark stands in.
    """
    data = study.data(item)
    marks = data.marks_by(annotator, repeat)
    if any(id not in marks for id in entry.ends):
        for imported in imported_sets(study, item, "landmarks"):
            marks = {**data.marks_by(*imported), **marks}
    places = {
        id: marks[id].place(data.curves.get(study.landmarks[id].curve))
        for id in entry.ends
        if id in marks and id in study.landmarks
    }
    return {id: place for id, place in places.items() if place is not None}


def semilandmark_positions(entry: ProtocolCurve) -> Floats:
    """Evenly spaced positions (entry.points). An end that is a landmark is not among them.

    >>> semilandmark_positions(ProtocolCurve("c", "c", start="a", end="b", points=3)).tolist()
    [0.25, 0.5, 0.75]
    """
    before, after = int(bool(entry.start)), int(entry.closed or bool(entry.end))
    return np.linspace(0, 1, before + entry.points + after)[before : before + entry.points]


def _clockwise(study: Study, item: str, curve: Curve) -> Curve:
    x, y = (curve.path - curve.path[0]).T
    turns_to_y = x[:-1] @ y[1:] >= x[1:] @ y[:-1]
    y_up = item in study.items_and_guides and study.items_and_guides[item].y_up
    return curve if turns_to_y != y_up else Curve(curve.path[:0:-1], closed=True)


def bent(path: Floats, start: Floats, end: Floats) -> Floats:
    """A path (n, 2) with new ends. The pull of each fades along it."""
    along = np.append(0.0, np.hypot(*np.diff(path, axis=0).T).cumsum())
    share = (along / max(along[-1], 1e-100))[:, None]
    moved: Floats = path + (1 - share) ** 3 * (start - path[0]) + share**3 * (end - path[-1])
    moved[0], moved[-1] = start, end
    return moved


def _pairs(values: tuple[float, ...]) -> Floats:
    return np.array(values[: len(values) // 2 * 2], dtype=float).reshape(-1, 2)
