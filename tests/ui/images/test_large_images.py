"""The path of very large images, taken here by small ones."""

import gc

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import QRectF

from gcm_studio.errors import InputError
from gcm_studio.formats.images import large
from gcm_studio.formats.images.reading import read_full_depth, read_image, read_thumbnail
from gcm_studio.ui.images.contrast import AdjustedImage, Contrast
from gcm_studio.ui.images.pyramid import ImagePyramid, words_of

NOISE = np.random.default_rng(0).integers(0, 256, (22, 1030, 4), dtype=np.uint8)
RGB, GREY = NOISE[..., :3], NOISE[..., 0]
DEEP = GREY * np.uint16(13)
TURNED = Image.Exif()
TURNED[0x0112] = 6


def by_pillow(pixels, mode=None, **options):
    image = Image.fromarray(pixels)
    return lambda path: (image.convert(mode) if mode else image).save(path, **options)


FILES = {
    "colour.jpg": by_pillow(RGB),
    "progressive.jpg": by_pillow(RGB, progressive=True),
    "turned.jpg": by_pillow(RGB, exif=TURNED),
    "cmyk.jpg": by_pillow(RGB, "CMYK"),
    "grey.png": by_pillow(GREY),
    "deep.png": by_pillow(DEEP),
    "clear.png": by_pillow(NOISE),
    "colour.bmp": by_pillow(RGB),
    "colour.webp": by_pillow(RGB),
    "lzw.tif": by_pillow(RGB, compression="tiff_lzw"),
    "turned.tif": by_pillow(RGB, exif=TURNED),
    "big-endian.tif": lambda path: tifffile.imwrite(path, DEEP, byteorder=">"),
    "deep-colour.tif": lambda path: tifffile.imwrite(path, RGB * np.uint16(13)),
    "tiled.tif": lambda path: tifffile.imwrite(path, RGB, tile=(16, 16), compression="zlib"),
    "planar.tif": lambda path: tifffile.imwrite(
        path, np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate", compression="zlib"
    ),
}


def count_as_large(monkeypatch):
    monkeypatch.setattr(large, "LARGE_PIXELS", 100)
    monkeypatch.setattr(large, "_BAND_PIXELS", 5000)


@pytest.mark.parametrize("name", FILES)
def test_a_large_image_has_the_same_pixels_and_is_decoded_once(tmp_path, monkeypatch, name):
    FILES[name](path := tmp_path / name)
    expected, deep, thumbnail = read_image(path), read_full_depth(path), read_thumbnail(path, 128)
    count_as_large(monkeypatch)
    pixels = read_image(path)
    np.testing.assert_array_equal(pixels, expected, strict=True)
    np.testing.assert_array_equal(read_full_depth(path), deep, strict=True)
    assert read_image(path) is pixels
    assert read_thumbnail(path, 128).mean() == pytest.approx(thumbnail.mean(), abs=3)


def test_a_large_image_that_is_cut_short_is_refused(tmp_path, monkeypatch):
    FILES["colour.jpg"](path := tmp_path / "cut.jpg")
    path.write_bytes(path.read_bytes()[:3000])
    count_as_large(monkeypatch)
    with pytest.raises(InputError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize("pixels", [RGB, GREY, DEEP, NOISE | np.uint8([0, 0, 0, 255])])
def test_a_large_image_is_drawn_as_a_small_one_is(monkeypatch, pixels):
    def drawn():
        pyramid = ImagePyramid.of(pixels.copy())
        gc.collect()
        adjusted = AdjustedImage(pyramid, Contrast(0.1)).level(0, QRectF(0, 0, 1030, 22))
        images = (*pyramid.levels, adjusted)
        return [words_of(image).view(np.uint8).astype(int) for image in images]

    expected = drawn()
    count_as_large(monkeypatch)
    for level, same in zip(drawn(), expected, strict=True):
        assert np.abs(level - same).max() <= 1
