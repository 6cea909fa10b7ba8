import pytest

from gcm_studio.model.records import BoxClass, Finished, Item
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.ui.compare.detections import live_map
from tests.support.box_studies import box, run_of

TRUE, FOUND = (20, 20, 60, 60), (20, 20, 60, 50)


@pytest.mark.parametrize(("wait", "first"), [(60, "1.0000"), (None, "0.6000")])
def test_an_edit_shows_its_map_first_or_else_later(launch, make_project, monkeypatch, wait, first):
    cat = box(TRUE)
    records = [Item("a", "a"), BoxClass("cat", "cat"), cat, Finished("a", "ann")]
    user = launch(make_project(records, [run_of((FOUND, 0.9))]), "ann")
    user.open_tab("Compare")
    user.settle()
    figure, seen = user.view.panel.value.figure, []
    monkeypatch.setattr(live_map, "_LONGEST_WAIT", wait or 0)
    if wait is None:  # the score does not come in time
        score = live_map._score
        monkeypatch.setattr(live_map, "_score", lambda *given: score(*given[:-1], lambda _: None))
    user.workspace.study_changed.connect(lambda: seen.append(figure.text()))
    user.workspace.apply(box_changes.edit_box(cat, BoxState("cat", FOUND)))
    assert seen == [first]
    user.settle()
    assert (figure.text(), user.view.live.scores.map) == ("1.0000", 1)
