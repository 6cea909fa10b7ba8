"""Synthetic wings, whose true landmarks are known from the way that they were drawn."""

from concurrent.futures import CancelledError

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.vision.landmarks.model import (
    LandmarkModel,
    Located,
    MarkedImage,
    _no_worse,
    working_side,
)
from scripts.make_samples.wings import wing_photograph

SOME = [0, 2, 4, 6, 8, 10]


def wing(seed, **options):
    made = wing_photograph(seed, **options)
    return MarkedImage(made.pixels, made.points[SOME].copy())


def error(located, points):
    """The median, in % of the span."""
    return 100 * np.nanmedian(np.linalg.norm(located.points - points, axis=1)) / located.span


@pytest.fixture(scope="module")
def seeds():
    mixed = [wing(0), wing(1, mirrored=True), wing(2, size=(480, 360)), wing(3)]
    mixed[3].points[2] = np.nan
    for seed in mixed:
        seed.points[5] = np.nan
    return mixed


@pytest.fixture(scope="module")
def model(seeds):
    return LandmarkModel(seeds)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_wing_is_found_at_any_turn_and_mirrored(model, mirrored, quarter_turns):
    new = wing(11, mirrored=mirrored)
    pixels, (x, y) = np.rot90(new.pixels, quarter_turns), new.points.T
    points = np.column_stack([y, new.pixels.shape[1] - x]) if quarter_turns else new.points
    located = model.predict(pixels)
    assert error(located, points) < 1
    assert located.mirrored == mirrored
    assert located.has_specimen
    assert np.isnan(located.points).any(axis=1).tolist() == [False] * 5 + [True]


def test_a_wing_of_half_the_size_in_sixteen_bits_is_found(model):
    new = wing(12)
    deep = np.pad(new.pixels[..., 1], ((120, 120), (160, 160)), mode="edge").astype(np.uint16) * 9
    assert error(model.predict(deep), new.points + np.array([160, 120])) < 1


def test_an_image_of_nothing_has_no_specimen_and_is_uncertain(model):
    noise = np.random.default_rng(0).integers(100, 140, (240, 320), np.uint8)
    nothing, something = model.predict(noise), model.predict(wing(13).pixels)
    assert not nothing.has_specimen
    assert np.nanmin(nothing.uncertainty) > 5 * np.nanmax(something.uncertainty)
    assert not model.predict(np.zeros((1, 1), np.uint8)).has_specimen


def test_one_known_point_chooses_between_two_wings(model):
    one, other = wing(14), wing(15)
    both, places = (
        np.vstack([one.pixels, other.pixels]),
        [one.points, other.points + np.array([0, 240])],
    )
    first = model.predict(both)
    wanted = max(places, key=lambda points: error(first, points))
    known = np.full_like(wanted, np.nan)
    known[1] = wanted[1]
    second = model.predict(both, known, first)
    assert error(second, wanted) < 1
    assert second.points[1] == pytest.approx(wanted[1])
    assert second.uncertainty[1] == 0


def test_a_small_correction_leaves_the_others_right(model):
    new = wing(16, mirrored=True)
    known = np.full_like(new.points, np.nan)
    known[0] = new.points[0] + 3
    refitted = model.predict(new.pixels, known, model.predict(new.pixels))
    assert error(refitted, new.points) < 1
    assert refitted.points[0] == pytest.approx(known[0])


def test_a_placed_point_clears_the_flag_but_not_the_uncertainty(model):
    new = wing(16)
    blank, known = np.full_like(new.pixels, 200), np.full_like(new.points, np.nan)
    known[0] = new.points[0]
    first = model.predict(blank)
    refitted = model.predict(blank, known, first)
    assert (first.has_specimen, refitted.has_specimen) == (False, True)
    assert refitted.uncertainty[1] > 0.1 * refitted.span


@pytest.mark.parametrize(("move", "xs"), [(30, [30, 50, 105]), (60, [60, 55, 105])])
def test_a_landmark_that_a_bend_would_pull_off_its_place_stays(move, xs):
    def located(xs, heat):
        return Located(np.column_stack([xs, [0, 0, 0]]), np.ones(3), 100, False, True, heat)

    earlier = located([0.0, 50, 100], np.array([0.8, 0.8, 0.8]))
    found = located([move, 55.0, 105], np.array([0.1, 0.3, 0.5]))
    known = np.array([(move, 0), (np.nan, np.nan), (np.nan, np.nan)])
    assert _no_worse(found, earlier, known).points[:, 0].tolist() == xs


def test_a_left_out_seed_does_not_see_its_own_marks():
    seeds = [wing(seed, size=(200, 150)) for seed in range(3)]
    seeds = [MarkedImage(seed.pixels, seed.points[:3]) for seed in seeds]
    right = seeds[0].points[1].copy()
    seeds[0].points[1] += 8
    assert np.linalg.norm(LandmarkModel(seeds).left_out(0).points[1] - right) < 2


def test_one_landmark_alone_is_learnt():
    seeds = [wing(seed, turn=5) for seed in range(4)]
    *seeds, new = (MarkedImage(seed.pixels, seed.points[:1]) for seed in seeds)
    assert np.linalg.norm(LandmarkModel(seeds).predict(new.pixels).points - new.points) < 3


def test_one_seed_is_refused_and_learning_can_be_cancelled(seeds):
    def cancel(_share):
        raise CancelledError

    with pytest.raises(StudioError, match="At least 2 seeds"):
        LandmarkModel(seeds[:1])
    with pytest.raises(CancelledError):
        LandmarkModel(seeds, cancel)


def test_a_small_specimen_needs_more_of_an_images_pixels():
    def side(span):
        return working_side([(6000, 4000)], [np.array([[0.0, 0], [span, 0]])])

    assert (side(6000), side(1500)) == (900, 3600)
