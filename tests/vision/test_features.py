import numpy as np
import pytest

from gcm_studio.vision.features import GradientFeatures


@pytest.mark.parametrize("side", [112, 448])
def test_the_cells_that_differ_lie_where_the_spot_is(side):
    y, x = np.indices((150, 230)) + 0.5
    pixels = np.where(np.hypot(x - 160, y - 60) < 9, 40_000, 1000).astype(np.uint16)
    grid = GradientFeatures().grid(pixels, side)
    assert grid.vectors.shape[1] == side // 7
    change = np.square(grid.vectors - grid.vectors[-1, 0]).sum(axis=2)
    centre = np.average(grid.centres().reshape(-1, 2), axis=0, weights=change.ravel())
    assert centre == pytest.approx([160, 60], abs=1)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900, 3), (40, 30, 4)])
def test_any_image_gives_the_same_channels(shape):
    vectors = GradientFeatures().grid(np.full(shape, 9, np.uint8), 56).vectors
    assert (vectors.shape[2], vectors.dtype) == (24, np.float32)
    assert np.isfinite(vectors).all()
