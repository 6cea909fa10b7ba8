import numpy as np
import pytest
from scipy import ndimage

from gcm_studio.vision.outlines import objects, thresholding


@pytest.mark.parametrize("rows", [1, 7, 30])
def test_objects_found_in_bands_are_those_of_the_whole_mask(monkeypatch, rows):
    monkeypatch.setattr(objects, "_BAND_PIXELS", 20 * rows)
    mask = np.random.default_rng(0).random((30, 20)) < 0.35
    mask[7:15] = False
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    found = objects.MaskObjects(np.packbits(mask, axis=1), 20)
    assert (len(found.areas), found.areas[0], found.at(8, 0)) == (count + 1, 0, 0)
    for label in range(1, count + 1):
        pixels = np.argwhere(labels == label)
        number = found.at(*pixels[-1])
        assert (found.areas[number], found.first_pixel(number)) == (len(pixels), tuple(pixels[0]))


def test_a_blur_in_place_equals_scipys():
    values = np.random.default_rng(0).random((130, 20), dtype=np.float32)
    expected = 49 * ndimage.uniform_filter(values, 7, mode="nearest")
    thresholding._sum_boxes(values, 3)
    np.testing.assert_allclose(values, expected, rtol=1e-5)
