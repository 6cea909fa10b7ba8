from PySide6.QtWidgets import QFileDialog, QPushButton

from gcm_studio.model.records import Assignment, BoxClass, Item, LandmarkMark
from gcm_studio.model.settings import setting
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import work_of
from tests.support.landmark_studies import line, mark, shapes

CURVES = [line(100)] * 4
BLIND = setting("blind", True)


def assigned(*work_items):
    return [Assignment(item, "ann", repeat, n) for n, (item, repeat) in enumerate(work_items)]


def images():
    items = [Item(name, name, n, width=200, height=200) for n, name in enumerate("abc")]
    return [*items, BoxClass("cat", "cat", 0), BoxClass("dog", "dog", 1)]


def cells(view, columns=1):
    model = view.model()
    return [[model.index(r, c).data() for c in range(columns)] for r in range(model.rowCount())]


def tabs(user):
    buttons = user.page.header.tabs[user.page.entry.task].buttons
    return [title for title, tab in buttons.items() if tab.isVisible()]


def answer(user, text):
    user.push(next(b for b in user.dialog.findChildren(QPushButton) if b.text() == text))
    user.settle()


def thumbnail(user, row):
    view = user.page.items.list
    area = view.visualRect(view.model().index(row, 0)).adjusted(10, 10, 0, -10)
    area.setWidth(36)
    return view.viewport().grab(area).toImage()


def test_the_lead_adds_annotators_assigns_items_and_sees_progress(launch, make_project):
    user = launch(make_project(shapes(CURVES)))
    user.press(f"Ctrl+{tabs(user).index('Team') + 1}")
    table = user.view.annotators
    user.push(table.names)
    user.type("ann, <b>bo")
    user.press("Return")
    user.push(table.assign)
    user.push(user.dialog.mode.buttons["some"])
    user.dialog.each.setFocus()
    user.press("Down")
    assert user.dialog.summary.text() == "2 ticked. Each gets 2 specimens, and 1 repeat."
    user.push(user.dialog.go)
    assert user.view.packs.isVisible()
    assert user.view.packs.recipient.currentText() == "Everyone (2)"
    user.open_tab("Mark")
    assert user.workspace.work_item == work_of(user.study, "ann")[0]
    user.click(30, 0)
    user.open_tab("Team")
    assert cells(table.table, 7) == [
        ["<b>bo", "0%", "0", "0", "3", "1", "0"],
        ["ann", "33%", "1", "0", "3", "1", "1"],
    ]
    user.click_row(table.table, 1)
    user.push(table.take_back)
    user.open_tab("Mark")
    assert len(user.page.items.shown) == 4


def test_a_repeat_looks_new_and_is_found_again_by_undo_and_on_reopening(launch, make_project):
    folder = make_project([*shapes(CURVES, "ab"), *assigned(("s2", 1), ("s0", 1), ("s2", 2))])
    user = launch(folder)
    assert cells(user.page.items.list) == [["Specimen 1"], ["Specimen 2"], ["Specimen 3"]]
    assert not user.view.scores.panel.isVisible()
    user.click(30, 0)
    user.click(60, 0)
    user.press("D")
    on_a_new_item = user.view.prompt(), user.page.canvas.grab().toImage()
    user.press("D")
    assert user.workspace.work_item == ("s2", 2)
    assert (user.view.prompt(), user.page.canvas.grab().toImage()) == on_a_new_item
    assert user.view.work_item_progress(user.workspace.work_item).text == "not marked"
    user.click(33, 0)
    placed = [(m.landmark, m.repeat, round(m.x)) for m in user.study.data("s2").marks]
    assert placed == [("a", 1, 30), ("a", 2, 33), ("b", 1, 60)]
    user.press("Space")
    assert user.workspace.work_item == ("s0", 1)
    user.press("Ctrl+Z", "Ctrl+Y")
    assert user.workspace.work_item == ("s2", 2)
    user.quit()
    user = launch(folder)
    assert (user.workspace.work_item, user.workspace.landmark) == (("s2", 2), "b")
    user.open_tab("Review")
    user.press("D")
    assert user.workspace.work_item == ("s3", 1)
    user.quit()
    user = launch(folder)
    user.open_tab("Mark")
    assert user.workspace.work_item == ("s2", 2)


def test_boxes_of_a_repeat_are_drawn_and_finished_apart(launch, make_project):
    user = launch(make_project([*images(), *assigned(("c", 1), ("c", 2), ("a", 1))]))
    user.drag((20, 20), (60, 60))
    user.press("D")
    assert not user.view.states
    assert not user.view.finished
    assert not user.view.score.isVisible()
    user.drag((22, 20), (60, 60))
    user.click_row(user.page.items.list, 2)
    data = user.study.data("c")
    assert sorted((box.repeat, box.xmin) for box in data.boxes) == [(1, 20), (2, 22)]
    assert [done.repeat for done in data.finished] == [1, 2]
    user.open_tab("Team")
    assert cells(user.view.annotators.table, 7) == [["ann", "67%", "2", "0", "3", "1", "2"]]


def test_blind_marking_hides_all_else_until_the_lead_asks(launch, make_project):
    marks = [mark(CURVES, item, "bo", 0.3) for item in (0, 1)]
    user = launch(make_project([*shapes(CURVES), *marks]))
    assert user.view.scores.panel.isVisible()
    assert not user.view.protocol.guide.covered
    user.open_tab("Team")
    blind = user.view.blind
    blind.blind.setFocus()
    user.press("Space", "Ctrl+1")
    assert tabs(user) == ["Mark", "Team"]
    assert not user.view.scores.panel.isVisible()
    assert user.view.protocol.guide.covered
    user.press("D", "Ctrl+3")
    assert not user.view.protocol.guide.covered
    assert user.page.entry.tab == "Mark"
    user.press("Ctrl+2")
    user.push(blind.review)
    user.press("Return")
    assert tabs(user) == ["Mark", "Team"]
    user.push(blind.review)
    answer(user, "Open Review")
    assert user.page.entry.tab == "Review"
    assert "Propose" not in tabs(user)
    user.open_tab("Mark")
    assert not user.view.scores.panel.isVisible()
    user.become("bo")
    assert tabs(user) == ["Mark", "Team"]


def test_a_colleague_turning_blind_on_closes_review_and_empties_thumbnails(launch, make_project):
    marks = [LandmarkMark("s1", "bo", "tip", 1.0, 2.0), LandmarkMark("s1", "cy", "tip", 5.0, 2.0)]
    bare = [record for record in shapes(CURVES) if record.kind != "curve"]
    folder = make_project([*bare, *marks])
    user = launch(folder)
    assert thumbnail(user, 1) != thumbnail(user, 2)
    user.open_tab("Review")
    with OpenProject.open(folder, "lead") as lead:
        lead.add_import([BLIND])
    user.qtbot.waitUntil(lambda: user.page.entry.tab == "Mark")
    assert thumbnail(user, 1) == thumbnail(user, 2)


def test_a_protocol_is_paired_saved_and_reused(launch, make_project, monkeypatch, tmp_path):
    file = str(tmp_path / "fish.gcmprotocol")
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (file, ""))
    marks = [mark(CURVES, 0, "bo", 0.2, "a"), mark(CURVES, 0, "bo", 0.7, "b")]
    user = launch(make_project([*shapes(CURVES, "ab"), *marks]))
    user.push(user.view.protocol.edit)
    editor = user.view.editor
    user.click_row(editor.list, 0)
    editor.pair.setFocus()
    user.press("Down")
    assert [one.pair for one in user.study.landmarks.values()] == ["b", "a"]
    assert user.study.data("s0").marks == marks
    user.push(editor.files.save)
    user.window.open_project(make_project(shapes([line(50)], ()), name="next.gcm"))
    user.settle()
    user.open_tab("Team")
    user.push(user.view.protocol_files.reuse)
    user.push(user.dialog.go)
    first, second = user.study.landmarks.values()
    assert (first.name, first.pair) == ("a", second.id)
    assert [round(x) for x, _ in find_guide(user.study).points.values()] == [20, 70]
    assert list(user.study.items) == ["s0"]
    user.open_tab("Mark")
    user.push(user.view.protocol.edit)
    user.drag((20, 0), (30, 0))
    assert [round(x) for x, _ in find_guide(user.study).points.values()] == [30, 70]
    assert not user.workspace.data.marks
    user.push(user.view.editor.done)
    assert [turn.item for turn in user.workspace.worklist] == [user.workspace.item] == ["s0"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not user.study.landmarks
    assert list(user.study.items_and_guides) == ["s0"]


def test_reordering_classes_changes_their_keys_and_no_box(launch, make_project):
    user = launch(make_project(images()))
    user.drag((20, 20), (60, 60))
    user.push(user.view.classes.later)
    user.press("1")
    user.drag((120, 120), (160, 160))
    assert list(user.study.classes) == ["dog", "cat"]
    assert [box.label for box in user.study.data("a").boxes] == ["cat", "dog"]
