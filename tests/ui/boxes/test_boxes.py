import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gcm_studio.model.records import BoxClass, Finished, Item
from gcm_studio.project.boxes.box_changes import BoxState, is_finished, own_boxes
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.findings import Verdict
from tests.support.box_studies import box, run_of

SHIFT = Qt.KeyboardModifier.ShiftModifier
NEAR, FAR = (20, 20, 60, 60), (120, 100, 180, 160)


def images(classes=("cat", "dog")):
    for order, name in enumerate("abc"):
        yield Item(name, name, order, width=200, height=200)
    for order, name in enumerate(classes):
        yield BoxClass(name, name, order)


def drawn(user, item="a", annotator="ann"):
    return [BoxState.of(own) for own in own_boxes(user.study, item, annotator)]


def draw(user, corners):
    user.drag(corners[:2], corners[2:])


def shown_map(user):
    user.settle()
    card = getattr(user.view, "score", None) or user.view.panel
    return card.value.figure.text()


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


@pytest.fixture
def user(launch, make_project):
    return launch(make_project(images()))


def test_a_drag_or_two_clicks_draw_a_box_of_the_chosen_class_inside_the_image(user):
    user.drag((60, 60), (20, 20))
    user.press("2")
    user.click(120, 100)
    user.click(205, 160)
    assert drawn(user) == [BoxState("cat", NEAR), BoxState("dog", (120, 100, 200, 160))]


def test_a_box_can_be_drawn_inside_another_without_moving_it(user):
    draw(user, FAR)
    draw(user, (130, 110, 150, 130))
    user.click(160, 140, SHIFT)
    user.click(170, 150)
    assert [state.corners for state in drawn(user)] == [
        FAR,
        (130, 110, 150, 130),
        (160, 140, 170, 150),
    ]


def test_escape_and_a_flat_drag_leave_no_box(user):
    user.click(20, 20)
    user.press("Esc")
    user.drag((20, 80), (60, 80))
    assert drawn(user) == []


def test_a_selected_box_is_resized_moved_nudged_relabelled_flagged_and_deleted(user):
    draw(user, NEAR)
    user.click(40, 40)
    user.drag((60, 60), (70, 80))
    user.drag((20, 50), (10, 55))
    assert drawn(user)[0].corners == (10, 20, 70, 80)
    user.drag((40, 40), (45, 50))
    user.press("Right", "Shift+Up", "2", "X")
    user.push(user.view.inspector.crowd)
    edited = [BoxState("dog", (16, 20, 76, 80), difficult=True, crowd=True)]
    assert drawn(user) == edited
    user.press("Del")
    assert drawn(user) == []
    user.press("Ctrl+Z")
    assert drawn(user) == edited


def test_moving_on_finishes_only_an_image_that_was_drawn_on(user):
    draw(user, NEAR)
    user.press("D", "D")
    assert [is_finished(user.study, item, "ann") for item in "abc"] == [True, False, False]
    user.press("Return")
    assert user.view.finish_button.text() == "Finished, no objects"
    assert box_truth(user.study, "c").scored
    user.push(user.view.finish_button)
    assert not box_truth(user.study, "c").scored


def test_classes_are_made_by_the_first_box_and_then_renamed_added_and_retired(launch, make_project):
    user = launch(make_project(images(classes=())))
    draw(user, NEAR)
    classes = user.view.classes

    def names():
        return [classes.list.item(row).text() for row in range(classes.list.count())]

    assert names() == ["object"]
    user.push(classes.rename_button)
    user.type("<b>fox")
    user.press("Return")
    user.qtbot.waitUntil(lambda: user.study.classes[drawn(user)[0].label].name == "<b>fox")
    classes.new_name.setFocus()
    user.type("hen 2")
    user.press("Return")
    draw(user, FAR)
    assert user.study.classes[drawn(user)[1].label].name == "hen 2"
    user.push(classes.retire_button)
    assert names() == ["<b>fox"]
    assert len(drawn(user)) == 2


def test_two_annotators_and_a_correction_move_the_map_and_survive_reopening(launch, make_project):
    folder = make_project(images(), [run_of(((22, 20, 62, 60), 0.9), (FAR, 0.8))])
    user = launch(folder)
    user.open_tab("Compare")
    user.push(user.view.panel.metrics.buttons["voc07"])
    user.open_tab("Mark")
    assert shown_map(user) == "undefined"
    draw(user, NEAR)
    draw(user, (100, 10, 140, 50))
    user.press("Return")
    assert shown_map(user) == "0.5455"  # one of two found first: 6/11

    user.become("bob")
    draw(user, (24, 20, 64, 60))
    assert shown_map(user) == "0.5455"
    user.press("D", "A")
    assert shown_map(user) == "1.0000"  # the box that ann alone drew is now disputed

    user.open_tab("Review")
    assert cells(user.view.table.table) == [
        ["cat", "Disputed", "ann", "1", "–", "–", "–", "–"],
        ["cat", "Consensus", "ann, bob", "2", "2.8 px", "0.0 px", "2.8 px", "0.0 px"],
    ]
    user.settle()
    user.press("Space", "Return")
    assert shown_map(user) == "0.5455"

    user.open_tab("Compare")
    user.press("F")
    draw(user, FAR)
    assert shown_map(user) == "0.6364"  # two of three: 7/11
    user.press("Ctrl+Z")
    assert shown_map(user) == "0.5455"
    user.quit()

    user = launch(folder, "bob")
    assert shown_map(user) == "0.5455"
    truth = box_truth(user.study, "a")
    assert [true.corners for true in truth.boxes] == [(22, 20, 62, 60), (100, 10, 140, 50)]
    assert (len(drawn(user)), len(drawn(user, annotator="bob"))) == (2, 1)


@pytest.fixture
def reviewer(launch, make_project):
    boxes = [box(NEAR), box(FAR), box(NEAR, "bob"), box(NEAR, item="c")]
    finished = [Finished(item, who) for item in "ac" for who in ("ann", "bob")]
    run = run_of(((20, 20, 60, 50), 0.9), (FAR, 0.8, "c"), (NEAR, 0.7, "b"))
    return launch(make_project([*images(), *boxes, *finished], [run]), "lead")


def test_space_steps_through_disputes_and_a_rejection_can_be_withdrawn(reviewer):
    reviewer.open_tab("Review")
    reviewer.settle()
    reviewer.press("Space", "Space")
    assert reviewer.workspace.item == "c"
    reviewer.press("Del")
    reviewer.push(reviewer.view.queue.pages.buttons["details"])
    assert cells(reviewer.view.table.table)[0][1] == "Excluded by lead"
    reviewer.click_row(reviewer.view.table.table, 0)
    reviewer.push(reviewer.view.table.withdraw)
    assert len(box_truth(reviewer.study, "c").disputed) == 1
    assert reviewer.study.annotators == ["ann", "bob"]


def test_leaving_someone_out_and_the_settings_change_the_consensus(reviewer):
    reviewer.open_tab("Review")
    team = reviewer.view.team.list
    team.setCurrentRow(1)
    team.setFocus()
    QTest.keyClick(team, Qt.Key.Key_Select)
    assert {true.corners for true in box_truth(reviewer.study, "a").boxes} == {NEAR, FAR}
    reviewer.view.settings.share.setFocus()
    reviewer.press("Up")
    assert reviewer.study.settings.box_min_share == 0.35


def test_the_ranked_table_follows_the_slider_and_leads_to_its_box(reviewer):
    reviewer.open_tab("Compare")
    view = reviewer.view
    assert shown_map(reviewer) == "0.6000"  # an IoU of 0.75 passes six of COCO's ten thresholds
    assert cells(view.ranked.table) == [
        ["1", "a", "TP", "0.900", "0.750", "1.000", "1.000", "1.000"],
        ["2", "c", "FP", "0.800", "0.000", "0.500", "1.000", "1.000"],
    ]
    assert "1 detection on images with no truth" in view.panel.notes.text()
    assert view.panel.curve.points.getData()[1].tolist() == [1] * 11

    view.panel.iou.setValue(80)
    reviewer.settle()
    assert sorted(shown.tag for shown in view.layer.boxes) == ["FP cat 0.90", "Missed cat"]
    assert view.progress("a").text == "1 FP, 1 missed"
    reviewer.click(40, 55)
    reviewer.drag((40, 60), (40, 50))
    assert shown_map(reviewer) == "1.0000"
    assert [finding.verdict for finding in view.findings.findings] == [Verdict.TRUE]

    reviewer.click_row(view.ranked.table, 1)
    assert (reviewer.workspace.item, view.highlighted.corners) == ("c", FAR)


@pytest.mark.parametrize("records", [(), (Item("a", "a"),)], ids=["empty", "no image"])
def test_every_view_works_with_nothing_to_show(launch, make_project, records):
    user = launch(make_project(records))
    for tab in ("Mark", "Review", "Compare"):
        user.open_tab(tab)
        user.press("Space", "Del", "1", "N", "X", "Left", "Esc")
        assert shown_map(user) == "–"
        draw(user, NEAR)
    assert len(user.study.data("a").boxes) == len(records)
