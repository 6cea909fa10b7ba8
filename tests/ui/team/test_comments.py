import pytest
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLabel, QPushButton

from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, Box, BoxClass, Comment, Finished, Item, PreLabel
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team import comments
from gcm_studio.project.team.assignments import WorkItem, work_of
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.project.team.packs.merging import judge_returns, merge
from gcm_studio.project.team.packs.working import open_pack
from tests.support.landmark_studies import line, mark, shapes


def texts(panel):
    return [one.text() for one in panel.list.widget().findChildren(QLabel)]


def press(user, title):
    (found,) = (one for one in user.dialog.findChildren(QPushButton) if one.text() == title)
    user.push(found)
    user.settle()


@pytest.mark.slow
def test_a_comment_goes_out_in_a_pack_and_comes_back_done(
    launch, make_project, tmp_path, monkeypatch
):
    returned = tmp_path / "back.gcmreturn"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(returned), ""))
    records = [BoxClass("c", "cat"), *(Item(n, n, width=200, height=200) for n in "ab")]
    for name in ("ben", "cy"):
        records += [Box("a", name, name, "c", 20, 20, 90, 90), Finished("a", name)]
    lead = launch(make_project([*records, Box("b", "ben", "late", "c", 5, 5, 50, 50)]))
    lead.open_tab("Review")
    lead.click(20, 50)
    panel = lead.page.review_comments
    panel.text.setText("<b>Too wide")
    lead.push(panel.add)
    assert sorted(texts(panel)) == [f"ann to {n}, on cat box: <b>Too wide" for n in ("ben", "cy")]
    project = lead.window.project
    project.apply(Change("blind", (setting("blind", True),)))
    (pack,) = make_packs(project.store, project.study, ["ben"], tmp_path).files

    ben = launch(open_pack(pack).folder)
    assert [(one.to, one.box) for one in ben.study.data("a").comments] == [("ben", "ben")]
    assert ben.page.items.progress(WorkItem("a")).text.startswith("1 comment")
    ben.push(ben.page.own_comments.next)
    assert ben.view.selected == "ben"
    ben.page.own_comments.findChild(QCheckBox).click()
    assert not ben.page.items.progress(WorkItem("a")).flagged

    ben.push(ben.window.pack_bar.send_button)
    press(ben, "Go there")
    assert (ben.workspace.item, returned.exists()) == ("b", False)
    for answer, named in (("Send anyway", True), ("Finish and send", False)):
        ben.push(ben.window.pack_bar.send_button)
        press(ben, answer)
        ben.push(ben.dialog.close_button)
        (verdict,) = judge_returns(project.store, project.study, [returned])
        assert ("Not finished: 1 image with boxes (b)" in verdict.text) == named
        merge(project, [verdict])
    data = lead.study.data("a")
    done = {one.to: comments.done_by(data, one) for one in data.comments}
    assert done == {"ben": ["ben"], "cy": []}


def test_sending_warns_of_a_box_drawn_among_proposals_until_it_is_accepted(
    launch, make_project, tmp_path, monkeypatch
):
    asked = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (asked.append(1), ""))
    records = [BoxClass("c", "cat"), *(Item(n, n, width=200, height=200) for n in "ab")]
    with OpenProject.open(make_project(records), "ann") as project:
        (pack,) = make_packs(project.store, project.study, ["ben"], tmp_path).files
    ben = launch(open_pack(pack).folder)
    ben.workspace.apply(Change("add", (PreLabel("b", "ben", "added", "c", 5, 5, 50, 50),)))
    ben.push(ben.window.pack_bar.send_button)
    assert "changed on 1 image (b)" in "".join(x.text() for x in ben.dialog.findChildren(QLabel))
    # Finishing would say that the image has no objects.
    assert "Finish and send" not in [one.text() for one in ben.dialog.findChildren(QPushButton)]
    press(ben, "Go there")
    assert (ben.workspace.item, asked) == ("b", [])
    ben.press("Return")
    ben.push(ben.window.pack_bar.send_button)
    assert (ben.dialog, asked) == (None, [1])


def test_in_a_shared_folder_only_its_addressee_sees_a_comment(launch, make_project):
    curves = [line(100)]
    marks = [mark(curves, 0, "ben", 0.2), mark(curves, 0, "cy", 0.8)]
    user = launch(make_project([*shapes(curves), *marks]))
    user.open_tab("Review")
    user.settle()
    user.click(20, 0)
    user.page.review_comments.text.setText("Too far left")
    user.push(user.page.review_comments.add)
    (comment,) = user.study.data("s0").comments
    assert (comment.to, comment.landmark) == ("ben", marks[0].landmark)
    for name in ("cy", "ben"):
        user.become(name)
        user.open_tab("Mark")
        assert user.page.own_comments.isVisible() == (name == "ben")


def test_a_comment_puts_its_item_on_the_list_and_keeps_to_its_repeat():
    study = Study.of([Item("a", "a"), Item("b", "b"), Assignment("b", "ben")])
    to = [comments.Addressee("ben", 2)]
    change = comments.leave_comment(study, "a", "boxes", "ann", "Look again", to)
    study = study.with_records({one.key: one for one in change.put})
    assert work_of(study, "ben") == [WorkItem("b"), WorkItem("a", 2)]
    seen = [comments.comments_on(study.data("a"), "boxes", WorkItem("a", r), "ben") for r in (1, 2)]
    assert seen == [[], study.data("a").all(Comment)]
