import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, Landmark
from gcm_studio.project.correspondences.orienting import is_fixed, orientation_of
from gcm_studio.project.correspondences.runs import arclength_run
from gcm_studio.project.gcm.terms import Term
from tests.support.landmark_studies import blob, mark, run_on, shapes
from tests.ui.user import LEFT, NONE, PLAIN

OUTLINE = blob(np.random.default_rng(1), closed=True)
EVEN = np.arange(32) / 32
TIPS = (0.30, 0.32, 0.40)


def move(widget, pixel, buttons=NONE):
    place = QPointF(*pixel)
    kind = QEvent.Type.MouseMove
    event = QMouseEvent(kind, place, widget.mapToGlobal(place), NONE, buttons, PLAIN)
    QApplication.sendEvent(widget, event)


def click(user, widget, pixel):
    QTest.mouseClick(widget, LEFT, pos=QPoint(*np.round(pixel).astype(int)))
    user.settle()


def open_page(user, title):
    user.push(user.view.tabs.buttons[title])
    user.settle()
    return user.view.page


def choose_run(user, row):
    user.click_row(user.view.runs.table, row)
    user.settle()


def put_beside(user, steps):
    user.view.beside.setFocus()
    user.press(*["Down"] * steps)
    user.settle()


def pixel_in_grid(grid, lane, item, position):
    run, corner = grid.runs[lane].aligned, grid.area(lane, grid.items.index(item)).topLeft()
    pixel = grid.cells[lane, item].viewport.to_screen(run.place(run.row[item], position))
    return pixel + np.array(corner.toTuple())


def title(user):
    return user.page.prompt_bar.title.text()


@pytest.fixture
def compare(launch, make_project):
    def open_compare(records, runs=()):
        user = launch(make_project(records, runs))
        user.open_tab("Compare")
        user.settle()
        return user

    return open_compare


@pytest.fixture
def user(compare):
    """Three copies of one outline. `even` reads all alike, and `true` follows the tips."""
    curves = [OUTLINE] * 3
    marks = [mark(curves, k, "ann", at) for k, at in enumerate(TIPS)]
    marks += [mark(curves, k, "ann", at, "base") for k, at in enumerate((0.80, 0.82, 0.84))]
    runs = [
        run_on(curves, [EVEN] * 3, "even", created=1.0),
        run_on(curves, [(EVEN + tip) % 1 for tip in TIPS], "true", created=2.0),
    ]
    user = compare([*shapes(curves, ("tip", "base")), *marks], runs)
    choose_run(user, 1)
    return user


def test_hovering_over_one_specimen_finds_the_point_on_the_others_under_both_runs(user):
    put_beside(user, 2)
    grid = user.view.page.grid
    move(grid.viewport(), pixel_in_grid(grid, 0, "s0", 0.5))

    markers = grid.markers()
    assert markers[0, "s2"] == pytest.approx(pixel_in_grid(grid, 0, "s2", 0.5), abs=1.5)
    assert markers[1, "s2"] == pytest.approx(pixel_in_grid(grid, 1, "s2", 0.6), abs=1.5)
    assert title(user) == "shape 0: point 17 of 32 in even, point 7 of 32 in true"
    user.push(user.view.page.worst_first)
    assert grid.items == ["s2", "s0", "s1"]


def test_space_steps_through_the_worst_and_a_click_opens_a_pair(user):
    user.press("Space")
    user.settle()
    page = user.view.page
    assert page.term == Term("s0", "s2", "tip")
    assert title(user) == "Worst 1 of 6: tip lands off by 10.00% in even"
    assert page.targets[0].side.offsets == pytest.approx([0.10, 0.04])
    user.press("Space")
    assert (page.term, user.workspace.item) == (Term("s2", "s0", "tip"), "s0")
    user.press("Shift+Space", "N", "+")
    assert page.term == Term("s0", "s2", "base")
    assert page.targets[0].side.reach == pytest.approx(0.06)

    by_shape, by_landmark = page.maps.by_shape[0], page.maps.by_landmark[0]
    assert by_shape.matrix.errors[2, :2] == pytest.approx([0.07, 0.05])
    click(user, by_shape, by_shape.cell(2, 1).center().toTuple())
    assert page.term == Term("s1", "s2", "tip")
    click(user, by_shape, by_shape.cell(1, 1).center().toTuple())
    assert page.term == Term("s1", "s2", "tip")
    click(user, by_landmark, by_landmark.cell(0, 1).center().toTuple())
    put_beside(user, 2)
    assert title(user) == "base lands off by 4.00% in even, 6.00% in true"
    assert by_landmark.matrix.largest == pytest.approx(0.09)
    assert page.maps.by_landmark[1].matrix.largest == pytest.approx(0.09)
    user.push(page.one_scale)
    assert page.maps.by_landmark[1].matrix.largest == pytest.approx(0.06)
    user.push(page.marks)
    assert (user.page.entry.tab, user.workspace.item) == ("Review", "s0")


def test_a_drag_over_the_start_chooses_the_stretch_shown_on_every_specimen(user):
    page = open_page(user, "Stretch")
    QTest.mousePress(page.picker, LEFT, pos=QPoint(*page.picker.pixel_at(0.875).astype(int)))
    for position in (0.95, 0.125):
        move(page.picker, page.picker.pixel_at(position), LEFT)
    QTest.mouseRelease(page.picker, LEFT)
    user.settle()

    assert (page.first.value(), page.last.value()) == (29, 5)
    assert page.grid.cells[0, "s1"].trace.positions[[0, -1]] == pytest.approx([0.875, 1.125])


def test_the_gamma_plot_the_sliders_and_the_measures_show_the_chosen_run(compare):
    curves = [OUTLINE] * 3
    bent = EVEN + 0.05 * np.sin(2 * np.pi * EVEN)
    user = compare(shapes(curves), [run_on(curves, [EVEN, EVEN, bent])])
    choose_run(user, 1)

    gamma = open_page(user, "γ plots").plots[0]
    spot = gamma.plot.mapFromScene(gamma.plot.getViewBox().mapViewToScene(QPointF(0.25, 4.5)))
    move(gamma.plot.viewport(), spot.toTuple())
    click(user, gamma.plot.viewport(), spot.toTuple())
    assert user.workspace.item == "s2"
    assert gamma.chosen.yData.max() == pytest.approx(5)

    page = open_page(user, "Model")
    model = user.view.comparison.shown[0].aligned.model
    page.modes[0].slider.setFocus()
    user.press("End")
    away = np.linalg.norm(page.shapes[0].points() - model.mean)
    assert away == pytest.approx(3 * np.sqrt(model.variances[0]))
    user.push(page.reset)
    assert page.shapes[0].points() == pytest.approx(model.mean)

    page = open_page(user, "Measures")
    alike, given = page.plots["compactness"].listDataItems()
    assert alike.yData == pytest.approx([0, 0], abs=1e-12)
    assert given.yData[-1] == pytest.approx(model.variances.sum())
    assert title(user) == "Shortest description: arclength"
    assert open_page(user, "Errors").empty.isVisible()


def test_a_start_a_direction_and_a_mirroring_are_fixed_by_hand_and_undone(user):
    before = arclength_run(user.study, "outline").positions
    grid = user.view.page.grid
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.area(0, 1).center())
    QTest.mouseDClick(grid.viewport(), LEFT, pos=grid.area(0, 1).center())
    user.settle()
    page = user.view.page

    click(user, page.picker, page.picker.pixel_at(0.6))
    user.push(page.reverse)
    user.push(page.mirror)
    user.settle()
    run = arclength_run(user.study, "outline")
    assert run.positions[1, 0] == pytest.approx(0.6, abs=0.005)
    assert np.diff(run.positions[1, :2]) == pytest.approx(-np.diff(before[1, :2]))
    assert (run.mirrored, title(user)) == (("s1",), "Taken as mirrored: 1 of 3")

    user.push(page.automatic)
    assert not is_fixed(orientation_of(user.study, "s1", "outline"))
    user.press("Ctrl+Z")
    assert orientation_of(user.study, "s1", "outline").mirrored
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert np.array_equal(arclength_run(user.study, "outline").positions, before)


def test_space_finds_a_specimen_that_was_taken_as_mirrored(compare):
    arc = blob(np.random.default_rng(1), closed=False)
    user = compare(shapes([arc, arc, Curve(arc.vertices * [-1, 1], closed=False), arc]))
    assert title(user) == "Specimens: 4, with 128 points each, 1 taken as mirrored"
    page = open_page(user, "Orient")
    user.press("Space")
    assert user.workspace.item == "s2"
    assert "Mirrored (automatic)" in page.facts.text()


def test_a_run_is_made_shown_removed_and_brought_back(user, qtbot):
    user.push(user.view.method.go)
    qtbot.waitUntil(lambda: user.view.comparison.shown[0].name == "elastic", timeout=60_000)
    user.push(user.view.runs.remove)
    user.settle()
    assert list(user.view.comparison.runs) == ["arclength", "even", "true"]
    assert not user.view.runs.remove.isEnabled()
    user.press("Ctrl+Z")
    user.settle()
    assert user.view.comparison.shown[0].name == "elastic"


def test_a_run_built_from_the_marks_is_not_named_the_best(compare):
    curves = [OUTLINE] * 3
    marks = [mark(curves, k, "ann", at) for k, at in enumerate(TIPS)]
    built = run_on(curves, [(EVEN + tip) % 1 for tip in TIPS], used_items=("s0", "s1", "s2"))
    user = compare([*shapes(curves), *marks], [built])
    open_page(user, "Measures")
    assert title(user).startswith("Lowest gcm: arclength.")


def test_the_benchmark_opens_from_the_runs(user):
    user.push(user.view.runs.benchmark)
    assert user.dialog.windowTitle() == "Benchmark"
    user.press("Esc")


def test_only_the_specimens_in_sight_are_drawn(compare):
    user = compare(shapes([OUTLINE] * 200))
    grid = user.view.page.grid
    assert (0, "s0") in grid.cells
    assert len(grid.cells) < 50
    user.workspace.go_to("s199")
    user.settle()
    assert (0, "s199") in grid.cells
    assert (0, "s100") not in grid.cells


def test_every_page_opens_on_a_single_specimen_and_on_runs_that_lack_specimens(compare):
    curves = [OUTLINE] * 3
    marks = [mark(curves, k, "ann", at) for k, at in enumerate(TIPS)]
    user = compare([*shapes(curves), *marks], [run_on(curves[:1], [[0.1, 0.4, 0.7]])])
    put_beside(user, 1)
    user.press("D")
    for names in (["arclength", "given"], ["given", "arclength"]):
        assert [run.name for run in user.view.comparison.shown] == names
        for page in user.view.tabs.buttons:
            assert open_page(user, page).isVisible()
        choose_run(user, 1)


def test_a_project_with_no_curves_says_what_to_do(compare):
    user = compare([Item("a", "a"), Landmark("tip", "tip")])
    assert user.page.entry.id == "compare_predictions"
    user.push(user.page.page_bar.pages["landmarks", "Compare"].buttons["compare"])
    user.settle()
    user.press("Space")
    advice = user.view.empty.text.text()
    assert "Make outlines" in advice
    assert "File > Import" in advice


def test_rounding_errors_stay_pale_and_runs_of_few_points_are_drawn_as_large(compare):
    curves = [OUTLINE] * 3
    marks = [mark(curves, k, "ann", 0.3 + k * 1e-9) for k in range(3)]
    user = compare([*shapes(curves), *marks], [run_on(curves, [EVEN] * 3, "even")])
    choose_run(user, 1)
    matrix = open_page(user, "Errors").maps.by_landmark[0].matrix
    assert 0 < matrix.errors.max() < matrix.largest / 1000

    overlays = open_page(user, "Model").overlays
    put_beside(user, 1)
    assert [one.run.aligned.count for one in overlays] == [32, 128]
    few, many = (np.ptp(one.pixels(one.run, one.run.aligned.model.mean)[:, 0]) for one in overlays)
    assert few == pytest.approx(many, rel=0.05)
