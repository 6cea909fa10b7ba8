import pytest

from gcm_studio.project.landmarks.truth import landmark_truth
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import mark, shapes
from tests.ui.crops.sheet_user import drag, open_sheet, remarks, wait_for_tiles

NAMES = tuple("abcdefgh")
CURVES, TRUTH = cornered(20, closed=True)


def test_proposals_are_corrected_and_accepted_a_landmark_at_a_time(make_project, launch):
    seeds = [
        mark(CURVES, k, "ann", TRUTH[k, column], name)
        for k in range(5)
        for column, name in enumerate(NAMES)
    ]
    user = launch(make_project([*shapes(CURVES, NAMES), *seeds]))
    user.open_tab("Propose")
    user.settle()
    user.press("T")
    assert user.page.centre is user.page.canvas
    assert "propose first" in user.page.prompt_bar.remark.text()
    user.press("Ctrl+R")
    sheet, live = open_sheet(user), user.view.live
    order = list(sheet.items)
    assert set(order[-5:]) == {f"s{k}" for k in range(5)}
    assert remarks(sheet)["s0"] == "✓ Marked"
    first, curve = order[0], CURVES[int(order[0][1:])]
    before = live.of(first).landmarks
    length = before["a"].uncertainty * curve.length
    assert float(remarks(sheet)[first].split()[0][1:]) == pytest.approx(length, rel=0.05)

    wanted = curve.at(before["a"].position + 0.02)
    drag(sheet, first, wanted)
    user.settle()
    placed = user.study.data(first).marks_by("ann")["a"]
    assert (placed.origin, placed.point) == ("clicked", pytest.approx(wanted))
    assert live.of(first).landmarks["b"] != before["b"]
    assert sheet.items == order

    sheet.bar.tile_size.setValue(240)
    wait_for_tiles(user)
    in_sight = [order[row] for row in sheet.grid.rows_in_sight()][1:]
    assert 0 < len(in_sight) < 14
    shown = {item: tuple(sheet.shown.point(item, "a")) for item in in_sight}
    user.press("Return")
    user.settle()
    accepted = {
        (one.item, one.landmark): one.point
        for item in order
        for one in user.study.data(item).marks
        if one.origin == "proposal"
    }
    assert accepted == {(item, "a"): point for item, point in shown.items()}
    assert sheet.grid.rows_in_sight()[0] == len(in_sight) + 1
    assert remarks(sheet)[in_sight[0]] == "✓ Accepted"
    user.press("Ctrl+Z")
    assert landmark_truth(user.study).n[:, 0].sum() == 6
