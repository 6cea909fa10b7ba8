import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.vision.outlines.livewire import follow_edge, snap_to_edge
from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold
from tests.support.discs import CENTRE, RADIUS, disc, off_circle, photograph


def outline(pixels, at=None, **how):
    threshold = Threshold(**how)
    return find_silhouette(Foreground.of(pixels, threshold.channel), threshold, at)


def test_a_soft_edge_is_found_to_a_tenth_of_a_pixel():
    assert off_circle(outline(photograph(disc(), noise=0)).vertices).max() < 0.1


def test_a_mask_has_the_length_of_its_shape_and_not_of_its_stairs():
    curve = outline((disc() > 0.5).astype(np.uint8))
    assert curve.length == pytest.approx(2 * np.pi * RADIUS, rel=0.005)
    assert off_circle(curve.vertices).mean() < 0.15
    assert curve.vertices[0, 1] == curve.vertices[:, 1].min()
    assert curve.at(0.25)[0] > CENTRE[0] + 35  # clockwise on the screen


def test_a_mask_gives_one_outline_however_it_is_stored():
    mask = (disc() > 0.5).astype(np.uint8)
    holed = mask * (disc(radius=9) == 0)
    holed[2, 2] = 1
    cut_out = np.dstack([photograph(disc((9, 9))), 255 * mask])
    red = np.dstack([128 * mask, 0 * mask, 0 * mask])
    classes = mask + (disc(radius=30) > 0.5).astype(np.uint8) * 4
    rounded = np.dstack([*[255 - 255 * mask] * 3, np.full_like(mask, 255)])
    rounded[:2, :2, 3] = 0
    forms = [
        classes,
        rounded,
        255 * mask,
        1 - mask,
        mask.astype(np.uint16) * 4000,
        holed,
        cut_out,
        red,
    ]
    assert {outline(form) for form in forms} == {outline(mask)}


def test_an_object_that_is_cut_off_is_closed_along_the_border():
    mask = np.zeros((60, 80), np.uint8)
    mask[:25, 10:50] = 1
    curve = outline(mask)
    assert curve.closed
    assert curve.vertices.min(axis=0).tolist() == [10, 0]
    assert curve.vertices.max(axis=0).tolist() == [50, 25]


def test_a_click_picks_the_smaller_object_and_the_background_is_refused():
    pixels = photograph(disc() + disc((20, 20), 14))
    assert off_circle(outline(pixels, np.array([18, 22])).vertices, (20, 20), 14).max() < 0.25
    with pytest.raises(StudioError, match="That is background"):
        outline(pixels, np.array([150, 5]))
    with pytest.raises(StudioError, match="No object"):
        outline(np.zeros((9, 9), np.uint8))


def test_colour_finds_an_object_as_bright_as_its_background():
    pixels = photograph(disc(), front=(200, 80, 100), back=(60, 151, 100))
    assert off_circle(outline(pixels, channel="colour").vertices).max() < 0.25


@pytest.mark.parametrize("zoom", [1, 8])
def test_the_livewire_follows_the_edge_and_not_the_chord(zoom):
    centre, radius = CENTRE * zoom, RADIUS * zoom
    pixels = photograph(disc(centre, radius, (160 * zoom, 120 * zoom)))
    clicks = centre + np.array([[radius + 3, 0], [0, 2 - radius]])
    start, end = (snap_to_edge(pixels, click, 6) for click in clicks)
    assert off_circle(follow_edge(pixels, start, end), centre, radius).max() < 0.4


def test_on_flat_ground_or_off_the_image_the_livewire_is_straight():
    flat, ends = np.full((50, 50), 7, np.uint8), np.array([[-90.0, 5], [-30, 400]])
    assert snap_to_edge(flat, ends[0], 5).tolist() == ends[0].tolist()
    assert follow_edge(flat, *ends).tolist() == ends.tolist()


def test_a_level_within_the_grain_is_refused_and_a_long_true_edge_is_not():
    grain = np.random.default_rng(0).integers(0, 256, (2000, 2000), dtype=np.uint8)
    with pytest.raises(StudioError, match="too ragged"):
        find_silhouette(Foreground.of(grain), Threshold(level=0.412, dark=True))
    comb = np.zeros((1200, 1200), np.uint8)
    comb[10:30, 10:1190] = 255
    comb[10:1190, 10:1190][:, np.arange(1180) % 20 < 10] = 255
    teeth = find_silhouette(Foreground.of(comb), Threshold())
    assert teeth.length == pytest.approx(59 * 2 * 1160 + 2 * 1200, rel=0.01)
