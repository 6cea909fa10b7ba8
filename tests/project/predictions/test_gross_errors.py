import numpy as np

from gcm_studio.project.predictions.gross_errors import gross_errors_of
from tests.support.shape_studies import scattered, study_of
from tests.support.simulated_verdicts import pairs_of

SHAPES = scattered(20)
STUDY = study_of(SHAPES)
POINTS = SHAPES + np.random.default_rng(1).normal(0, 1, SHAPES.shape)


def test_normal_scatter_has_none():
    assert not gross_errors_of(STUDY, pairs_of(STUDY, POINTS)).rows


def test_planted_errors_are_named_worst_first():
    points = POINTS.copy()
    points[3, [0, 1]] = points[3, [1, 0]]
    points[5, 2] += 300
    points[7, 4] = points[7, 5]
    points[8, 0] = np.nan
    found = gross_errors_of(STUDY, pairs_of(STUDY, points))
    assert [row.item for row in found.rows] == ["s5", "s3", "s3", "s7"]
    assert {(row.landmark, row.kind, row.caption) for row in found.rows} == {
        ("L2", "gross", "Gross error"),
        ("L0", "swapped", "Swapped with L1"),
        ("L1", "swapped", "Swapped with L0"),
        ("L4", "gross", "Lies at L5"),
    }
    assert found.sentence.startswith("4 gross errors in 139 points, on 3 specimens, with 1 swapped")


def test_a_pair_that_is_swapped_on_every_specimen_is_found():
    points = POINTS[:, [0, 1, 2, 3, 5, 4, 6]]
    rows = gross_errors_of(STUDY, pairs_of(STUDY, points)).rows
    assert [row.kind for row in rows] == ["swapped"] * 40
