import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from gcm_studio.model.records import Item, ItemField, ItemSide, Landmark, LandmarkMark
from gcm_studio.model.settings import setting

GUIDE = [(20, 20), (60, 20), (60, 50)]


@pytest.fixture
def photos(make_project, tmp_path):
    """Three photographs, white on their left half. The last is twice as large."""

    def make(*more, landmarks=True):
        records = []
        for order, (name, size) in enumerate({"a": 1, "b": 1, "c": 2}.items()):
            pixels = np.zeros((100 * size, 200 * size), np.uint8)
            pixels[:, : 100 * size] = 255
            Image.fromarray(pixels).save(path := tmp_path / f"{name}.png")
            records.append(Item(name, name, order, str(path), 200 * size, 100 * size))
        if landmarks:
            for n, (x, y) in enumerate(GUIDE):
                records.append(Landmark(f"L{n}", f"point {n}", n, guide_x=x, guide_y=y))
            records.append(setting("guide_item", "a"))
        return make_project([*records, *more])

    return make


def points(user, item):
    return {id: mark.point for id, mark in user.study.data(item).marks_by("ann").items()}


def test_a_right_side_is_shown_flipped_and_stored_as_it_is(launch, photos):
    user = launch(photos())
    canvas = user.page.canvas
    user.push(user.view.side_row.sides.buttons["right"])
    user.press("Shift+F")
    user.settle()
    x, y = canvas.viewport.to_screen((30, 70))
    assert x > canvas.width() / 2
    assert canvas.grab().toImage().pixelColor(int(x), int(y)).lightness() == 255
    user.click(30, 70)
    assert points(user, "a")["L0"] == pytest.approx((30, 70))
    user.press("Right")
    assert points(user, "a")["L0"][0] < 30
    user.press("D")
    assert not canvas.viewport.flipped


def test_sides_come_from_a_field_in_one_step(launch, photos):
    user = launch(photos(ItemField("a", "ear", "L"), ItemField("c", "ear", "r")))
    user.push(user.view.side_row.several)
    assert user.dialog.outcome.text() == "That gives 1 left, 1 right, 1 specimen with no side."
    user.push(user.dialog.apply)
    assert [user.study.data(item).side for item in "abc"] == ["left", "", "right"]
    user.press("Ctrl+Z")
    assert not any(user.study.data(item).side for item in "abc")


def test_one_landmark_is_marked_across_specimens_with_the_zoom_kept(launch, photos):
    user = launch(photos(LandmarkMark("b", "ann", "L0", 5, 5)))
    canvas = user.page.canvas
    user.press("Shift+N", "Z")
    canvas.zoom(3, canvas.viewport.to_screen((20, 20)))
    before = canvas.viewport
    user.click(20, 20)
    assert (user.workspace.item, user.workspace.landmark) == ("c", "L0")
    assert canvas.viewport.to_screen((40, 40)) == pytest.approx(before.to_screen((20, 20)))
    user.click(40, 40)
    assert (user.workspace.item, user.workspace.landmark) == ("a", "L1")
    user.press("Ctrl+Z")
    assert (user.workspace.item, user.workspace.landmark) == ("c", "L0")
    user.press("Z", "A")
    assert canvas.fitted


def test_the_view_follows_to_where_the_guide_puts_the_next_landmark(launch, photos):
    user = launch(photos(ItemSide("c", "right")))
    canvas = user.page.canvas
    user.press("Shift+Z")
    canvas.zoom(3)
    user.press("D")
    assert canvas.viewport.centre == pytest.approx(GUIDE[0])
    user.click(30, 30)
    assert canvas.viewport.centre == pytest.approx((70, 30))
    user.click(70, 39)
    assert canvas.viewport.centre == pytest.approx((70 - 0.75 * 9, 39 + 0.75 * 40))
    user.press("D")
    assert canvas.viewport.centre == pytest.approx((400 - 40, 40))


def test_a_wireframe_is_drawn_by_clicks_and_drags(launch, photos):
    user = launch(photos())
    user.push(user.view.protocol.edit)
    user.push(user.view.editor.draw_links)
    for point in GUIDE:
        user.click(*point)
    user.drag(GUIDE[0], GUIDE[2])
    assert user.study.catalogue.links == [("L0", "L1"), ("L0", "L2"), ("L1", "L2")]
    user.drag(GUIDE[1], GUIDE[0])
    user.click(150, 80)
    assert user.study.catalogue.links == [("L0", "L2"), ("L1", "L2")]
    assert len(user.study.landmarks) == 3


def test_a_known_scale_is_typed_for_the_subset_or_the_project(launch, photos):
    user = launch(photos(ItemField("a", "lens", "macro")))
    user.workspace.choose_subset([("lens", "macro")])
    user.page.show_view("scale")
    panel = user.view.panel
    panel.known.setFocus()
    user.type("40 px/mm")
    user.push(panel.all)
    assert [item.scale for item in user.study.items.values()] == [0.025, None, None]
    user.push(panel.project)
    assert [item.scale for item in user.study.items.values()] == [0.025] * 3


def test_nothing_moves_when_a_banner_or_bar_opens_or_closes(launch, photos):
    user = launch(photos(landmarks=False))
    page, window = user.page, user.window
    user.settle()

    def places():
        user.settle()
        corner = page.canvas.mapTo(window, QPoint(0, 0)).toTuple()
        image = page.canvas.viewport.to_screen([(0, 0), (200, 100)]) + corner
        return image.round(6).tolist()

    before, rows = places(), page.items.list.mapTo(window, QPoint(0, 0))
    assert page.first_step.isVisible()
    user.click(20, 20)
    assert (page.first_step.isVisible(), places()) == (False, before)
    window.project.warnings.append("A file could not be read.")
    page.banner.refresh()
    assert (places(), page.items.list.mapTo(window, QPoint(0, 0))) == (before, rows)
    assert page.banner.visibleRegion().boundingRect().height() > 20
    page.prompt_bar.setMinimumHeight(page.prompt_bar.height() + 30)
    assert places() == before


def test_the_guide_has_the_side_while_gcm_has_nothing_to_show(launch, photos):
    user = launch(photos())
    assert not user.view.scores.isVisible()
    assert user.view.protocol.guide.width() > 300
