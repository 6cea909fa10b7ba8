"""The same points on every specimen, through its landmarks, as `Contents`."""

from pathlib import Path

import numpy as np

from gcm_studio.correspondence.handmade import spaced_between
from gcm_studio.correspondence.landmark_order import read_order
from gcm_studio.correspondence.method import Options
from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Configurations, Contents, Node
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import columns_on
from gcm_studio.project.exporting.contents import item_entries, landmark_names
from gcm_studio.project.exporting.shapes.traces import own_semilandmarks
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.propagation import current_proposals
from gcm_studio.project.proposals.seed_choice import (
    aligned,
    decided,
    guiding_curves,
    names_of,
    unguided,
)
from gcm_studio.text import Note, quoted

OWN_POINTS = 0


def semilandmarks(study: Study, out: Path, points: int = Options.points) -> Contents:
    """`points` points on each curve: its landmarks, and the rest equally spaced between them.

    Free landmarks follow. A proposal is used where no annotator has decided a landmark.
    With `OWN_POINTS`, or curves in the protocol, each curve has its own number instead.
    """
    if points == OWN_POINTS or (study.protocol_curves and points == Options.points):
        return own_semilandmarks(study, out, None)
    Options(points=points)  # refuses a number out of range
    if study.protocol_curves:
        return own_semilandmarks(study, out, points)
    places, proposed = _landmarks(study)
    names = list(landmark_names(study).values())
    usable = ~np.isnan(places[..., 0]).all(axis=1)
    nodes: list[Node] = []
    parts, warnings, guided = [], [], []
    for curve in guiding_curves(study) if study.curve_names else ():
        columns = columns_on(study, curve)
        rows, _ = aligned(study, curve)  # which has only the open curves, or only the closed
        if np.isnan(places[[item in rows for item in study.items]][:, columns, 2]).all():
            continue
        total = points if len(columns) <= points else 2 * len(columns)
        if total != points:
            warnings.append(
                f"The curve {quoted(curve)} has more than {points} landmarks, "
                f"so it was given {total} points."
            )
        own, part = _along(study, curve, places[:, columns], [names[k] for k in columns], total)
        usable &= ~np.isnan(part[..., 0]).all(axis=1)
        nodes += own
        parts.append(part)
        guided.append(curve)
    second_traces = {f"{name} ({who})" for name in study.curve_names for who in study.annotators}
    for curve in study.curve_names:
        if curve in guided or not usable.any():
            continue
        if curve in second_traces:
            warnings.append(f"Left out {quoted(curve)}, another annotator's trace of a curve.")
            continue
        rows, _ = aligned(study, curve)
        having = np.array(list(study.items))[usable].tolist()
        lacking = [id for id in having if id not in rows]
        if parts and lacking:
            warnings.append(
                f"Left out the curve {quoted(curve)}, which has no landmarks, and is missing on "
                f"{names_of(study, lacking)}."
            )
            continue
        own, part = _matched(study, curve, points)
        usable &= ~np.isnan(part[..., 0]).all(axis=1)
        nodes += own
        parts.append(part)
        how = "its points were matched by the elastic method"
        warnings.append(Note(f"No landmark lies on {quoted(curve)}, so {how}."))
    if not usable.any():
        raise StudioError(
            "Semilandmarks need landmarks on each curve of a specimen, and none has them."
            if study.curve_names
            else "The project has no curves, and no landmarks are marked."
        )
    free = columns_on(study, "")
    nodes += [Node(names[k]) for k in free]
    table = np.hstack([*parts, places[:, free]])[usable]

    items, ids = list(item_entries(study).values()), np.array(list(study.items))
    if not usable.all():
        left_out = names_of(study, ids[~usable].tolist())
        lacking_what = "a curve or of its landmarks" if study.curve_names else "landmarks"
        warnings.append(f"Left out, for lack of {lacking_what}: {left_out}.")
    if count := int(proposed[usable].sum()):
        warnings.append(f"{count:,} of the landmarks are proposals that nobody has accepted.")
    kept = [items[row] for row in np.flatnonzero(usable)]
    configurations = Configurations(kept, nodes, table[..., :2], table[..., 2])
    return Contents(path=out, configurations=configurations, warnings=warnings)


def _landmarks(study: Study) -> tuple[Floats, Bools]:
    """x, y and position (items, landmarks, 3), and which of them are proposals."""
    truth = landmark_truth(study)
    places = np.dstack([truth.x, truth.y, truth.position])
    proposed, done = np.zeros(truth.n.shape, np.bool_), decided(truth)
    for item, own in current_proposals(study).items():
        for landmark, each in own.landmarks.items():
            if not done[cell := (truth.row[item], truth.column[landmark])]:
                places[cell] = np.array([each.x, each.y, each.position], dtype=np.float64)
                proposed[cell] = True
    return places, proposed


def _matched(study: Study, curve: str, points: int) -> tuple[list[Node], Floats]:
    """As `_along`, for a curve with no landmarks."""
    rows, shapes = aligned(study, curve)
    table = np.full((len(study.items), points, 3), np.nan)
    pairs = zip(shapes.curves, unguided(shapes, points), strict=True)
    table[[item in rows for item in study.items]] = [np.c_[own.at(at), at] for own, at in pairs]
    return [Node("", curve, shapes.closed)] * points, table


def _along(
    study: Study, curve: str, places: Floats, names: list[str], points: int
) -> tuple[list[Node], Floats]:
    """The nodes of one curve, and their x, y and position (items, points, 3)."""
    rows, shapes = aligned(study, curve)
    closed, having = shapes.closed, np.array([item in rows for item in study.items])
    order = read_order(places[having, :, 2], shapes.alignment, closed)
    knots, along = spaced_between(order, points, closed)
    positions = order.alignment.positions(along, closed)
    at = np.array([own.at(row) for own, row in zip(shapes.curves, positions, strict=True)])
    found = np.dstack([at, positions])
    index = np.round(knots * (points if closed else points - 1)).astype(np.int64) % points
    found[:, index] = places[having][:, order.landmarks]
    found[np.isnan(order.along).all(axis=1)] = np.nan
    table = np.full((len(having), points, 3), np.nan)
    table[having] = found
    named = dict(zip(index.tolist(), (names[k] for k in order.landmarks), strict=True))
    return [Node(named.get(point, ""), curve, closed) for point in range(points)], table
