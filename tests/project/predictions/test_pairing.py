"""Which prediction is scored against which true specimen, and what is left out."""

import numpy as np
import pytest

from gcm_studio.model.records import Item, Landmark, LandmarkMark, Region
from gcm_studio.model.runs import LandmarkPredictions, Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.pairing import paired

SHAPE = np.array([[0.0, 0.0], [30.0, 0.0], [0.0, 40.0]])
PROTOCOL = [Landmark(name, name, order) for order, name in enumerate("abc")]


def at(x, y, shape=SHAPE):
    return shape + np.array([x, y])


def marks(item, points, annotator="Ann", **more):
    places = zip("abc", np.asarray(points).tolist(), strict=False)
    return [LandmarkMark(item, annotator, name, x, y, **more) for name, (x, y) in places]


def run_of(rows, **more):
    items = tuple(dict.fromkeys(item for item, _ in rows))
    points = np.array([points for _, points in rows], dtype=float)
    return LandmarkPredictions(
        name="model",
        items=items,
        landmarks=tuple("abc"),
        item_index=np.array([items.index(item) for item, _ in rows]),
        xy=np.nan_to_num(points).reshape(len(rows), -1),
        found=(~np.isnan(points[..., 0])).astype(int),
        **more,
    )


def tray(*shapes):
    records = [*PROTOCOL, Item("tray", "tray")]
    for n, points in enumerate(shapes):
        corners = [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]
        records += [Item(f"s{n}", f"s{n}"), Region(f"s{n}", "tray", *corners)]
        records += marks(f"s{n}", points)
    return Study.of(records)


def errors(pairs):
    return pairs.distances[:, 0].tolist()


def test_rows_in_another_order_find_their_specimens():
    run = run_of([("tray", at(202, 0)), ("tray", at(0, 1))])
    assert errors(paired(tray(SHAPE, at(200, 0)), run)) == [1, 2]


def test_a_poor_prediction_is_an_error_and_a_far_one_is_extra():
    run = run_of([("tray", at(5000, 0)), ("tray", at(0, 45))])
    pairs = paired(tray(SHAPE, at(200, 0)), run)
    assert errors(pairs) == pytest.approx([45, np.nan], nan_ok=True)
    assert (pairs.missed, pairs.extra, pairs.missing.sum()) == (("s1",), 1, 3)


def test_specimens_whose_boxes_have_no_area_are_matched():
    line = SHAPE * [1, 0]
    run = run_of([("tray", at(0, 103, line)), ("tray", at(0, 20, line))])
    assert errors(paired(tray(line, at(0, 100, line)), run)) == [20, 3]


def test_of_two_good_predictions_the_surer_counts_and_not_the_nearer():
    run = run_of([("tray", SHAPE), ("tray", at(1, 0))], scores=np.array([0.2, 0.9]))
    pairs = paired(tray(SHAPE), run)
    assert (errors(pairs), pairs.extra, pairs.scores.tolist()) == ([1], 1, [0.9])
    assert pairs.extras["tray"].tolist() == [SHAPE.tolist()]


def test_a_prediction_of_a_specimen_outside_the_subset_is_not_extra():
    run = run_of([("tray", at(202, 0)), ("tray", at(0, 1))])
    pairs = paired(tray(SHAPE, at(200, 0)).with_runs([run]).subset(["s1"]), run)
    assert (pairs.items, errors(pairs), pairs.extra) == (("s1",), [2], 0)


def test_pairs_after_an_edit_equal_fresh_ones():
    rows = [("tray", at(202, 0)), ("tray", at(0, 1))]
    study, run = tray(SHAPE, at(200, 0)), run_of(rows)
    paired(study, run)
    moved = [*marks("s0", at(200, 0)), *marks("s1", SHAPE * 1.1)]
    study = study.with_records({mark.key: mark for mark in moved})
    live, fresh = paired(study, run), paired(study, run_of(rows))
    assert live.rows.tolist() == fresh.rows.tolist() == [0, 1]
    assert live.size.tolist() == fresh.size.tolist() == pytest.approx([50, 55])


def test_items_with_no_truth_or_no_prediction_are_named():
    items = [Item(name, name) for name in "xyz"]
    study = Study.of([*PROTOCOL, *items, *marks("x", SHAPE), *marks("y", SHAPE)])
    pairs = paired(study, run_of([("x", SHAPE + 900), ("z", SHAPE), ("other.jpg", SHAPE)]))
    assert (pairs.items, pairs.not_run, pairs.unmarked) == (("x",), ("y",), ("z",))
    assert (pairs.unknown, pairs.extra, pairs.missed) == (("other.jpg",), 0, ())


def test_a_run_is_not_scored_against_its_own_accepted_predictions():
    accepted = marks("x", SHAPE + np.array([[0, 0], [0, 0], [3, 4]]), origin="proposal")
    by_hand = marks("x", [[2, 0]], "Bo")
    pairs = paired(
        Study.of([*PROTOCOL, Item("x", "x"), *accepted, *by_hand]), run_of([("x", SHAPE)])
    )
    assert pairs.distances[0].tolist() == pytest.approx([2, np.nan, 5], nan_ok=True)
    assert (pairs.accepted, pairs.missing.sum()) == (2, 0)


def test_proposals_are_scored_on_neither_seeds_nor_unmoved_proposals():
    names = ("seed", "held", "accepted", "failed")
    run = Proposals(
        name="proposals",
        items=names[:3],
        seeds=("seed",),
        held_out=("held", "failed"),
        basis="",
        landmarks=tuple("abc"),
        item_index=np.repeat(np.arange(3), 3),
        landmark_index=np.tile(np.arange(3), 3),
        points=np.tile(at(0, 2), (3, 1)),
        positions=np.full(9, -1.0),
        uncertainty=np.zeros(9),
        expected=np.zeros(3),
    )
    records = [*PROTOCOL, *(Item(name, name, order) for order, name in enumerate(names))]
    for name in names:
        records += marks(name, SHAPE, origin="proposal" if name == "accepted" else "clicked")
    pairs = paired(Study.of(records), run)
    assert (pairs.items, pairs.seeds, pairs.accepted) == (("held", "failed"), ("seed",), 3)
    assert (errors(pairs)[0], pairs.missing.sum(axis=1).tolist()) == (2, [0, 3])
