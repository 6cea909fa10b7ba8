import numpy as np
import pytest

from gcm_studio.correspondence.alignment import Fix, align
from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.geometry.curve import Curve
from tests.support.landmark_studies import blob

BOTH = pytest.mark.parametrize("closed", [False, True])


def stored_otherwise(curves, random):
    return [
        Curve(np.roll(c.vertices, random.integers(50) * c.closed, 0)[:: (-1) ** k], closed=c.closed)
        for k, c in enumerate(curves)
    ]


def spaced(curves, count):
    return arclength(Problem.of(curves, Options(points=count)))


def points(curves):
    return np.array([c.at(row) for c, row in zip(curves, spaced(curves, 16), strict=True)])


@BOTH
def test_points_do_not_depend_on_how_the_curves_were_stored(closed):
    random = np.random.default_rng(0)
    curves = [blob(random, closed=closed) for _ in range(12)]
    assert points(stored_otherwise(curves, random)) == pytest.approx(points(curves), abs=1e-7)


@BOTH
def test_turned_and_mirrored_copies_get_the_same_points(closed):
    random = np.random.default_rng(0)
    outline = blob(random, closed=closed).vertices @ [1, 1j]
    turns = random.uniform(0.5, 2, 9) * np.exp(2j * np.pi * random.random(9))
    copies = [(outline.conj() if k == 4 else outline) * turns[k] for k in range(9)]
    curves = stored_otherwise([Curve(np.c_[z.real, z.imag], closed=closed) for z in copies], random)
    found = points(curves) @ [1, 1j] / turns[:, None]
    found[4] = found[4].conj()
    assert np.abs(found - found[0]).max() < 1e-6
    assert np.flatnonzero(align(curves).mirrored).tolist() == [4]


def test_nearly_symmetric_shapes_that_lie_the_same_way_up_are_not_turned_back_to_front():
    random, angle = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 80, endpoint=False)
    curves = []
    for _ in range(30):
        bumps = sum(
            random.normal(0, 0.02) * np.cos(k * angle + random.random() * 7) for k in range(3, 9)
        )
        ellipse = np.c_[2 * np.cos(angle), np.sin(angle)]
        curves.append(Curve(ellipse * (1 + bumps)[:, None], closed=True))
    found = points(stored_otherwise(curves, random))
    assert np.linalg.norm(found - found.mean(axis=0), axis=-1).max() < 0.5


@pytest.mark.parametrize(
    ("vertices", "closed"),
    [
        ([[0, 0], [1, 0]], True),
        ([[0, 0], [1, 0], [1, 0], [1, 1], [0, 1], [0, 0]], True),
        ([[0, 0], [1, 1], [1, 0], [0, 1]], True),
        ([[0, 0], [1, 0], [0, 0]], False),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_degenerate_curves_still_get_equally_spaced_points(vertices, closed, count):
    positions = spaced([Curve(vertices, closed=closed)] * count, 4 if closed else 5)
    assert np.abs((np.diff(positions) + 0.5) % 1 - 0.5) == pytest.approx(0.25)


def test_a_bump_that_slides_past_the_middle_does_not_make_a_mirror_image():
    def box(x):
        corners = [[0, 0], [10, 0], [10, 4], [x + 1, 4], [x, 7], [x - 1, 4], [0, 4]]
        return Curve(corners, closed=True)

    assert not align([box(x) for x in np.linspace(1.5, 7, 12)]).mirrored.any()


@BOTH
def test_a_fix_holds_for_its_curve_and_leaves_the_others_alone(closed):
    random = np.random.default_rng(0)
    curves = [blob(random, closed=closed) for _ in range(6)]
    free = align(curves)
    fixes = {0: Fix(forward=bool(free.way[0] < 0)), 1: Fix(mirrored=True), 2: Fix(start=0.25)}
    fixed = align(curves, fixes)
    assert fixed.way[0] == -free.way[0]
    assert fixed.mirrored[1]
    assert fixed.start[2] == (0.25 if closed else free.start[2])
    assert fixed.start_fixed.tolist() == [False, False, closed, False, False, False]
    assert (fixed.start[3:] == free.start[3:]).all()
