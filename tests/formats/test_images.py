import numpy as np
import pytest
from PIL import Image, ImageOps

from gcm_studio.errors import InputError
from gcm_studio.formats.images import image_size, read_image, read_thumbnail


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_and_size_follow_the_exif_rotation(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"写真.{suffix}", Image.Exif()
    exif[0x0112] = orientation
    stored = np.random.default_rng(0).integers(0, 255, (30, 40, 3), dtype=np.uint8)
    Image.fromarray(stored).save(path, exif=exif)
    with Image.open(path) as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    assert image_size(path) == ((30, 40) if orientation > 4 else (40, 30))
    np.testing.assert_array_equal(read_image(path), expected)
    assert read_thumbnail(path, 20).shape == ((20, 15, 3) if orientation > 4 else (15, 20, 3))


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bit_grey_keeps_its_depth(tmp_path, suffix):
    path, stored = tmp_path / f"deep.{suffix}", np.array([[1000, 2000, 4000]], dtype=np.uint16)
    Image.fromarray(stored).save(path)
    assert read_image(path).dtype == np.uint16
    assert read_image(path).tolist() == stored.tolist()
    assert read_thumbnail(path, 8).tolist() == [[0, 85, 255]]


def test_broken_and_missing_images_are_named(tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")
    with pytest.raises(InputError, match=r"broken\.png: it is not an image"):
        read_image(tmp_path / "broken.png")
    with pytest.raises(InputError, match=r"gone\.png: the image cannot be read"):
        image_size(tmp_path / "gone.png")
