from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, ItemField, Landmark, LandmarkMark, ProtocolCurve, Trace
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.items.field_groups import field_groups
from gcm_studio.project.shape_space.space import ShapeOptions, shape_space
from gcm_studio.ui.shape_space.compact_panel import ShapeSpacePanel
from gcm_studio.ui.shape_space.legend import marker_groups
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from tests.ui.user import LEFT, NONE, PLAIN

BASE = np.array([(20, 20), (100, 15), (150, 50), (110, 90), (40, 80), (70, 45)], dtype=float)
GROUPS = ("<b>narrow", "wide")


def specimens(count=12, annotators=("ann",), image=""):
    """The odd ones are wider."""
    random = np.random.default_rng(1)
    records = [Landmark(f"p{n}", f"point {n}", n) for n in range(len(BASE))]
    for k in range(count):
        records += [
            Item(f"s{k}", f"fish {k}", k, image, 240, 120),
            ItemField(f"s{k}", "form", GROUPS[k % 2]),
            ItemField(f"s{k}", "length", str(100 + k), 1),
        ]
        shape = random.normal(BASE * (1 + 0.3 * (k % 2), 1), 1.5)
        for who in annotators:
            points = enumerate(random.normal(shape, 0.3).tolist())
            records += [LandmarkMark(f"s{k}", who, f"p{n}", x, y) for n, (x, y) in points]
    return records


def open_space(launch, folder):
    user = launch(folder)
    user.open_page("Shape space")
    user.settle()
    return user


def mouse(plot, kind, place, button=NONE, buttons=NONE):
    surface, pixel = plot.plot.viewport(), plot.pixel_of(place)
    event = QMouseEvent(kind, pixel, surface.mapToGlobal(pixel), button, buttons, PLAIN)
    QApplication.sendEvent(surface, event)


def stroke(plot, *places):
    mouse(plot, QEvent.Type.MouseButtonPress, places[0], LEFT, LEFT)
    for place in places:
        mouse(plot, QEvent.Type.MouseMove, place, NONE, LEFT)
    mouse(plot, QEvent.Type.MouseButtonRelease, places[-1], LEFT)


def pick(user, chooser, key):
    QTest.mouseClick(chooser, LEFT)
    chooser.view().setCurrentIndex(chooser.model().index(chooser.findData(key), 0))
    QTest.keyClick(chooser.view(), "\r")
    user.settle()


def drawn(item):
    return np.column_stack(item.getData())


def test_pointing_shows_the_photograph_and_a_click_opens_it(launch, make_project, tmp_path):
    Image.new("RGB", (240, 120), (200, 30, 30)).save(tmp_path / "fish.png")
    user = open_space(launch, make_project(specimens(12, ("ann", "bo"), "../fish.png")))
    area, space = user.view.area, user.view.live.result.space
    origin = area.scatter.pixel_of((0, 0))
    across, up = (area.scatter.pixel_of(place) - origin for place in np.eye(2))
    assert across.x() == pytest.approx(-up.y(), rel=1e-3)
    assert drawn(area.scatter.repeats) == pytest.approx(space.repeats.scores[:, :2])
    assert len(space.repeats.row) == 24
    row = int(space.scores[:, 1].argmax())
    mouse(area.scatter, QEvent.Type.MouseMove, space.scores[row, :2])
    user.settle()
    assert area.card.name.text() == f"fish {row}"
    assert area.card.picture.pixmap().toImage().pixelColor(116, 100).name() == "#c81e1e"
    assert drawn(user.view.deformation.points) == pytest.approx(space.aligned[row])
    stroke(area.scatter, space.scores[row, :2])
    assert (user.page.entry.tab, user.workspace.item) == ("Review", f"s{row}")


def test_a_lasso_makes_the_subset_which_is_remembered_and_can_be_left(launch, make_project):
    folder = make_project(specimens())
    user = open_space(launch, folder)
    scatter, scores = user.view.area.scatter, user.view.live.result.space.scores
    far = 1.04 * np.abs(scores[:, 0]).max() * np.sign(scores[1, 0])
    stroke(scatter, (0, -0.05), (far, -0.05), (far, 0.05), (0, 0.05))
    user.settle()
    wide = [f"s{k}" for k in range(1, 12, 2)]
    assert list(user.workspace.subset.items) == list(user.view.live.result.space.items) == wide
    user.quit()
    user = launch(folder)
    bar = user.page.prompt_bar.subset_bar
    assert (bar.rule.text(), bar.count.text()) == ("Lasso", "Subset: 6 of 12")
    user.push(bar.button)
    QApplication.activePopupWidget().close()
    user.push(bar.clear)
    assert len(user.workspace.subset.items) == 12


def test_the_grid_shows_a_place_or_group_means_magnified(launch, make_project):
    user = open_space(launch, make_project(specimens()))
    area, panel, space = user.view.area, user.view.deformation, user.view.live.result.space
    stroke(area.scatter, (0.01, 0.02))
    QApplication.sendEvent(area.scatter.plot.viewport(), QEvent(QEvent.Type.Leave))
    user.settle()
    assert drawn(panel.points) == pytest.approx(space.shape_at({0: 0.01, 1: 0.02}))
    pick(user, area.field, "form")
    assert area.legend.entries.item(0).text() == "<b>narrow  (6)"
    pick(user, panel.start, GROUPS[0])
    user.click_row(area.legend.entries, 1)
    panel.magnify.setValue(2)
    user.settle()
    narrow, wide = space.aligned[::2].mean(axis=0), space.aligned[1::2].mean(axis=0)
    assert drawn(panel.points) == pytest.approx(2 * wide - narrow, abs=2e-3)
    pick(user, area.field, "length")
    assert (area.legend.low.text(), area.legend.high.text()) == ("100", "111")
    pick(user, area.across, "1")
    assert area.scatter.targets[:, 0] == pytest.approx(space.scores[:, [1, 0]])


@pytest.mark.slow
def test_swapped_landmarks_are_fixed_in_one_step(launch, make_project):
    user = open_space(launch, make_project(specimens(20)))
    first, second = user.study.data("s4").marks[:2]
    swapped = [
        LandmarkMark("s4", "ann", one.landmark, *other.point)
        for one, other in ((first, second), (second, first))
    ]
    user.workspace.apply(Change("swap", put=tuple(swapped)))
    user.settle()
    panel, live = user.view.outliers, user.view.live
    user.click_row(panel.table, 0)
    assert (panel.outlier.name, panel.outlier.cause) == ("fish 4", "swap")
    user.push(panel.fix)
    user.settle()
    assert live.result.space.distances[4] < 0.1
    user.press("Ctrl+Z")
    user.settle()
    assert live.result.space.distances[4] > 0.3


@pytest.mark.slow
def test_too_few_specimens_say_so_and_absent_landmarks_can_be_estimated(launch, make_project):
    user = open_space(launch, make_project(specimens(6)))
    area = user.view.area
    user.workspace.apply(Change("absent", put=(LandmarkMark("s0", "ann", "p5"),)))
    user.push(area.kinds.buttons["overlay"])
    user.settle()
    assert (len(area.overlay.targets), "fish 0" in area.notes.toolTip()) == (5, True)
    pick(user, area.options.missing, "estimate")
    assert (len(area.overlay.targets), len(drawn(area.overlay.estimated))) == (6, 1)
    user.workspace.choose_subset([("length", "101")])
    user.settle()
    assert area.empty.isVisible()
    assert "specimens" in area.empty.text.text()
    assert not user.view.side.isVisible()


@pytest.mark.slow
def test_figures_are_saved(launch, make_project, tmp_path, monkeypatch):
    user = open_space(launch, make_project(specimens()))
    pick(user, user.view.area.field, "form")
    answers = [("pca", "SVG drawing (*.svg)"), ("all", "PNG image (*.png)"), ("grid.svg", "")]
    for action, (name, form) in zip(user.view.area.figures.actions(), answers, strict=True):
        answer = (str(tmp_path / name), form)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, given=answer: given)
        action.trigger()
        user.settle()
    assert GROUPS[0] in "".join(ElementTree.parse(tmp_path / "pca.svg").getroot().itertext())
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "grid.svg").exists()


def test_the_scatter_in_mark_follows_a_drag_and_hides_when_marking_is_blind(launch, make_project):
    user = launch(make_project(specimens()))
    user.open_tab("Mark")
    user.settle()
    panel = user.view.side.findChild(ShapeSpacePanel)
    assert panel.isVisible()
    before = drawn(panel.scatter.current)
    x, y = user.workspace.data.marks[0].point
    user.drag((x, y), (x + 5, y + 40))
    user.settle()
    assert np.hypot(*(drawn(panel.scatter.current) - before).T) > 0.1
    assert "Outlier" in panel.standing.text()
    user.workspace.apply(Change("blind", put=(setting("blind", True),)))
    user.settle()
    assert not panel.isVisible()


def test_repeats_are_worked_out_once_the_scatter_in_mark_is_unfolded(launch, make_project):
    user = launch(make_project(specimens(12, ("ann", "bo"))))
    user.workspace.preferences.set("shape_space_panel", "folded")
    user.open_tab("Mark")
    user.workspace.apply(Change("delete", delete=(user.workspace.study.data("s5").marks[0],)))
    user.settle()
    panel, live = user.view.side.findChild(ShapeSpacePanel), user.workspace.shared(LiveShapeSpace)
    assert "from the mean" in panel.standing.text()
    assert len(live.result.space.repeats.row) == 0
    QTest.mouseClick(panel.fold, LEFT)
    user.settle()
    assert len(drawn(panel.scatter.repeats)) == 22
    assert len(drawn(panel.scatter.current)) == 1


@pytest.mark.parametrize("field", ["form", "length"])
def test_a_subset_keeps_each_specimens_colour_and_marker(field):
    def looks(study):
        items = list(study.items)
        markers = marker_groups(field_groups(study, items, field))
        return {items[row]: (one.colour.name(), one.symbol) for one in markers for row in one.rows}

    whole = Study.of(specimens())
    assert looks(whole.subset(["s1", "s3"])) == {item: looks(whole)[item] for item in ("s1", "s3")}


def test_traces_on_anothers_landmarks_are_no_repeat():
    records = [*specimens(), ProtocolCurve("c", "back", 0, start="p0", end="p2", points=3)]
    records += [Trace(f"s{k}", "bo", "c", (20, 20, 60, -k, 150, 50)) for k in range(12)]
    for missing in ("omit", "estimate"):
        repeats = shape_space(Study.of(records), ShapeOptions(missing=missing)).repeats
        assert (len(repeats.row), repeats.incomplete) == (0, 0)


def test_procrustes_coordinates_are_exported_as_the_plot_has_them(launch, make_project, tmp_path):
    records = [*specimens(), ProtocolCurve("c", "back", 0, start="p0", end="p2", points=3)]
    records += [Trace(f"s{k}", "ann", "c", (20, 20, 60 + 4 * k, -k, 150, 50)) for k in range(12)]
    records.remove(next(one for one in records if getattr(one, "landmark", "") == "p5"))
    user = open_space(launch, make_project(records))
    pick(user, user.view.area.options.sliding, "bending")
    pick(user, user.view.area.field, "form")
    user.push(user.view.area.kinds.buttons["overlay"])
    user.view.area.overlay.grab()
    user.press("Ctrl+E")
    dialog = user.dialog
    dialog.choose("procrustes")
    assert (dialog.sliding.choice, dialog.reflect.isVisible()) == ("bending", False)
    pick(user, dialog.missing, "estimate")
    dialog.path.setText(str(tmp_path / "aligned.tps"))
    user.push(dialog.go)
    user.settle()
    if dialog.anyway.isVisible():
        user.push(dialog.anyway)
        user.settle()
    lines = (tmp_path / "aligned.tps").read_text().splitlines()
    written = np.loadtxt([line for line in lines if "=" not in line]).reshape(12, 9, 2)
    expected = shape_space(user.study, ShapeOptions(sliding="bending", missing="estimate"))
    assert np.abs(written) == pytest.approx(np.abs(expected.aligned), abs=1e-5)
