"""What is worked out for many marks at once equals the plain way, one mark at a time."""

import numpy as np
import pytest

from gcm_studio.correspondence import landmark_order
from gcm_studio.correspondence.alignment import align
from gcm_studio.correspondence.handmade import spaced_between, through
from gcm_studio.correspondence.landmark_order import read_order
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.gcm import euclidean
from gcm_studio.metrics.gcm.euclidean import Carried, chord_sums
from gcm_studio.metrics.gcm.geodesic import carry_landmarks
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.landmarks.consensus import mean_position, position_sd
from gcm_studio.model.records import (
    Annotator,
    Item,
    ItemCurve,
    Landmark,
    LandmarkCorrection,
    LandmarkMark,
)
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks import truth as module
from gcm_studio.project.landmarks.truth import counted_marks, landmark_truth

pytestmark = pytest.mark.parametrize("closed", [False, True])


def assert_equal(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


def curves(random, count, closed):
    angle = np.linspace(0, 5.5, 9)
    ring = np.c_[np.cos(angle), np.sin(angle)]
    return [Curve(random.uniform(1, 2, (9, 1)) * ring, closed=closed) for _ in range(count)]


def untidy_study(closed):
    """Repeats, gaps, absences, proposals, exclusions, and marks made on an earlier curve."""
    random = np.random.default_rng(0)
    records = [Landmark("on", "on", 0, "outline"), Landmark("free", "free", 1)]
    records.append(Annotator("d", counted=False))
    for n, curve in enumerate(curves(random, 30, closed)):
        records += [Item(f"s{n}", f"s{n}", n), ItemCurve(f"s{n}", "outline", curve)]
        for name, repeat in [("a", 1), ("b", 1), ("c", 1), ("d", 1), ("a", 2)][: 3 + n % 3]:
            for landmark in ("on", "free"):
                at = float(curve.wrap(random.normal(0.02, 0.05)))
                x, y = (
                    random.normal(curve.at(at), 0.01).tolist()
                    if random.random() > 0.1
                    else [None] * 2
                )
                version = curve.version if random.random() > 0.2 else "earlier"
                origin = "clicked" if random.random() > 0.2 else "proposal"
                if random.random() > 0.1:
                    records.append(
                        LandmarkMark(f"s{n}", name, landmark, x, y, at, version, repeat, origin)
                    )
                if random.random() < 0.1:
                    slot = {"annotator": name, "landmark": landmark, "repeat": repeat}
                    records.append(
                        LandmarkCorrection(
                            f"s{n}", action="exclude", reviewer="r", x=x, y=y, **slot
                        )
                    )
    return Study.of(records)


def test_the_consensus(closed, monkeypatch):
    monkeypatch.setattr(module, "_MARKS_AT_ONCE", 20)
    study = untidy_study(closed)
    truth = landmark_truth(study)

    def by_annotator(marks, value, mean):
        names = {mark.annotator for mark in marks}
        own = ([value(m) for m in marks if m.annotator == name] for name in names)
        return np.array([mean(np.array(values)) for values in own])

    for row, item in enumerate(study.items):
        curve = study.data(item).curves["outline"]
        for column, landmark in enumerate(study.landmarks):
            cell, every = (row, column), counted_marks(study.data(item), study.catalogue)
            marks = [mark for mark in every if mark.landmark == landmark]
            placed = [mark for mark in marks if mark.point]
            by_hand = [mark for mark in placed if mark.origin != "proposal"]
            voters, placers, makers = (
                len({mark.annotator for mark in some}) for some in (marks, placed, by_hand)
            )
            assert (truth.n[cell], truth.sd_count[cell]) == (placers, makers)
            assert truth.absent[cell] == voters - placers
            if makers < 2:
                assert np.isnan(truth.sd[cell])
            elif landmark == "on":
                way = (lambda m, c=curve: m.position_on(c), lambda p: mean_position(p, closed))
                mean = mean_position(by_annotator(placed, *way), closed)
                sd = position_sd(by_annotator(by_hand, *way), closed) * curve.length
                assert_equal([truth.position[cell], truth.sd[cell]], [mean, sd])
                assert_equal([truth.x[cell], truth.y[cell]], curve.at(mean))
            else:
                way = (lambda m: m.point, lambda points: points.mean(axis=0))
                assert_equal([truth.x[cell], truth.y[cell]], by_annotator(placed, *way).mean(0))
                assert_equal(truth.covariance[cell], np.cov(by_annotator(by_hand, *way).T))


@pytest.mark.parametrize("sources_a_piece", [0, 1000])
def test_geodesic_and_euclidean_sums(closed, sources_a_piece, monkeypatch):
    monkeypatch.setattr(euclidean, "_SOURCES_A_PIECE", sources_a_piece)
    random, count = np.random.default_rng(1), 40
    shapes = curves(random, count, closed)
    positions = np.sort(random.random((count, 8)))
    positions[::5, 3] = positions[::5, 4]
    positions[::3] = positions[::3, ::-1]
    gamma, truth = Parameterisation.of(positions, closed), random.random((count, 4))
    truth[::7, 3] = np.nan
    truth[::2, 0] = positions[::2, 3]
    t, sums = carry_landmarks(gamma, truth)
    chords = chord_sums(Carried(shapes, gamma, truth, t)).sums
    for shape, landmark in np.argwhere(~np.isnan(truth)):
        others = np.delete(t[:, landmark], shape)
        landed, own = gamma.on_shape(shape, others[~np.isnan(others)]), truth[shape, landmark]
        along = np.abs(geodesic_offset(landed, own, closed=closed))
        across = np.linalg.norm(shapes[shape].at(landed) - shapes[shape].at(own), axis=1)
        assert_equal([sums[shape, landmark], chords[shape, landmark]], [along.sum(), across.sum()])


def test_the_bounds_on_the_marks_in_order(closed):
    random = np.random.default_rng(3)
    rows = random.normal(np.linspace(0, 1, 7), random.uniform(0, 0.4, (400, 1))).round(1)
    rows[::2] = rows[::2, ::-1]
    rows[random.random(rows.shape) < 0.1] = np.nan
    kept = np.array([landmark_order._ordered(row, closed).sum() for row in rows])
    assert (landmark_order._fewest_in_order(rows) <= kept).all()
    assert (kept <= landmark_order._most_in_order(rows)).all()
    some_dropped = kept < (~np.isnan(rows)).sum(axis=1)
    assert (landmark_order._out_of_order(rows, closed) == some_dropped).all()


def test_points_between_landmarks(closed):
    random = np.random.default_rng(2)
    marks = random.normal([0.1, 0.3, 0.6, 0.9], 0.02, (12, 4))
    marks[3, 1] = np.nan
    order = read_order(marks, align(curves(random, 12, closed)), closed)
    knots, along = spaced_between(order, 20, closed)
    t = np.linspace(0, 1, 20, endpoint=not closed)
    for found, row, kept in zip(along, order.along, order.in_order, strict=True):
        assert_equal(found, through(knots[kept], row[kept], t, closed))
