import numpy as np
import pytest
from PIL import Image

from gcm_studio.model.records import Box, BoxClass, Item, Landmark, LandmarkMark
from gcm_studio.ui.crops.crop_grid import CropGrid
from gcm_studio.ui.images.failed_images import FailedImages
from gcm_studio.ui.images.loader import GuideImages, Thumbnails
from gcm_studio.ui.outlines.outline_state import OutlineState

ITEM = Item("a", "a", 0, "../drive/a.png", 40, 30)


@pytest.fixture
def user(launch, make_project, tmp_path, monkeypatch):
    """The image's folder, "drive", is away."""
    monkeypatch.setattr("gcm_studio.ui.images.failed_images._LOOK_MILLISECONDS", 10)
    (tmp_path / "away").mkdir()
    Image.fromarray(np.full((30, 40), 200, np.uint8)).save(tmp_path / "away" / "a.png")
    marks = [LandmarkMark("a", "bo", "tip", 9, 9), Box("a", "bo", "b", "fly", 2, 2, 20, 20)]
    protocol = [Landmark("tip", "tip"), BoxClass("fly", "fly")]
    return launch(make_project([ITEM, *protocol, *marks]))


def show(user, view):
    user.page.show_view(view)
    user.settle()


def test_the_image_its_thumbnail_the_guide_and_the_outline_tab_come_back(user, qtbot, tmp_path):
    caches = [user.workspace.shared(kind) for kind in (Thumbnails, GuideImages)]
    show(user, "mark_landmarks")
    qtbot.waitUntil(lambda: all(one.get(ITEM) and one.get(ITEM).problem for one in caches))
    show(user, "outline")
    notice, outlines = user.page.canvas.notice, user.workspace.shared(OutlineState)
    assert "cannot be shown" in notice.text.text()
    assert outlines.photo is None
    (tmp_path / "away").rename(tmp_path / "drive")
    qtbot.waitUntil(lambda: not notice.isVisible() and outlines.photo is not None)
    qtbot.waitUntil(lambda: all(one.get(ITEM).levels for one in caches))


def test_crops_come_back(user, qtbot, tmp_path):
    show(user, "box_crops")
    grid = next(one for one in user.page.findChildren(CropGrid) if one.isVisible())
    qtbot.waitUntil(lambda: grid.complete and bool(grid.kept_rows))
    assert not grid.drawn
    (tmp_path / "away").rename(tmp_path / "drive")
    qtbot.waitUntil(lambda: grid.drawn == {0})


def test_a_file_that_stays_bad_is_tried_now_and_then(qtbot, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"no image")
    failed, tries = FailedImages(tmp_path, None), []
    failed.returned.connect(lambda _: tries.append(look))
    for look in range(1, 32):  # noqa: B007
        failed.add("bad.png")
        with qtbot.waitSignal(failed._worker.done):
            failed.look()
    assert tries == [1, 30]
