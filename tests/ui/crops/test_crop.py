import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QSize

from gcm_studio.model.records import Item
from gcm_studio.ui.boxes.box_layer import BoxLayer
from gcm_studio.ui.crops import crop_loader
from gcm_studio.ui.crops.crop import Crop, TurnedViewport, cut
from gcm_studio.ui.crops.crop_grid import CropGrid, Tile
from gcm_studio.ui.images.contrast import Contrast
from gcm_studio.ui.images.pyramid import words_of


def shades(made):
    return (words_of(made.picture) & 255).astype(float)


@pytest.mark.parametrize("scale", [0.2, 1.0, 2.5])
@pytest.mark.parametrize(("y_up", "reflected"), [(False, False), (True, False), (True, True)])
def test_a_spot_is_drawn_where_its_coordinates_are(qapp, tmp_path, scale, y_up, reflected):
    pixels = np.full((500, 600), 100, np.uint16)
    pixels[216:224, 296:304] = 4000
    Image.fromarray(pixels).save(tmp_path / "a.png")
    item = Item("a", "a", image="a.png", width=600, height=500, y_up=y_up)
    x, y = 300, 280 if y_up else 220
    view = TurnedViewport(60, 60, (x - 10 / scale, y), scale, y_up != reflected, 0.6 + 0.8j)
    weights = shades(cut(tmp_path, Crop(item, view, ratio=2.0), None)[0])
    rows, columns = np.indices(weights.shape) + 0.5
    found = np.array([(weights * columns).sum(), (weights * rows).sum()]) / weights.sum() / 2
    assert found == pytest.approx([36, 38], abs=0.15)
    assert view.to_item((36, 38)) == pytest.approx([x, y])


def test_automatic_contrast_stretches_each_crop(qapp, tmp_path):
    ramp = np.tile(np.arange(200, dtype=np.uint8), (40, 1))
    Image.fromarray(ramp).save(tmp_path / "a.png")
    item, view = Item("a", "a", image="a.png"), TurnedViewport(20, 20, (100, 20))
    plain, whole = cut(tmp_path, Crop(item, view), None)
    (tmp_path / "a.png").unlink()  # it is not read again
    stretched, _ = cut(tmp_path, Crop(item, view, contrast=Contrast(automatic=True)), whole)
    assert np.ptp(shades(plain)) == 19
    assert np.ptp(shades(stretched)) > 200


def test_only_tiles_in_sight_are_read_and_memory_is_bounded(qtbot, tmp_path, monkeypatch):
    Image.new("L", (100, 100)).save(tmp_path / "a.png")
    monkeypatch.setattr(crop_loader, "MOST_IMAGE_BYTES", 100_000)
    monkeypatch.setattr(crop_loader, "MOST_CROP_BYTES", 200_000)
    read = []

    def counting(folder, crop, whole):
        read.append(int(crop.item.id))
        return cut(folder, crop, whole)

    def tile_at(row):
        item = Item(str(row), "", image="a.png", width=100, height=100)
        return Tile(Crop(item, TurnedViewport(60, 60, (50, 50))), BoxLayer.of([]), "")

    monkeypatch.setattr(crop_loader, "cut", counting)
    grid = CropGrid(tmp_path, QSize(60, 60), tile_at)
    qtbot.addWidget(grid)
    grid.resize(230, 170)
    grid.show_tiles(5000)
    grid.show()
    for first in (0, 3000, 4500):
        grid.scroll_to(first, top=True)
        qtbot.waitUntil(lambda first=first: grid.drawn >= set(range(first, first + 6)))
    assert sorted(read) == [first + k for first in (0, 3000, 4500) for k in range(6)]
    assert grid.loader.bytes <= 350_000
