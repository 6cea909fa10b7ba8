import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.metrics.shape_space.deformation import deformation_grid
from gcm_studio.metrics.shape_space.gpa import as_points, procrustes_mean, tangent_coordinates
from gcm_studio.metrics.shape_space.sliding import SlidingCurve, bending_energy_matrix, slide

PATH = np.arange(9)
SLIDES = (PATH > 0) & (PATH < 8)
EVEN = np.linspace(0, 1, 9)


def arch(height=1.0):
    x = np.linspace(0, 1, 400)
    return Curve(np.c_[4 * x, height * np.sin(np.pi * x**1.3)], closed=False)


def sampled(curves, positions):
    """The points of each arch, and two landmarks below it."""
    on = [as_complex(curve.at(at)) for curve, at in zip(curves, positions, strict=True)]
    return np.c_[on, np.tile([1 - 1j, 3 - 2j], (len(on), 1))]


def uneven(count):
    return EVEN + SLIDES * np.random.default_rng(1).uniform(-0.03, 0.03, (count, 9))


def variance(shapes):
    return tangent_coordinates(shapes, procrustes_mean(shapes)).var(axis=0).sum()


@pytest.mark.parametrize("bending", [True, False])
def test_one_curve_sampled_at_different_places_slides_to_one_shape(bending):
    curves = [arch()] * 8
    shapes = sampled(curves, uneven(8))
    slid, _ = slide(shapes, [SlidingCurve(PATH, SLIDES, False, curves)], bending=bending)
    assert variance(slid) < 1e-3 * variance(shapes)
    assert (slid[:, [0, 8, 9, 10]] == shapes[:, [0, 8, 9, 10]]).all()


@pytest.mark.parametrize("bending", [True, False])
def test_points_stay_on_their_curves_and_in_order(bending):
    curves = [arch(height) for height in (0.1, 1, 2, 6)]
    shapes = sampled(curves, [EVEN, EVEN**4, EVEN**0.3, EVEN])
    slid, _ = slide(shapes, [SlidingCurve(PATH, SLIDES, False, curves)], bending=bending)
    for curve, points in zip(curves, as_points(slid[:, :9]), strict=True):
        positions = curve.project(points)
        assert curve.passes_through(points, positions).all()
        assert (np.diff(positions) > 0).all()


def test_no_step_along_the_curve_lowers_the_bending_energy_further():
    curves = [arch(height) for height in (0.8, 1.0, 1.3)]
    sliding = [SlidingCurve(PATH, SLIDES, False, curves)]
    slid, references = slide(sampled(curves, uneven(3)), sliding, bending=True)
    matrix, at = bending_energy_matrix(references[-1]), curves[2].project(as_points(slid[2, :9]))
    steps = np.vstack([np.zeros(9), 0.002 * np.eye(9)[1:8], -0.002 * np.eye(9)[1:8]])
    nudged = sampled([curves[2]] * len(steps), at + steps)
    assert np.einsum("ij,jk,ik->i", nudged.conj(), matrix, nudged).real.argmin() == 0


def test_points_slide_past_the_start_of_a_closed_curve():
    turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    egg = Curve(np.c_[2 * np.cos(turn) + 0.4 * np.cos(2 * turn), np.sin(turn)], closed=True)
    shapes = sampled([egg] * 3, [np.arange(9) / 9 + shift for shift in (-0.02, 0.0, 0.02)])
    sliding = [SlidingCurve(PATH, np.ones(9, bool), True, [egg] * 3)]
    assert variance(slide(shapes, sliding, bending=True)[0]) < 1e-3 * variance(shapes)


@pytest.mark.slow
def test_bending_energy_sliding_agrees_with_ktch():
    """ktch slides along chords and not the real curve, so the agreement is close but not exact."""
    landmark = pytest.importorskip("ktch.landmark")
    curves = [arch(height) for height in np.linspace(0.7, 1.3, 10)]
    shapes = sampled(curves, uneven(10))
    ours, _ = slide(shapes, [SlidingCurve(PATH, SLIDES, False, curves)], bending=True)
    sliders = np.c_[PATH[:-2], PATH[1:-1], PATH[2:]]
    analysis = landmark.GeneralizedProcrustesAnalysis(curves=sliders, tol=1e-4)
    theirs = analysis.fit_transform(as_points(shapes).reshape(10, -1))

    def distances(points):
        aligned = tangent_coordinates(points, procrustes_mean(points))
        return np.linalg.norm(aligned[:, None] - aligned, axis=2)

    expected = distances(as_complex(np.reshape(theirs, (10, -1, 2))))
    gap, unslid = (np.linalg.norm(distances(one) - expected) for one in (ours, shapes))
    assert gap < 0.05 * np.linalg.norm(expected) < unslid / 3


def test_a_grid_under_a_shear_is_the_sheared_grid():
    square, shear = np.array([[0.0, 0], [2, 0], [2, 1], [0, 1]]), np.array([[1, 0], [0.25, 1]])
    flat = np.vstack(deformation_grid(square, square))
    doubled = np.vstack(deformation_grid(square, square @ shear, magnify=2))
    np.testing.assert_allclose(doubled, flat @ [[1, 0], [0.5, 1]], atol=1e-9)
