import pytest
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, Finished, Setting
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.error_analysis.label_changes import label_changes
from gcm_studio.project.importing import import_into, plan_import
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.samples.catalogue import find_sample, sample_project
from tests.support.box_studies import box

FIRST, SECOND, NEW = (20, 20, 60, 60), (120, 100, 180, 160), (20, 120, 60, 160)
HEADER = "image,width,height,class,xmin,ymin,xmax,ymax\n"
ROWS = "a,200,200,cat,20,20,60,60\na,200,200,dog,120,100,180,160\nb,200,200,cat,5,5,50,50\n"


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels.csv").write_text(HEADER + ROWS)
    return tmp_path / "labels.csv"


@pytest.fixture
def folder(tmp_path, labels):
    import_into(tmp_path / "study.gcm", [labels])
    return tmp_path / "study.gcm"


def add(folder, *records):
    with OpenProject.open(folder) as project:
        project.add_import(records)


def truth(user, item="a"):
    return sorted(tuple(map(round, true.corners)) for true in box_truth(user.study, item).boxes)


def draw(user, corners):
    user.drag(corners[:2], corners[2:])


def choose(user, title):
    chooser = user.view.imported.chooser
    chooser.setCurrentIndex(chooser.findText(title))
    chooser.activated.emit(chooser.currentIndex())


def correct_three_ways(user):
    draw(user, NEW)
    user.click(40, 40)
    user.drag((40, 40), (100, 40))
    user.click(150, 130)
    user.press("Delete")
    return [NEW, (80, 20, 120, 60)]


def test_imported_boxes_are_shown_as_marked_and_a_drawn_one_joins_them(launch, folder):
    user = launch(folder)
    assert (user.view.progress("a").text, user.view.progress("a").done) == ("2 boxes", 1)
    draw(user, NEW)
    user.press("D")
    assert truth(user) == [FIRST, NEW, SECOND]
    assert user.study.annotators == ["imported"]
    user.press("Ctrl+Z")
    assert truth(user) == [FIRST, SECOND]
    assert not user.study.data("a").originals


def test_imported_boxes_bring_no_panel_to_landmarks(launch, folder):
    user = launch(folder)
    assert user.view.imported.isVisible()
    user.workspace.go_to(view="mark_landmarks")
    assert user.page.entry.id == "mark_landmarks"
    assert user.view.imported.isHidden()


def test_a_colleague_sees_who_corrected_and_restores_the_originals(launch, folder):
    user = launch(folder)
    imported = user.study.data("a").boxes
    corrected = correct_three_ways(user)
    user.quit()
    user = launch(folder, "bob")
    assert truth(user) == corrected
    assert user.view.imported.note.text() == "3 corrections here, by ann."
    user.push(user.view.imported.restore)
    assert user.study.data("a").boxes == imported
    assert not user.study.data("a").originals
    user.press("Ctrl+Z")
    assert truth(user) == corrected


def test_an_audit_lists_the_corrections(launch, folder):
    user = launch(folder)
    correct_three_ways(user)
    changes = sorted((one.change, one.reviewer) for one in label_changes(user.study))
    assert changes == [("added", "ann"), ("moved", "ann"), ("removed", "ann")]


def test_importing_the_same_file_again_keeps_the_corrections(launch, folder, labels):
    user = launch(folder)
    correct_three_ways(user)
    plan = plan_import(user.study, folder, [labels])
    assert plan.study.data("a").boxes == user.study.data("a").boxes
    assert "Keeps 3 corrections made in Mark." in plan.summary
    assert not plan.warnings


def test_a_file_that_changed_a_corrected_box_replaces_it_with_a_warning(launch, folder, labels):
    user = launch(folder)
    user.click(40, 40)
    user.press("Right")
    labels.write_text(HEADER + ROWS.replace("20,20,60,60", "20,20,60,64"))
    plan = plan_import(user.study, folder, [labels])
    assert [one.ymax for one in plan.study.data("a").boxes] == [64, 160]
    assert any(line.startswith("Replaces 1 correction made in Mark") for line in plan.warnings)


@pytest.mark.parametrize("afresh", [False, True])
def test_a_stray_enter_leaves_the_boxes(launch, folder, afresh):
    user = launch(folder)
    if afresh:
        choose(user, "Mark afresh, as ann")
    user.press("Return", "Return", "D")
    assert truth(user) == [FIRST, SECOND]


def test_marking_afresh_is_remembered_and_makes_a_second_annotator(launch, folder):
    user = launch(folder)
    choose(user, "Mark afresh, as ann")
    user.quit()
    user = launch(folder)
    assert not user.view.states
    assert user.view.progress("a").text == "not marked"
    draw(user, FIRST)
    user.press("Return")
    assert box_truth(user.study, "a").annotators == ("ann", "imported")


@pytest.mark.parametrize("record", [Assignment("a", "ann"), Setting("blind", "true")])
def test_assignments_and_blind_studies_mark_afresh(launch, folder, record):
    add(folder, record)
    user = launch(folder)
    assert not user.view.states
    assert not user.view.imported.isVisible()
    user.press("Return")
    assert truth(user) == [FIRST, SECOND]


def test_boxes_that_were_drawn_beside_imported_ones_can_become_corrections(launch, folder):
    add(folder, box(NEW), box((22, 20, 62, 60)), Finished("a", "ann"))
    user = launch(folder)
    assert len(user.view.states) == 2
    user.push(user.view.imported.adopt)
    assert truth(user) == [NEW, (22, 20, 62, 60), SECOND]
    assert user.study.annotators == ["imported"]


def test_a_box_that_review_corrected_is_shown_and_edited_as_corrected(launch, folder):
    with OpenProject.open(folder, "bob") as project:
        first, second = box_truth(project.study, "a").boxes
        state = BoxState("cat", NEW)
        project.apply(box_changes.correct_true_box(project.study, "a", "bob", first, state))
        project.apply(box_changes.reject_true_box(project.study, "a", "bob", second))
    user = launch(folder)
    assert list(user.view.states.values()) == [state]
    user.click(40, 140)
    user.press("Right")
    assert truth(user) == [(21, 120, 61, 160)]


def test_an_image_imported_with_no_objects_takes_a_box(launch, folder):
    with OpenProject.open(folder, "ann") as project:
        item = replace(project.study.items["a"], id="c", name="c", order=5)
        project.add_import([item, Finished("c", "imported")])
    user = launch(folder)
    user.workspace.go_to("c")
    draw(user, NEW)
    user.press("A")
    assert truth(user, "c") == [NEW]


def test_an_imported_image_gives_the_room_of_finish_to_the_list_of_boxes(launch, folder):
    user = launch(folder)
    user.page.show_view("mark_boxes")
    user.workspace.go_to("a")
    user.settle()
    assert not user.view.finish_button.isVisible()
    assert user.view.box_list.table.isVisible()
    user.view.choice.choose(user.view.choice.shown("boxes").own)
    assert user.view.finish_button.isVisible()


def test_boxes_that_a_colleague_drew_stay_their_own(folder):
    add(folder, drawn := box(NEW, "bob"))
    with OpenProject.open(folder, "ann") as project, pytest.raises(StudioError, match="Only bob"):
        project.apply(Change("delete", delete=(drawn,)))


def test_a_sample_takes_a_first_box_with_no_choice_among_its_annotators(launch):
    user = launch(sample_project(find_sample("fruit")))
    draw(user, FIRST)
    boxes = user.study.data("table_01.jpg").boxes
    assert sum(not each.annotator.startswith("simulated") for each in boxes) == 1
    assert not user.study.data("table_01.jpg").originals
