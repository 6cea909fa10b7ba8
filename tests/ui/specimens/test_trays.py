import pytest
from PIL import Image

from gcm_studio.model.records import Box, BoxClass, Item, Landmark
from gcm_studio.model.settings import setting
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.landmarks.guide_image import GuideImage


def test_boxes_become_specimens_that_are_marked_in_the_images_coordinates(
    launch, make_project, tmp_path
):
    Image.new("RGB", (400, 300), "white").save(tmp_path / "tray.png")
    records = [
        Item("tray", "tray", 0, "../tray.png", 400, 300),
        BoxClass("wing", "wing"),
        Landmark("tip", "tip"),
        Box("tray", "ann", "a", "wing", 40, 40, 80, 70),
        Box("tray", "ann", "b", "wing", 300, 200, 340, 230),
    ]
    user = launch(make_project(records))
    workspace, canvas = user.workspace, user.page.canvas

    def listed():
        return [user.study.items[one.item].name for one in workspace.worklist]

    user.push(user.page.specimens_hint.go)
    user.push(user.dialog.go)
    assert listed() == ["tray #1", "tray #2"]
    assert not user.page.specimens_hint.isVisible()
    user.page.show_task("boxes")
    user.settle()
    assert listed() == ["tray"]
    image = workspace.shared(ImageLoader).get(user.study.items["tray"])

    user.page.show_task("landmarks")
    assert listed() == ["tray #1", "tray #2"]
    user.press("D")
    second = workspace.item
    assert workspace.shared(ImageLoader).get(user.study.items[second]) is image
    assert canvas.viewport.centre == (320, 215)
    picture = canvas.grab().toImage()
    inside, outside = (
        picture.pixelColor(*canvas.viewport.to_screen((x, 215)).round().astype(int).tolist())
        for x in (302, 298)
    )
    assert outside.lightness() < 200 < inside.lightness()
    user.click(310, 220)
    assert user.study.data(second).marks[0].point == pytest.approx((310, 220), abs=0.1)

    user.page.show_task("boxes")
    assert (workspace.item, canvas.viewport.centre) == ("tray", (200, 150))
    user.page.show_task("landmarks")
    assert workspace.item == second


def test_a_saved_guide_shows_its_specimen_and_not_the_tray(launch, make_project, tmp_path):
    Image.new("RGB", (400, 300), "white").save(tmp_path / "tray.png")
    records = [
        Item("own", "own", 0, "../tray.png", 400, 300),
        Item("guide", "tray #1", 0, "../tray.png", 400, 300, guide_only=True),
        setting("guide_item", "guide"),
        Landmark("tip", "tip", 0, guide_x=40, guide_y=50),
        Landmark("base", "base", 1, guide_x=80, guide_y=60),
    ]
    guide = launch(make_project(records)).page.findChild(GuideImage)
    assert guide.scale_within(200, 200) > 1
