import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.project.landmarks.truth import landmark_truth
from tests.support.landmark_studies import line, mark, run_on, shapes

LINES = [line(100), line(200)]
MARKS = [
    mark(LINES, k, annotator, position, landmark)
    for k, landmark, positions in (
        (0, "tip", (0.2, 0.3)),
        (1, "tip", (0.4, 0.6)),
        (0, "base", (0.8, 0.82)),
        (1, "base", (0.9, 0.92)),
    )
    for annotator, position in zip(("ann", "<b>bob"), positions, strict=True)
]


def figures(user):
    user.settle()
    return [value.text() for value in user.view.gcm.figures.values.values()]


def cells(table, title):
    model = table.model()
    titles = [model.headerData(n, Qt.Orientation.Horizontal) for n in range(model.columnCount())]
    return [model.index(row, titles.index(title)).data() for row in range(model.rowCount())]


def review(user):
    user.open_tab("Review")
    user.settle()
    user.push(user.view.queue.pages.buttons["details"])
    return user.view


@pytest.fixture
def user(launch, make_project):
    run = run_on(LINES, [[0, 0.25, 0.81, 1], [0, 0.5, 0.91, 1]], "perfect")
    user = launch(make_project([*shapes(LINES, ("tip", "base")), *MARKS], [run]))
    review(user)
    return user


def test_two_annotators_move_the_sd_and_gcm_through_undo_and_reopening(launch, make_project):
    folder = make_project(shapes(LINES))
    user = launch(folder)
    user.click(20, 0)
    assert "two specimens" in review(user).gcm.empty.text.text()
    user.open_tab("Mark")
    user.press("D")
    user.click(80, 0)
    review(user)
    # Positions 0.2 and 0.4: an error of 0.2 each way, on lengths of 100 and 200.
    assert figures(user) == ["20.0%", "30.0 units", "30.0 units", "–", "100%"]

    user.become("bob")
    user.open_tab("Mark")
    user.click_row(user.page.items.list, 1)
    user.click(120, 0)
    user.press("A")
    user.click(30, 0)
    user.push(review(user).consensus.scope.buttons["all"])
    # Means 0.25 and 0.5, with SDs 0.0707 and 0.1414: (0.25 / 0.0707 + 0.25 / 0.1414) / 2.
    assert figures(user) == ["25.0%", "37.5 units", "37.5 units", "2.65 σ", "100%"]
    assert cells(user.view.consensus.table, "SD, units") == ["7.1", "28.3"]

    user.press("Ctrl+Z")
    undone = ["30.0%", "45.0 units", "45.0 units", "2.12 σ", "100%"]
    assert figures(user) == undone
    assert cells(user.view.consensus.table, "SD, units") == ["–", "28.3"]
    user.quit()
    again = launch(folder, "bob")
    assert figures(again) == undone
    assert cells(review(again).consensus.table, "n") == ["1"]


def test_hovering_names_a_mark_and_a_click_chooses_its_landmark(user):
    user.hover(30, 0)
    assert user.view.tool.caption == "<b>bob · tip · 5.00 units from the mean"
    user.click(80, 0)
    assert user.workspace.landmark == "base"
    band = user.view.layer.review.spreads["tip"].band
    assert band[[0, -1], 0] == pytest.approx([25 - 50**0.5, 25 + 50**0.5])


def test_sorted_rows_lead_to_their_marks(user):
    table = user.view.consensus.table
    user.push(user.view.consensus.scope.buttons["all"])
    header = table.horizontalHeader()
    place = header.rect().center()
    place.setX(header.sectionViewportPosition(7) + 20)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert cells(table, "SD, units") == ["1.41", "2.83", "7.07", "28.28"]
    user.click_row(table, 1)
    assert (user.workspace.item, user.workspace.landmark) == ("s1", "base")
    assert user.page.canvas.viewport.centre == pytest.approx((182, 0))


def test_space_goes_through_the_widest_sds_once_the_outliers_are_kept(user):
    for _ in list(user.view.queue.outliers):
        user.press("Space", "K")
        user.settle()
    for expected in (("s1", "tip"), ("s0", "tip"), ("s1", "base")):
        user.press("Space")
        assert (user.workspace.item, user.workspace.landmark) == expected


def test_the_breakdown_leads_to_the_largest_error(user):
    panel = user.view.gcm
    assert cells(panel.table, "gcm") == ["25.0%", "10.0%"]
    user.push(panel.tabs.buttons["specimens"])
    user.click_row(panel.table, 1)
    assert (user.workspace.item, user.workspace.landmark) == ("s1", "tip")


def test_a_run_can_be_chosen_removed_and_brought_back(user):
    panel = user.view.gcm
    user.push(panel.tabs.buttons["runs"])
    user.click_row(panel.table, 1)
    assert figures(user) == ["0.000%", "0.000 units", "0.000 units", "0.000 σ", "0.000%"]
    user.push(panel.remove)
    assert figures(user)[0] == "17.5%"
    assert cells(panel.table, "Run") == ["arclength"]
    user.press("Ctrl+Z")
    user.settle()
    assert cells(panel.table, "Run") == ["arclength", "perfect"]


def test_the_sigma_floor_is_set_in_the_panel(user):
    user.push(user.view.gcm.settings)
    user.dialog.floor.setFocus()
    user.dialog.floor.selectAll()
    user.type("50")
    user.press("Return")
    assert figures(user)[3] == "0.350 σ"
    assert "4 terms are at the σ floor" in user.view.gcm.figures.sigma.text()


def test_a_name_in_the_legend_singles_that_annotator_out(user):
    user.click_row(user.view.legend.list, 0)
    assert user.view.layer.singled_out == "<b>bob"
    user.click_row(user.view.legend.list, 0)
    assert user.view.layer.singled_out == ""


def test_each_curve_is_scored_on_its_own(launch, make_project):
    vein = Curve([[0, 10], [50, 10]], closed=False)
    records = [*shapes(LINES, ("tip", "base")), *MARKS, Landmark("fork", "fork", 2, "vein")]
    for item, x in (("s0", 10), ("s1", 15)):
        records += [ItemCurve(item, "vein", vein), LandmarkMark(item, "ann", "fork", x, 10)]
    user = launch(make_project(records))
    QTest.keyClick(review(user).gcm.curves, Qt.Key.Key_Down)
    assert figures(user)[:2] == ["10.0%", "5.00 units"]


def test_a_free_landmark_gets_an_ellipse_and_no_gcm(launch, make_project):
    places = {"a": (-2, 0), "b": (2, 0), "c": (0, 1), "d": (0, -1), "e": (0, 0)}
    marks = [LandmarkMark("i", name, "eye", *place) for name, place in places.items()]
    view = review(launch(make_project([Item("i", "i"), Landmark("eye", "eye"), *marks])))
    reach = np.abs(view.layer.review.spreads["eye"].ellipse).max(axis=0)
    assert reach == pytest.approx([2**0.5, 0.5**0.5])
    assert not view.gcm.isVisible()


def test_an_outlier_is_excluded_with_a_reason_and_the_correction_withdrawn(launch, make_project):
    places = {"a": 0.2, "b": 0.21, "c": 0.22, "d": 0.8}
    marks = [mark(LINES, 0, name, place) for name, place in places.items()]
    user = launch(make_project([*shapes(LINES), *marks]))
    queue = review(user).queue
    user.press("Space")
    assert cells(queue.table, "Annotator") == ["d"]
    queue.reason.setFocus()
    user.type("slip")
    user.press("Return", "E")
    user.settle()
    assert (queue.outliers, landmark_truth(user.study).n[0, 0]) == ([], 3)
    user.push(queue.pages.buttons["corrections"])
    assert cells(queue.table, "Reason") == ["slip"]
    user.click_row(queue.table, 0)
    user.push(queue.withdraw)
    user.settle()
    assert (len(queue.outliers), landmark_truth(user.study).n[0, 0]) == (1, 4)


def test_an_override_and_leaving_someone_out_move_the_consensus(user):
    user.press("N", "O")
    user.click(40, 0)
    user.click_row(user.view.legend.list, 0)
    user.page.canvas.setFocus()
    user.press("Shift+E")
    user.settle()
    assert list(map(float, cells(user.view.consensus.table, "Mean x"))) == [40, 80]


def test_one_of_many_annotators_is_found_by_name(launch, make_project):
    marks = [mark(LINES, 0, f"annotator {number}", 0.2) for number in range(30)]
    user = launch(make_project([*shapes(LINES), *marks]))
    legend = review(user).legend
    legend.search.setFocus()
    user.type("R 27")
    user.press("Return")
    assert legend.singled_out == "annotator 27"
    assert sum(not legend.list.isRowHidden(row) for row in range(30)) == 1
    user.press("Shift+E")
    assert user.study.catalogue.left_out == {"annotator 27"}


def test_marks_with_no_image_or_curve_open_in_review(launch, make_project):
    records = [Item("a", "a"), Landmark("eye", "eye"), LandmarkMark("a", "bob", "eye", 1.0, 2.0)]
    assert launch(make_project(records)).page.entry.tab == "Review"
