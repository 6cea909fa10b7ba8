import numpy as np
import pytest

from gcm_studio.vision.outlines.livewire import follow_edge

Y, X = np.mgrid[:160, :300] + 0.5
START, END = np.array([30.0, 100.0]), np.array([270.0, 100.0])


def arch(x, height):
    return 100 - height * np.sin(np.pi * (x - 30) / 240)


def line(height):
    return np.exp(-((Y - arch(X, height)) ** 2) / 4)


def off(path, height):
    return np.abs(path[:, 1] - arch(path[:, 0], height))[10:-10].max()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_faint_vein_wins_over_a_bold_margin_between_the_same_ends(sign):
    noise = np.random.default_rng(0).normal(0, 3, Y.shape)
    pixels = 128 + sign * np.maximum(25 * line(-10), 110 * line(45)) + noise
    assert off(follow_edge(pixels, START, END), -10) < 1.5
    by_margin = np.column_stack([x := np.arange(40.0, 265, 10), arch(x, 40)])
    assert off(follow_edge(pixels, START, END, through=by_margin), 45) < 1.5


@pytest.mark.parametrize(("sign", "height"), [(1, 8), (-1, -8)])
def test_of_two_lines_the_one_like_the_line_so_far_is_taken(sign, height):
    pixels = 128 + 50 * (line(8) - line(-8)) + sign * 50 * np.exp(-((Y - 20) ** 2) / 4)
    so_far = np.array([[20.0, 20.0], [200.0, 20.0]])
    assert off(follow_edge(pixels, START, END, so_far=so_far), height) < 1.5
