import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import (
    Assignment,
    Item,
    ItemCurve,
    Landmark,
    LandmarkMark,
    ProtocolCurve,
    Trace,
)
from gcm_studio.project.traces.curves import trace_curve

FRAME = Curve([[0, 0], [100, 0], [100, 100], [0, 100]], closed=True)
SULCUS = ProtocolCurve("s", "sulcus", 0, start="A", end="B", points=3)
RIM = ProtocolCurve("r", "rim", 1, closed=True)


def study(*more):
    for order, name in enumerate("ab"):
        yield from (Item(name, name, order), ItemCurve(name, "frame", FRAME))
    yield from (Landmark("A", "head", 0), Landmark("B", "tail", 1), *more)


def ends(annotator="ann", origin="clicked"):
    yield LandmarkMark("a", annotator, "A", 10, 50, origin=origin)
    yield LandmarkMark("a", annotator, "B", 90, 50, origin=origin)


def trace(user, curve="s", repeat=1):
    return user.study.data("a").traces_by("ann", repeat).get(curve)


def knots(user, curve="s"):
    return np.reshape(trace(user, curve).clicks, (-1, 2)).round(6).tolist()


def title(user):
    return user.page.prompt_bar.title.text()


def pick(chooser, key):
    chooser.choose(key)
    chooser.activated.emit(chooser.currentIndex())


def test_curves_follow_the_landmarks_and_can_be_corrected(launch, make_project):
    user = launch(make_project(study(SULCUS, RIM)))
    user.click(10, 50)
    user.click(90, 50)
    assert title(user) == "Curve 1 of 2: sulcus"
    user.click(30, 30)
    user.click(70, 30)
    assert knots(user) == [[10, 50], [30, 30], [70, 30], [90, 50]]
    assert user.view.progress("a").text == "3 of 4"
    user.click(90, 50)
    assert title(user) == "Curve 2 of 2: rim"
    for point in ((40, 70), (50, 90)):
        user.click(*point)
    user.press("Return")
    assert user.view.progress("a").text == "3 of 4"
    user.click(60, 70)
    user.click(40, 70)
    assert title(user) == "Every landmark and curve is marked"

    user.drag((90, 50), (95, 60))
    assert trace_curve(user.study, trace(user)).at(1) == pytest.approx([95, 60])
    user.drag((30, 30), (30, 20))
    user.click(50, 10)
    user.drag((70, 30), (70, 30), button=Qt.MouseButton.RightButton)
    assert knots(user) == [[10, 50], [30, 20], [50, 10], [95, 60]]
    user.press("Ctrl+Z")
    assert len(knots(user)) == 5
    user.press("M")
    assert trace(user).absent
    user.press("N", "N", "N", "Del")
    assert trace(user) is None
    assert len(knots(user, "r")) == 3


@pytest.mark.slow
def test_the_editor_adds_a_curve_and_refuses_an_unusable_one(launch, make_project):
    user = launch(make_project(study(*ends())))
    user.push(user.view.protocol.edit)
    user.push(user.view.pages.buttons["curves"])
    editor = user.view.curves
    user.push(editor.add)
    user.type("sulcus")
    user.press("Return")
    pick(editor.start, "A")
    pick(editor.end, "A")
    assert editor.end.choice == ""
    pick(editor.end, "B")
    editor.points.setValue(15)
    assert editor.list.item(0).text() == "sulcus, from 1 to 2, 15 points"
    user.click(50, 30)
    user.push(editor.done)
    assert user.view.progress("a").done == 1
    user.press("Ctrl+Z")
    assert title(user) == "Curve 1 of 1: sulcus"


def test_a_line_is_followed_between_imported_landmarks_as_ones_own(launch, make_project, tmp_path):
    y, x = np.mgrid[:100, :100] + 0.5
    from_vein = y - (50 - 8 * np.sin(np.pi * (x - 10) / 80))
    Image.fromarray((200 - 60 * np.exp(-(from_vein**2) / 3)).astype("u1")).save(tmp_path / "a.png")
    item = Item("a", "a", image=(tmp_path / "a.png").as_posix(), width=100, height=100)
    marks = ends("source", "imported")
    user = launch(make_project([item, Landmark("A", "A"), Landmark("B", "B", 1), SULCUS, *marks]))
    user.open_tab("Mark")
    user.press("W", "Return")
    assert trace_curve(user.study, trace(user)).at(0.5) == pytest.approx([50, 42], abs=0.5)


def test_a_repeat_shows_no_earlier_trace(launch, make_project):
    earlier = [Trace("a", name, "r", (10, 10, 20, 10, 20, 20)) for name in ("ann", "ben")]
    lists = [Assignment("a", "ann", 1, 0), Assignment("a", "ann", 2, 1)]
    user = launch(
        make_project([Item("a", "a"), ItemCurve("a", "frame", FRAME), RIM, *earlier, *lists])
    )
    user.open_tab("Mark")
    user.press("D")
    assert not user.view.tracer.tracing.curves
    user.click(50, 50)
    user.press("A", "Ctrl+Z", "Ctrl+Y")
    assert user.workspace.repeat == 2
    assert trace(user, "r", 2).clicks == pytest.approx((50, 50))
    assert trace(user, "r") == earlier[0]


def test_mark_fits_a_low_screen_with_curves_imported_marks_and_gcm(launch, make_project):
    records = [SULCUS, RIM, ProtocolCurve("t", "third", 2)]
    records += [Landmark(name, name, order, curve="frame") for order, name in enumerate("ABC")]
    for n, item in enumerate("abcd"):
        records += [Item(item, item, n), ItemCurve(item, "frame", FRAME)]
        places = {"A": (10 + n, 0), "B": (100, 50 + n * n), "C": (30, 100)}
        for name, place in places.items():
            records.append(LandmarkMark(item, "imported", name, *place, origin="imported"))
    user = launch(make_project(records))
    user.open_tab("Mark")
    user.settle()
    assert user.view.scores.isVisible()
    assert user.window.minimumSizeHint().height() <= 740
