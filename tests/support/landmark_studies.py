"""Small studies of simulated marks, for the tests of landmark scores."""

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.runs import Correspondence


def line(length):
    return Curve([[0, 0], [length, 0]], closed=False)


def blob(random, *, closed, vertices=60):
    """An outline with no symmetry, a little different each time."""
    angle = np.linspace(0, 2 * np.pi if closed else 4.5, vertices, endpoint=False)
    a, b, c = random.normal(1, 0.1, 3)
    radius = 1 + 0.3 * a * np.cos(2 * angle) + 0.25 * b * np.sin(3 * angle + 1)
    radius += 0.15 * c * np.sin(5 * angle)
    return Curve(50 * radius[:, None] * np.c_[np.cos(angle), np.sin(angle)], closed=closed)


def shapes(curves, landmarks=("tip",)):
    """The records of items s0, s1, ... and of landmarks on their outlines."""
    records = [Landmark(name, name, order, "outline") for order, name in enumerate(landmarks)]
    for k, curve in enumerate(curves):
        records += [Item(f"s{k}", f"shape {k}", k), ItemCurve(f"s{k}", "outline", curve)]
    return records


def mark(curves, k, annotator, position, landmark="tip", **fields):
    x, y = curves[k].at(position).tolist()
    position = float(curves[k].wrap(position))
    return LandmarkMark(f"s{k}", annotator, landmark, x, y, position, curves[k].version, **fields)


def run_on(curves, positions, name="given", **fields):
    return Correspondence(
        name=name,
        items=tuple(f"s{k}" for k in range(len(curves))),
        curve_versions=tuple(curve.version for curve in curves),
        positions=np.array(positions, dtype=float),
        **fields,
    )


def changed(study, put=(), delete=()):
    return study.with_records({r.key: None for r in delete} | {r.key: r for r in put})
