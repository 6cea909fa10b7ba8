"""From a coarse mask to the image's own edge. With `-s`, it prints the figures of the manual."""

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.vision.outlines.refining import refined_outline
from gcm_studio.vision.outlines.regions import coverage, resized, smoothed


def flower(side):
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radii = side * (0.36 + 0.05 * np.cos(5 * angles + 1))
    return side / 2 + 0.3 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def photograph(inside):
    light = np.linspace(0.6, 1.2, inside.shape[1])
    grain = np.random.default_rng(0).normal(0, 4, inside.shape)
    return ((190 - 120 * smoothed(inside, 0.7)) * light + grain).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("side", "cells"), [(300, 100), (1500, 256)])
def test_a_coarse_mask_that_is_a_cell_off_moves_to_the_edge(side, cells):
    truth = Curve(flower(side), closed=True)
    inside = coverage(truth.vertices, (side, side))
    coarse = np.roll(resized(inside, (cells, cells)) > 0.5, 1, axis=1)
    found = refined_outline(photograph(inside), coarse)
    points = found.at(np.linspace(0, 1, 600))
    gaps = np.hypot(*(truth.at(truth.project(points)) - points).T)
    print(gaps.mean(), gaps.max(), found.length / truth.length - 1)
    assert gaps.mean() < 0.25
    assert gaps.max() < 1
    assert found.length == pytest.approx(truth.length, rel=0.01)


def test_a_thin_tip_that_the_coarse_mask_lacks_is_kept():
    body = np.array([(40, 90), (200, 90), (200, 210), (40, 210.0)])
    whole = np.insert(body, 2, [(200, 147), (224, 148), (224, 152), (200, 153)], axis=0)
    coarse = resized(coverage(body, (300, 300)), (100, 100)) > 0.5
    found = refined_outline(photograph(coverage(whole, (300, 300))), coarse)
    assert found.vertices[:, 0].max() == pytest.approx(224, abs=1.5)


def test_an_outline_stays_where_the_image_shows_no_edge_and_ends_on_the_border():
    coarse = np.zeros((50, 50), bool)
    coarse[10:30, 20:] = True
    found = refined_outline(np.full((200, 200), 900, np.uint16), coarse).vertices
    assert [*found.min(axis=0), *found.max(axis=0)] == pytest.approx([80, 40, 200, 120], abs=1)


def test_an_empty_mask_is_refused():
    with pytest.raises(StudioError, match="No object"):
        refined_outline(np.zeros((20, 20), np.uint8), np.zeros((5, 5), bool))
