import numpy as np
import pytest

from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.ui.crops.sheet_points import PointRanking, SheetPoints
from tests.support.landmark_studies import changed

SHAPE = np.array([0, 40, 30 + 20j, 10 + 15j, 20 - 5j])


def sheet_of(shapes, landmarks):
    records = [Landmark(f"l{n}", f"l{n}", n) for n in range(landmarks)]
    for k, shape in enumerate(shapes):
        records.append(Item(f"s{k}", f"s{k}", k, width=200, height=100))
        records += [
            LandmarkMark(f"s{k}", "ann", f"l{n}", float(point.real), float(point.imag))
            for n, point in enumerate(np.asarray(shape, complex))
        ]
    study = changed(Study(), records)
    truth = landmark_truth(study)
    return SheetPoints.of(study, truth, truth.x + 1j * truth.y)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_two_landmarks_are_enough_to_turn_and_scale_a_specimen(count):
    shapes = [SHAPE[:2] + 50, 2j * SHAPE[:count] + 50, SHAPE[:count] + 50]
    shown = sheet_of(shapes, count)
    tips = [
        shown.view(item, shown.point(item, "l0")).to_screen(shown.point(item, "l1")) - 0.5
        for item in shown.truth.items
    ]
    assert tips == [pytest.approx(tips[0])] * 3
    assert np.hypot(*tips[0]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("shapes", "landmarks", "listed"),
    [([], 3, []), ([[], []], 3, []), ([[5], [], [7]], 1, ["s0", "s2"]), ([[5] * 4], 4, ["s0"])],
    ids=["no specimens", "no marks", "one landmark", "coincident marks"],
)
def test_a_specimen_with_no_shape_is_scaled_by_its_image(shapes, landmarks, listed):
    shown = sheet_of(shapes, landmarks)
    assert shown.order("l0", PointRanking("", shown.alignment.residuals, "", "")) == listed
    for item in listed:
        view = shown.view(item, shown.point(item, "l0"))
        assert (view.scale, view.turn) == (1 / 200, 1)


def test_a_study_that_has_not_been_read_has_no_points():
    assert sheet_of([], 0).points.size == 0
