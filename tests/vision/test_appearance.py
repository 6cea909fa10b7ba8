import numpy as np

from gcm_studio.vision.appearance import appearance, spanning_images
from gcm_studio.vision.pyramid import reduced
from scripts.make_samples.wings import wing_photograph


def test_seeds_cover_each_kind_of_image_and_pass_over_a_blank():
    wings = [wing_photograph(seed, (96, 72), turn=3).pixels for seed in range(10)]
    images = [*wings[:5], *(np.rot90(wing) for wing in wings[5:]), np.zeros((72, 96), np.uint8)]
    chosen = spanning_images(np.array([appearance(image) for image in images]), 3, [2])
    assert chosen[0] == 2
    assert 5 <= chosen[1] < 10
    assert 10 not in chosen


def test_a_deep_image_keeps_its_contrast_despite_a_hot_pixel_or_nan():
    ramp = np.tile(np.linspace(1000, 1400, 1000), (600, 1))
    ramp[0, 0] = 65535
    holed = ramp.astype(np.float32)
    holed[1, 1] = np.nan
    for pixels in (ramp.astype(np.uint16), holed):
        row = reduced(pixels, 250)[10].astype(int)
        assert np.abs(row - np.linspace(0, 255, 250)).max() <= 3
