import hashlib
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gcm_studio.geometry.curve import Curve, geodesic_offset

CORNERS = [[0, 0], [2, 0], [2, 2], [0, 2]]
SQUARE, HOOK = Curve(CORNERS, closed=True), Curve(CORNERS, closed=False)


def test_closing_a_curve_adds_its_last_side():
    assert (SQUARE.length, HOOK.length) == (8, 6)
    assert SQUARE.diagonal == pytest.approx(8**0.5)


def test_positions_go_round_a_closed_curve_and_stop_at_the_ends_of_an_open_one():
    assert_allclose(SQUARE.at([1.125, -0.125]), [[1, 0], [0, 1]])
    assert_allclose(HOOK.at([1.125, -0.125]), [[0, 2], [0, 0]])


def test_the_offset_takes_the_shorter_way_only_round_a_closed_curve():
    assert geodesic_offset(0.99, 0.01, closed=True) == pytest.approx(-0.02)
    assert geodesic_offset(0.99, 0.01, closed=False) == pytest.approx(0.98)


def test_a_point_projects_onto_a_side_or_a_corner():
    assert_allclose(SQUARE.project([[1, -5], [3, 3], [-1, 1.5]]), [0.125, 0.5, 0.8125])
    assert HOOK.project([-1, 1.5]) == 1


def test_repeated_vertices_change_neither_length_nor_positions():
    padded = Curve([[0, 0], [0, 0], [2, 0], [2, 2], [2, 2], [0, 2], [0, 0]], closed=True)
    positions = np.linspace(0, 1, 16, endpoint=False)
    assert padded.length == 8
    assert_allclose(padded.at(positions), SQUARE.at(positions))
    assert_allclose(padded.project(SQUARE.at(positions)), positions)


def test_many_points_on_a_long_curve_project_back_to_their_positions():
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    circle = Curve(np.column_stack([np.cos(angles), np.sin(angles)]), closed=True)
    positions = np.random.default_rng(0).random((20, 15))
    assert_allclose(circle.project(circle.at(positions)), positions, atol=1e-12)


def test_a_stretch_follows_the_corners_even_past_the_start():
    assert_allclose(SQUARE.stretch(0.375, 0.125), [[1, 0], [2, 0], [2, 1]])
    assert_allclose(np.unique(SQUARE.stretch(-0.125, 0.125), axis=0), [[0, 0], [0, 1], [1, 0]])
    assert_allclose(HOOK.stretch(-1, 1 / 6), [[0, 0], [1, 0]])


def test_the_version_keeps_its_recipe_because_stored_marks_name_it():
    content = struct.pack("<8d?", 0, 0, 2, 0, 2, 2, 0, 2, True)
    assert SQUARE.version == hashlib.blake2b(content, digest_size=8).hexdigest()
    assert SQUARE == Curve(np.array(CORNERS, dtype="f4"), closed=True) != HOOK


@pytest.mark.parametrize(
    ("vertices", "cause"),
    [
        ([[0, 0]], "fewer than two"),
        ([[1, 1], [1, 1]], "no length"),
        ([[0, 0], [np.nan, 1]], "not a finite"),
        ([[0, 0], [np.inf, 1]], "not a finite"),
        ([[0, 0, 0], [1, 1, 1]], "x, y pairs"),
    ],
)
def test_unusable_vertices_are_refused_with_the_cause(vertices, cause):
    with pytest.raises(ValueError, match=cause):
        Curve(vertices, closed=False)


@pytest.mark.parametrize("closed", [False, True])
def test_a_long_curve_is_projected_onto_as_if_every_segment_were_tried(closed):
    random = np.random.default_rng(0)
    steps = random.normal(size=(3000, 2)) * random.choice([0, 0.1, 1, 30], (3000, 1))
    curve = Curve(steps.cumsum(axis=0), closed=closed)
    starts, ways = curve.path[:-1], np.diff(curve.path, axis=0)
    for point in curve.vertices[::50] + random.normal(0, 20, (60, 2)):
        shares = ((point - starts) * ways).sum(axis=1) / np.maximum((ways**2).sum(axis=1), 1e-30)
        least = np.hypot(*(starts + shares.clip(0, 1)[:, None] * ways - point).T).min()
        assert np.hypot(*(curve.at(curve.project(point)) - point)) == pytest.approx(least)


def test_one_position_gives_the_point_that_it_gives_among_many():
    curve = Curve([[0, 0], [0, 0], [3, 4], [3, 4], [3, 9], [3, 9]], closed=False)
    positions = [0, 0.2, 0.5, 0.7, 1, np.nan]
    np.testing.assert_array_equal([curve.at(one) for one in positions], curve.at(positions))
