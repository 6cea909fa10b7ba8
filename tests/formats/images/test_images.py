import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from gcm_studio.errors import InputError
from gcm_studio.formats.images.reading import (
    image_size,
    read_full_depth,
    read_image,
    read_thumbnail,
)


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
    (tmp_path / "broken.png").write_text("not an image")
    with pytest.raises(InputError, match=r"broken\.png: it is not an image"):
        read_image(tmp_path / "broken.png")
    with pytest.raises(InputError, match=r"gone\.png: the image cannot be read"):
        image_size(tmp_path / "gone.png")


def write_png(path, width, height, depth, colour_type, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("way", ["png", "<", ">", "<zlib", ">zlib"])
def test_sixteen_bit_colour_keeps_its_depth(tmp_path, channels, way):
    stored = np.random.default_rng(0).integers(0, 65536, (5, 7, channels), dtype=np.uint16)
    path = tmp_path / "deep"
    if way == "png":
        write_png(path, 7, 5, 16, 2 if channels == 3 else 6, stored.astype(">u2"))
    else:
        packing = way[1:] or None
        tifffile.imwrite(path, stored, byteorder=way[0], compression=packing, rowsperstrip=2)
    np.testing.assert_array_equal(read_full_depth(path), stored)


def test_a_thumbnail_of_dim_sixteen_bit_colour_is_stretched(tmp_path):
    tifffile.imwrite(tmp_path / "dim.tif", np.array([[[0, 30, 90]] * 2] * 2, np.uint16))
    assert read_thumbnail(tmp_path / "dim.tif", 8)[0, 0].tolist() == [0, 85, 255]


@pytest.mark.parametrize("size", [(12_000, 11_000), (30_000, 30_000), (40_000, 10)])
def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, size):
    write_png(tmp_path / "vast.png", *size, 8, 0, [])
    with pytest.raises(InputError, match=r"too large.* 120 megapixels"):
        read_image(tmp_path / "vast.png")


def test_an_image_at_the_limit_gives_no_warning(tmp_path):
    write_png(tmp_path / "large.png", 12_000, 10_000, 8, 0, [])
    assert image_size(tmp_path / "large.png") == (12_000, 10_000)
