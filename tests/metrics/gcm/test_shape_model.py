import numpy as np
import pytest

from gcm_studio.metrics.gcm.shape_model import (
    ShapeModel,
    compactness,
    description_length,
    generality,
    procrustes_align,
    specificity,
)


def shapes(count, points=12):
    random = np.random.default_rng(0)
    spread = 0.1 * 0.9 ** np.arange(points)[:, None]
    return random.normal(size=(points, 2)) + spread * random.normal(size=(count, points, 2))


def test_moved_scaled_turned_and_mirrored_copies_align_exactly():
    z = shapes(1)[0] @ [1, 1j]
    copies = np.array([z, 3j * z + 5, (1 - 1j) * z.conj()])
    aligned = procrustes_align(np.stack([copies.real, copies.imag], -1), np.arange(3) == 2)
    assert np.abs(aligned - aligned[0]).max() < 1e-12
    assert (aligned[0] ** 2).sum() == pytest.approx(1)


def test_compactness_ends_at_the_total_variance():
    aligned = procrustes_align(shapes(6))
    assert compactness(aligned, 8)[4:] == pytest.approx(aligned.var(axis=0).sum())


@pytest.mark.parametrize(("count", "points", "within"), [(7, 12, 1e-6), (150, 80, 1e-3)])
def test_generality_is_that_of_models_built_without_each_shape(count, points, within):
    aligned, errors = procrustes_align(shapes(count, points)), []
    for k in np.linspace(0, count - 1, min(count, 50)).round().astype(int):
        model = ShapeModel.of(np.delete(aligned, k, axis=0))
        deviations = model.scores(aligned[k : k + 1])[0] / np.sqrt(model.variances)
        fits = [model.shape(deviations[:modes]) for modes in range(1, 8)]
        errors.append([np.linalg.norm(fit - aligned[k]) for fit in fits])
    assert generality(aligned, 7) == pytest.approx(np.mean(errors, axis=0), rel=within)


def test_specificity_of_two_shapes_is_the_mean_distance_from_a_normal_draw_to_one_sd():
    pair = np.array([[[0.0, 0], [1, 0]], [[0, 0], [3, 0]]])
    assert specificity(pair, 2, samples=100_000) == pytest.approx(0.5354, abs=0.005)


def test_identical_shapes_measure_nothing():
    aligned = procrustes_align(np.repeat(shapes(1), 3, axis=0))
    assert description_length(ShapeModel.of(aligned).variances) == 0
    for measure in (compactness, specificity, generality):
        assert measure(aligned, 2).tolist() == [0, 0]
