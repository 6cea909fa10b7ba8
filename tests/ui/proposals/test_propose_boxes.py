import numpy as np
import pytest

from gcm_studio.geometry.boxes import iou
from gcm_studio.model.records import Item
from gcm_studio.model.runs import Detections
from gcm_studio.project.learnt_boxes.finding import finished_images
from tests.support.discs import disc, photograph, save

RADIUS = 13


def centres(number):
    return [(30 + 9 * number, 30), (125 - 7 * number, 85)]


def corners(number):
    return np.array([[x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS] for x, y in centres(number)])


def test_the_boxes_can_be_listed_in_place_of_the_classes(launch, make_project, tmp_path):
    save(tmp_path / "0.png", photograph(disc((30, 30), RADIUS), noise=3))
    user = launch(make_project([Item("0", "0", 0, "../0.png", 160, 120)]))
    user.window.resize(1366, 680)
    user.push(user.page.header.tasks.buttons["boxes"])
    user.open_tab("Propose")
    user.settle()
    view = user.view
    before = view.side.sizes()
    user.push(view.list_button)
    user.settle()
    assert view.box_list.table.isVisible()
    assert view.box_list.height() > before[1] + 100
    assert view.panel.height() == before[2]
    user.push(view.list_button)
    user.settle()
    assert view.classes.isVisible()
    assert view.side.sizes() == before


@pytest.mark.slow
def test_boxes_follow_two_finished_images_and_accepted_ones_join_them(
    launch, make_project, tmp_path
):
    for number in range(6):
        cover = sum(disc(centre, RADIUS) for centre in centres(number))
        save(tmp_path / f"{number}.png", photograph(cover, noise=3))
    folder = make_project(Item(str(n), str(n), n, f"../{n}.png", 160, 120) for n in range(6))
    user = launch(folder)
    user.push(user.page.header.tasks.buttons["boxes"])
    user.open_tab("Propose")
    user.settle()
    view, panel = user.view, user.view.panel
    panel.seed_list.choose(["0", "5"])
    user.workspace.go_to("0")
    for number in (0, 5):
        assert user.workspace.item == str(number)
        for box in corners(number):
            user.drag(box[:2], box[2:])
        user.press("Return")
    user.press("Return")
    user.settle()
    uncertainties = [image.uncertainty for image in panel.waiting().values()]
    assert uncertainties == sorted(uncertainties, reverse=True)
    assert next(iter(panel.waiting())) == user.workspace.item
    assert (len(panel.waiting()), finished_images(user.study)) == (4, ["0", "5"])

    for _ in range(2):
        true = corners(int(user.workspace.item))
        assert len(view.proposals) == 2
        assert iou(view.corners[:, None], true[None]).max(axis=0).min() > 0.5
        user.press("Return")
    shown = dict(view.proposals)
    user.settle()
    assert len(user.study.runs(Detections)["learnt"].seeds) == 4
    assert view.proposals == shown

    panel.queue.limit_box.setValue(25)
    user.push(panel.queue.accept_all)
    assert view.prompt().title == "The review is finished"
    user.press("Ctrl+Z")
    left = list(panel.waiting())
    assert len(left) == 2
    user.quit()
    assert list(launch(folder).view.panel.waiting()) == left
