"""A mark is where its maker saw it, in every view, statistic and export."""

import csv

import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ItemCurve, LandmarkCorrection
from gcm_studio.project.analysis.observations import observe
from gcm_studio.project.exporting import export
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.review.item_review import review_item
from gcm_studio.project.review.outliers.item_marks import read_item_marks

SQUARE = "shape,x,y / a,0,0 / a,100,0 / a,100,100 / a,0,100"


def marked(importer, *places):
    importer(SQUARE, closed=True)
    rows = [f"a,{who},tip,{x},{y}" for who, (x, y) in zip("ABC", places, strict=False)]
    importer(" / ".join(["shape,annotator,landmark,x,y", *rows]))
    assert importer.study.landmarks["tip"].curve == "outline"
    return importer.study


def after(study, *records):
    return study.with_records({record.key: record for record in records})


def consensus(study):
    truth = landmark_truth(study)
    return truth.x[0, 0], truth.y[0, 0]


def test_marks_beside_their_curve_stay_and_have_a_position(importer):
    study = marked(importer, (40, 1), (60, 3))
    truth = landmark_truth(study)
    assert (*consensus(study), truth.position[0, 0]) == pytest.approx((50, 2, 0.125))
    assert ItemMarking(study, "a", "B").points()["tip"].tolist() == [60, 3]
    review = review_item(study, truth, "a")
    assert [one.point.tolist() for one in review.marks] == [[40, 1], [60, 3]]
    assert review.spreads["tip"].ellipse is not None
    seen = observe(study)
    assert (seen.point.tolist(), seen.along.tolist()) == ([40 + 1j, 60 + 3j], [False])


def test_a_difference_across_the_curve_counts_among_outliers(importer):
    marks = read_item_marks(marked(importer, (40, 1), (40, 1), (40, 31)), "a")
    assert marks.from_centre[:, 0].tolist() == pytest.approx([0, 0, 30])


def test_marks_that_all_lie_on_the_curve_meet_at_their_mean_position(importer):
    study = marked(importer, (90, 0), (100, 10))
    assert consensus(study) == pytest.approx((100, 0))
    assert observe(study).place.tolist() == pytest.approx([-10, 10])


def test_marks_that_agree_come_back_to_the_last_digit(importer):
    assert consensus(marked(importer, *[(33.3, 0)] * 3)) == (33.3, 0)


def test_an_override_stays_where_it_was_given(importer):
    override = LandmarkCorrection("a", "tip", "override", "lead", x=30.0, y=7.0)
    assert consensus(after(marked(importer, (40, 0)), override)) == (30, 7)


def test_a_click_that_snapped_is_on_its_curve_in_an_export(importer, tmp_path):
    study = marked(importer, (40, 0))
    study = after(study, *ItemMarking(study, "a", "B").place("tip", np.array([60.0, 4.0])).put)
    export(study, tmp_path / "marks.csv", "marks")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["y"]) for row in csv.DictReader(file)] == [0, 0]
    assert consensus(study) == pytest.approx((50, 0))


def test_a_click_that_came_before_its_curve_stays(importer):
    study = marked(importer, (40, 0))
    curve = ItemCurve("a", "outline", Curve([[0, -9], [100, -9]], closed=False))
    bare = study.with_records({curve.key: None, study.data("a").marks[0].key: None})
    bare = after(bare, *ItemMarking(bare, "a", "B").place("tip", np.array([60.0, 4.0])).put)
    assert consensus(after(bare, curve)) == (60, 4)


def test_a_mark_beside_its_curve_is_moved_freely(importer):
    marking = ItemMarking(marked(importer, (40, 2)), "a", "A")
    nudged = after(marking.study, *marking.nudge("tip", np.array([1.0, 0.0])).put)
    moved = after(marking.study, *marking.place("tip", np.array([45.0, 3.0])).put)
    assert (consensus(nudged), consensus(moved)) == ((41, 2), (45, 3))
