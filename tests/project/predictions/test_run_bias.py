import json

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import f

from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.metrics.predictions.bias import ellipse_outlines, mean_offsets
from gcm_studio.metrics.shape_space.gpa import as_points
from gcm_studio.project.predictions.bias import bias_of
from gcm_studio.project.shape_space.space import shape_space
from tests.support.shape_studies import put, scattered, study_of
from tests.support.simulated_verdicts import pairs_of

SHAPES = scattered(24)


def bias(study, points):
    found = bias_of(study, pairs_of(study, points))
    json.dumps(found.as_json(), allow_nan=False)
    return found


def test_an_offset_is_found_however_specimens_are_turned_mirrored_or_count_y():
    points = SHAPES + np.random.default_rng(2).normal(0, 0.3, SHAPES.shape)
    points[:, 2] += (1.5, 2)
    both = as_complex(np.stack([SHAPES, points])) * np.exp(1j * np.linspace(-1, 1, 24))[:, None]
    both[:, ::4] = both[:, ::4].conj()
    both[:, 1::6] = both[:, 1::6].conj()
    study = study_of(as_points(both[0]))
    study = put(
        study, [replace(study.items[f"s{n}"], y_up=True, height=900) for n in range(1, 24, 6)]
    )
    found = bias(study, as_points(both[1]))
    assert found.biased.tolist() == [False, False, True, False, False, False, False]
    assert found.offsets[2] == pytest.approx([1.5, 2], abs=0.25)
    assert "Reflected 6 mirror images" in " ".join(found.remarks)


def test_an_enlargement_changes_the_size_and_not_the_shape():
    found = bias(study_of(SHAPES), (SHAPES - 250) * 1.02 + 250)
    assert [found.size.value, *found.size.interval] == pytest.approx([2, 2, 2])
    assert found.shape_shift == pytest.approx(0, abs=1e-9)


def test_a_shift_along_the_first_component_is_given_in_its_sds():
    study = study_of(SHAPES)
    space = shape_space(study)
    sd = np.sqrt(space.components.variances[0])
    points = SHAPES + 0.5 * sd * space.components.vectors[0] * space.own_size[:, None, None]
    found = bias(study, points)
    assert [one.value for one in found.components] == pytest.approx([0.5, 0, 0], abs=0.01)
    assert found.shape_shift == pytest.approx(0.5 * np.sqrt(space.explained[0]), abs=0.01)


@pytest.mark.parametrize("landmarks", [1, 2, 7])
def test_few_and_missing_points_are_no_error(landmarks):
    shapes = SHAPES[:3, :landmarks].copy()
    points = shapes + 1
    shapes[0, 0] = points[:, -1] = np.nan
    assert bias(study_of(shapes), points).sentence.startswith("A test of bias needs 5")


def test_hotellings_test_by_hand():
    offsets = np.array([[2, 0, 1 + 1j, 1 - 1j, 1]]).T  # variances of a half, so T² is 10
    assert mean_offsets(offsets).p_values == pytest.approx([f.sf(10 * 3 / 8, 2, 3)])


def test_an_ellipse_lies_at_the_95_percent_mahalanobis_distance():
    covariance = np.array([[4.0, 1.5], [1.5, 1.0]])
    (outline,) = ellipse_outlines(covariance[None])
    squares = (outline @ np.linalg.inv(covariance) * outline).sum(axis=1)
    assert squares == pytest.approx(5.991, abs=1e-3)
