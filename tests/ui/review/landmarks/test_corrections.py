import pytest

from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, Finished, Item, Landmark
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import box
from tests.support.landmark_studies import line, mark, shapes
from tests.ui.review.landmarks.test_review_landmarks import cells

LINE = [line(100)]


def open_review(launch, folder):
    user = launch(folder, "lead")
    user.open_tab("Review")
    user.settle()
    return user


@pytest.fixture
def marked(launch, make_project):
    def open_with(**last):
        places = {"a": (0.2, 0.8), "b": (0.22, 0.82), "c": (0.24, 0.84), **last}
        marks = [
            mark(LINE, 0, name, place, landmark)
            for name, both in places.items()
            for landmark, place in zip(("tip", "base"), both, strict=True)
            if place is not None
        ]
        return open_review(launch, make_project([*shapes(LINE, ("tip", "base")), *marks]))

    return open_with


def means(user):
    user.settle()
    return landmark_truth(user.study).x[0].tolist()


def corrections(user, *titles):
    user.settle()
    user.push(user.view.queue.pages.buttons["corrections"])
    return list(zip(*(cells(user.view.queue.table, title) for title in titles), strict=True))


def test_a_swapped_pair_is_corrected_listed_once_and_withdrawn_whole(marked):
    user = marked(d=(0.86, 0.26))
    user.press("Space")
    assert user.view.prompt().title.startswith("Swapped pair")
    user.push(user.view.queue.buttons["swap"])
    assert means(user) == pytest.approx([23, 83])
    user.hover(26, 0)
    assert user.view.tool.caption == "d · tip · swapped by lead · 3.00 units from the mean"
    assert corrections(user, "Correction", "Annotator") == [("Swapped", "d")]
    user.click_row(user.view.queue.table, 0)
    user.push(user.view.queue.withdraw)
    assert user.study.data("s0").landmark_corrections == []


def test_any_clicked_mark_can_be_excluded_kept_and_swapped(marked):
    user = marked()
    assert user.view.queue.outliers == []
    user.click(24, 0)
    user.push(user.view.queue.buttons["exclude"])
    assert means(user) == pytest.approx([21, 82])
    user.press("K")
    assert means(user) == pytest.approx([22, 82])
    user.press("S")
    user.click(50, 0)
    assert user.view.prompt().title == "Click another mark of c"
    user.click(84, 0)
    assert means(user) == pytest.approx([42, 62])


def test_the_buttons_override_and_leave_out(marked):
    user = marked()
    user.click(24, 0)
    user.push(user.view.legend.leave_out)
    assert means(user) == pytest.approx([21, 81])
    assert user.view.legend.leave_out.text() == "Count again"
    user.push(user.view.queue.buttons["override"])
    user.click(30, 0)
    assert means(user) == pytest.approx([30, 81])
    assert user.view.layer.review.spreads["tip"].overridden
    user.press("M")
    assert corrections(user, "Correction", "Landmark") == [("Corrected to absent", "tip")]


def test_excluding_an_incomplete_set_takes_its_marks_out(marked):
    user = marked(d=(0.26, None))
    user.press("Space", "E")
    assert (means(user), user.view.queue.outliers) == (pytest.approx([22, 82]), [])


def test_box_disagreements_are_corrected_with_reasons_and_withdrawn(launch, make_project):
    near, wide, lone = (20, 20, 60, 60), (20, 20, 120, 60), (150, 10, 190, 50)
    boxes = [box(near), box(near, "bob"), box(wide, "cy"), box(lone, "bob")]
    finished = [Finished("a", who) for who in ("ann", "bob", "cy")]
    records = [Item("a", "a", width=200, height=100), BoxClass("cat", "cat"), *boxes, *finished]
    user = open_review(launch, make_project(records))
    queue = user.view.queue
    assert cells(queue.table, "Kind") == ["Disputed box", "Far from the others"]
    user.press("Space")
    queue.reason.setFocus()
    user.type("a kitten")
    user.press("Return", "K", "Space", "E")
    expected = [("Made true", "bob", "a kitten"), ("Excluded", "cy", "")]
    assert corrections(user, "Correction", "Annotator", "Reason") == expected
    assert queue.outliers == []

    def sizes():
        return {true.corners: true.n for true in box_truth(user.study, "a").boxes}

    assert (set(sizes()), sizes()[near]) == ({near, lone}, 2)
    user.click_row(queue.table, 1)
    user.press("K")
    assert (corrections(user, "Correction")[1], sizes()[near]) == (("Kept",), 3)
    user.click_row(queue.table, 0)
    user.push(queue.withdraw)
    assert sizes() == {near: 3}


def test_a_conflict_heads_the_queue_and_leaves_once_a_side_is_kept(launch, make_project):
    folder = make_project(shapes(LINE))
    with OpenProject.open(folder, "bo") as one, OpenProject.open(folder, "cy") as other:
        for project, name in ((one, "point"), (other, "apex")):
            project.apply(Change("rename", (Landmark("tip", name, 0, "outline"),)))
    user = open_review(launch, folder)
    assert cells(user.view.queue.table, "Kind") == ["Edit conflict"]
    user.press("Space", "K")
    user.click_row(user.dialog.table, 1)
    user.push(user.dialog.keep)
    user.settle()
    assert user.view.queue.outliers == []
