import pytest

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Item
from gcm_studio.project.analysis.landmarks import landmark_statistics
from gcm_studio.project.images.scales import typed_millimetres
from gcm_studio.ui.review.landmarks.consensus_table import ConsensusTable
from tests.support.landmark_studies import line, mark, shapes
from tests.ui.review.landmarks.test_review_landmarks import cells

LINES = [line(100), line(200)]
MARKS = [
    mark(LINES, k, annotator, position)
    for k, positions in enumerate([(0.2, 0.3), (0.4, 0.6)])
    for annotator, position in zip(("ann", "bob"), positions, strict=True)
]


def scales(user):
    return [item.scale for item in user.study.items.values()]


def measure(user, start, end, length):
    user.window.commands["set_scale"].trigger()
    user.click(*start)
    user.click(*end)
    user.type(length)


def test_two_clicks_and_a_length_scale_one_item_or_all(launch, make_project):
    folder = make_project([Item(name, name, k) for k, name in enumerate("abc")])
    user = launch(folder)
    measure(user, (100, 100), (400, 500), "2,5 cm")
    user.press("Return")
    assert scales(user) == [pytest.approx(0.05), None, None]
    user.press("D")
    user.drag((0, 0), (200, 0))
    user.drag((200, 0), (250, 0))
    user.push(user.view.panel.unscaled)
    assert scales(user) == pytest.approx([0.05, 0.1, 0.1])
    user.push(user.view.panel.all)
    assert scales(user) == pytest.approx([0.1] * 3)
    user.press("Ctrl+Z", "Delete")
    user.quit()
    assert scales(launch(folder)) == [pytest.approx(0.05), None, pytest.approx(0.1)]


def test_a_bad_length_is_explained_and_keeps_the_points(launch, make_project):
    user = launch(make_project([Item("a", "a")]))
    measure(user, (0, 0), (100, 0), "ten")
    user.press("Return")
    assert "not a number" in user.view.panel.problem.text()
    assert scales(user) == [None]
    user.press("Ctrl+A")
    user.type("10")
    user.press("Return")
    assert scales(user) == [pytest.approx(0.1)]


@pytest.mark.parametrize("text", ["", "0", "-3", "inf", "nan", "1,000", "5 ft"])
def test_a_length_that_is_not_plainly_one_is_refused(text):
    with pytest.raises(StudioError, match="length"):
        typed_millimetres(text)


def test_lengths_are_in_mm_wherever_all_their_items_have_a_scale(launch, make_project):
    user = launch(make_project([*shapes(LINES), *MARKS]))

    def geodesic():
        user.open_tab("Review")
        user.settle()
        return user.view.gcm.figures.values["geodesic"]

    measure(user, (0, 0), (100, 0), "10")
    user.press("Return")
    assert geodesic().text() == "37.5 units"  # a quarter of each line
    assert "1 of the 2 specimens or images has no scale" in geodesic().toolTip()
    assert cells(user.window.findChild(ConsensusTable).table, "SD, mm") == ["0.707"]
    assert "no scale" in landmark_statistics(user.study).notes[0]
    user.press("D")
    measure(user, (0, 0), (200, 0), "100")
    user.press("Return")
    assert geodesic().text() == "13.8 mm"  # the mean of 2.5 and 25
    user.press("N")
    assert "SD 14.1 mm" in user.page.prompt_bar.hint.text()
    assert landmark_statistics(user.study).unit == "mm"
    assert set(user.workspace.data.marks) == set(MARKS[2:])
