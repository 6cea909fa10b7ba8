import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from gcm_studio.model.records import Item, Landmark
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.images.pyramid import words_of


@pytest.fixture
def show(launch, make_project, tmp_path):
    """Opens a project of the images given by name, which lie in `old`."""

    def open_on(images, **options):
        (tmp_path / "old").mkdir()
        items = []
        for order, (name, pixels) in enumerate(images.items()):
            Image.fromarray(pixels).save(tmp_path / "old" / name, **options)
            size = pixels.shape[:2] if options else pixels.shape[1::-1]
            items.append(Item(name, name, order, f"../old/{name}", *size))
        folder = make_project([*items, Landmark("tip", "tip")])
        return lambda: settled(launch(folder))

    return open_on


def settled(user):
    user.settle()
    return user


def shade(user, x, y):
    canvas = user.page.canvas
    return canvas.grab().toImage().pixelColor(*map(int, canvas.viewport.to_screen((x, y)))).red()


def grey(value, width=40, height=30):
    return np.full((height, width), value, np.uint8)


def test_a_turned_photograph_is_drawn_upright(show):
    stored, exif = grey(0), Image.Exif()
    stored[:15, :20], exif[0x0112] = 255, 6
    user = show({"写真.jpg": stored}, exif=exif)()
    assert shade(user, 25, 5) > 245
    assert max(shade(user, 5, 5), shade(user, 25, 35)) < 10
    assert not user.page.canvas.notice.isVisible()


@pytest.mark.parametrize("magnification", [3.3, 47.3, 333.3])
def test_deep_zoom_draws_each_pixel_exactly_where_its_coordinates_are(show, magnification):
    stored = np.random.default_rng(0).integers(0, 256, (900, 1300), dtype=np.uint8)
    canvas = show({"noise.png": stored})().page.canvas
    canvas.zoom(magnification / canvas.viewport.scale, np.array([301.3, 277.7]))
    drawn = canvas.grab().toImage()
    centres = np.moveaxis(np.indices((drawn.height(), drawn.width()))[::-1], 0, 2) + 0.5
    x, y = np.moveaxis(canvas.viewport.to_item(centres).astype(int), 2, 0)
    assert ((words_of(drawn) & 255) == stored[y, x]).mean() > 0.999


def test_contrast_brings_out_what_eight_bits_would_lose(show):
    stored = np.full((1200, 1200), 1030, np.uint16)
    stored[:, 400:], stored[:, 800:], stored[0, :2] = 1050, 1110, (0, 65535)
    user = show({"deep.png": stored, "plain.png": grey(100)})()

    def thirds():
        return [shade(user, x, 900) for x in (200, 600, 1000)]

    assert thirds() == [4, 4, 4]
    user.press("Ctrl+L")
    popup = QApplication.activePopupWidget()
    QTest.keyClick(popup.automatic, Qt.Key.Key_Space)
    assert thirds() == [0, 64, 255]
    user.push(popup.reset)
    QTest.keyClick(popup.brightness, Qt.Key.Key_PageUp)
    QTest.keyClick(popup, Qt.Key.Key_Escape)
    user.press("D")
    assert shade(settled(user), 20, 15) == 113  # a twentieth of white more


def test_the_next_image_is_fetched_ahead_within_the_memory_allowed(show, monkeypatch):
    monkeypatch.setattr(ImageLoader, "most_bytes", 3 * 4 * 40 * 30)
    user = show({f"{n}.png": grey(n) for n in range(7)})()
    for n in range(1, 7):
        user.workspace.go_to(f"{n}.png")
        assert shade(user, 20, 15) == n
        assert settled(user).workspace.shared(ImageLoader).bytes <= ImageLoader.most_bytes


def test_moved_images_are_relinked_from_one_folder(show, tmp_path, monkeypatch):
    start = show({name: grey(200) for name in ("a.png", "b.png", "c.png", "d.png")})
    (tmp_path / "new").mkdir()
    moved = (tmp_path / "old").rename(tmp_path / "new" / "deeper")
    Image.fromarray(grey(200, 20, 15)).save(moved / "c.png")
    (moved / "d.png").unlink()
    user = start()
    user.click(10, 20)
    notice = user.page.canvas.notice
    assert "a.png" in notice.text.text()
    user.push(notice.relink)
    dialog = settled(user).dialog
    assert "4 images" in dialog.summary.text()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "new"))
    user.push(dialog.choose)
    assert settled(user).dialog.summary.text() == "Relinked 2 images. Still missing: 2."
    resized, gone = (dialog.table.model().index(row, 1).data() for row in range(2))
    assert "20 × 15 pixels, but it was imported as 40 × 30" in resized
    assert "No file" in gone
    user.press("Esc")
    assert shade(user, 30, 10) == 200
    assert not notice.isVisible()
    assert user.study.data("a.png").marks[0].point == pytest.approx((10, 20))
    user.press("Ctrl+Z")
    assert settled(user).page.canvas.notice.isVisible()


def test_a_broken_or_resized_image_is_explained(show, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (30, 40), dtype=np.uint8)
    start = show({"cut.png": noise, "small.png": grey(9)})
    cut = tmp_path / "old" / "cut.png"
    cut.write_bytes(cut.read_bytes()[:300])
    Image.fromarray(grey(9, 30, 40)).save(tmp_path / "old" / "small.png")
    user = start()
    assert "cut.png: the image cannot be read" in user.page.canvas.notice.text.text()
    user.window.commands["relink"].trigger()
    assert "2 images" in settled(user).dialog.summary.text()
    user.press("Esc", "D")
    assert "may have been turned" in settled(user).page.canvas.notice.text.text()


def test_a_mask_of_0_and_1_can_be_seen(show):
    mask = grey(0)
    mask[10:20, 10:30] = 1
    user = show({"mask.png": mask})()
    assert (shade(user, 20, 15), shade(user, 3, 3)) == (255, 0)
