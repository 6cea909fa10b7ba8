import numpy as np
import pytest
from PIL import Image

from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.images import working_copies
from gcm_studio.project.images.working_copies import working_image


@pytest.mark.parametrize(
    ("name", "depth", "turned"),
    [("a.jpg", np.uint8, False), ("a.jpg", np.uint8, True), ("a.tif", np.uint16, False)],
)
def test_a_large_image_is_reduced_in_place_and_cached(tmp_path, monkeypatch, name, depth, turned):
    rows, columns = np.indices((801, 1201)) + 0.5  # no multiple of a JPEG's 8 pixels
    spot = np.exp(-((columns - 1100) ** 2 + (rows - 700) ** 2) / 1500)
    pixels, exif = (spot * np.iinfo(depth).max).astype(depth), Image.Exif()
    exif[0x0112] = 6 if turned else 1
    Image.fromarray(np.rot90(pixels) if turned else pixels).save(tmp_path / name, exif=exif)
    item = Item("a", "a", image=name)
    study = Study(folder=tmp_path).with_records({item.key: item})
    image = working_image(study, "a", 128)
    assert (image.pixels.shape[1], image.pixels.dtype) == (128, np.uint8)
    centre = [
        np.average(axis + 0.5, weights=image.pixels) for axis in np.indices(image.pixels.shape)
    ]
    assert image.frame.to_item(np.array(centre[::-1])) == pytest.approx([1100, 700], abs=1)
    monkeypatch.delattr(working_copies, "read_draft")
    assert (working_image(study, "a", 128).pixels == image.pixels).all()
