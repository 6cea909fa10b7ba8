import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import Qt

from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.project.landmarks.truth import landmark_truth
from tests.ui.crops.sheet_user import (
    double_click,
    drag,
    middle_of,
    open_sheet,
    remarks,
    send,
    wait_for_tiles,
)

SHAPE = np.array([-80 - 40j, 80 - 50j, 70 + 45j, -20 + 60j, -10 + 0j, -70 + 30j])
NAMES = "abcdef"
BESIDE = SHAPE[0] + 9 - 5j  # a white spot near the first landmark
MIRRORED, Y_UP, STRAY, MISSING = 3, 4, 5, 7


def on_image(k, points):
    posed = (np.conj(points) if k == MIRRORED else points) * (0.8 + 0.05 * k) * np.exp(0.5j * k)
    return posed + 150 + 150j


def protocol():
    return [Landmark(name, name, order) for order, name in enumerate(NAMES)]


def marks(k, points, annotator="ann"):
    return [
        LandmarkMark(f"s{k}", annotator, name, float(point.real), float(point.imag))
        for name, point in zip(NAMES, points, strict=True)
    ]


def review(launch, folder):
    user = launch(folder, "lead")
    user.open_tab("Review")
    return user, open_sheet(user)


@pytest.fixture
def photographs(launch, make_project, tmp_path):
    records = protocol()
    for k in range(8):
        image, spot = Image.new("L", (300, 300)), on_image(k, BESIDE)
        ImageDraw.Draw(image).circle((spot.real, spot.imag), 3, fill=255)
        if k != MISSING:
            image.save(tmp_path / f"{k}.png")
        points = on_image(k, SHAPE) + np.array([6 + 8j, 0, 0, 0, 0, 0]) * (k == STRAY)
        records += marks(k, points.conj() + 300j if k == Y_UP else points)
        records.append(Item(f"s{k}", f"wing {k}", k, f"../{k}.png", 300, 300, y_up=k == Y_UP))
    return review(launch, make_project(records))


def test_the_landmark_looks_alike_in_every_tile_but_the_strays(photographs):
    user, sheet = photographs
    assert sheet.items[0] == f"s{STRAY}"
    assert remarks(sheet)[f"s{STRAY}"] == "10 px off"
    assert [item for item, text in remarks(sheet).items() if "↔" in text] == [f"s{MIRRORED}"]
    spots = {}
    for row, item in enumerate(sheet.items):
        picture = sheet.grid.viewport().grab(sheet.grid.crop_rect(row)).toImage()
        words = np.frombuffer(picture.constBits(), np.uint32).reshape(picture.height(), -1)
        if len(white := np.argwhere(words == 0xFFFFFFFF)):
            spots[item] = white.mean(axis=0) / picture.width()
    stray = spots.pop(f"s{STRAY}")
    assert len(spots) == 6
    assert np.ptp(list(spots.values()), axis=0).max() < 0.03
    assert np.hypot(*(stray - spots["s0"])) > 0.15
    missing = sheet.grid.model().index(sheet.items.index(f"s{MISSING}"))
    assert "cannot be read" in missing.data(Qt.ItemDataRole.ToolTipRole)

    user.press("P")
    assert user.page.prompt_bar.title.text() == "6 of 6: f, on 8 of 8 specimens"
    before = sheet.grid.tile_at(0).crop.viewport.scale
    user.press("+", "+")
    assert sheet.grid.tile_at(0).crop.viewport.scale == pytest.approx(2 * before)
    user.press("Esc")
    assert user.page.centre is user.page.canvas
    assert user.page.items.isVisible()


def test_a_drag_overrides_the_point_and_no_tile_moves(photographs):
    user, sheet = photographs
    order, view = list(sheet.items), sheet.grid.tile_at(0).crop.viewport
    stray, true = f"s{STRAY}", on_image(STRAY, SHAPE[0])
    start = middle_of(sheet, stray)
    for steps in ([(2, 1)], [(20, 0), (900, 0)]):  # a click, and a drag that ends far outside
        send(sheet, "press", start)
        for step in steps:
            send(sheet, "move", start + step)
        send(sheet, "release", start + steps[-1])
    send(sheet, "press", start)
    send(sheet, "move", start + 20)
    user.press("Esc")
    send(sheet, "release", start + 20)
    assert user.workspace.project.next_undo is None

    picture = sheet.grid.viewport().grab(sheet.grid.crop_rect(0)).toImage()
    drag(sheet, stray, (true.real, true.imag))
    wait_for_tiles(user)
    assert sheet.grid.viewport().grab(sheet.grid.crop_rect(0)).toImage() != picture
    (correction,) = user.study.data(stray).landmark_corrections
    assert (correction.action, correction.reviewer) == ("override", "lead")
    assert correction.point == pytest.approx((true.real, true.imag), abs=1e-9)
    assert (sheet.items, sheet.grid.tile_at(0).crop.viewport) == (order, view)
    assert remarks(sheet)[stray] == "✓ Corrected"

    for k in (MIRRORED, Y_UP):
        truth = landmark_truth(user.study)
        wanted = truth.x[k, 0] + 3.25, truth.y[k, 0] - 4.5
        drag(sheet, f"s{k}", wanted)
        assert user.study.data(f"s{k}").landmark_corrections[0].point == pytest.approx(wanted)
    user.press("M")
    user.settle()
    assert remarks(sheet)[f"s{Y_UP}"] == "Absent"
    user.press("N", *["Ctrl+Z"] * 4)
    user.settle()
    assert sheet.landmark == "a"
    assert not landmark_truth(user.study).overridden.any()

    order = list(sheet.items)
    double_click(sheet, "s2")
    assert (user.page.centre, user.workspace.item) == (user.page.canvas, "s2")
    assert user.workspace.landmark == "a"
    assert open_sheet(user).items == order


def test_a_hundred_fit_and_the_most_disagreed_come_first(launch, make_project):
    records = protocol()
    for k in range(130):
        records += [Item(f"s{k}", f"s{k}", k, scale=0.5), *marks(k, SHAPE)]
        records += marks(k, SHAPE + np.sqrt(2) * (k + 1) / 10, "bob")
    user, sheet = review(launch, make_project(records))
    assert sheet.items == [f"s{k}" for k in reversed(range(130))]
    assert remarks(sheet)["s129"] == "SD 6.5 mm"
    assert len(sheet.grid.rows_in_sight()) >= 100
    user.press("Space")
    assert sheet.grid.rows_in_sight()[-1] == 129
