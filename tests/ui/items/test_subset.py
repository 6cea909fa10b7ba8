"""One subset drives the list, the scores and the export."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, ItemField
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.settings import setting
from gcm_studio.project.samples.catalogue import find_sample, sample_project
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.items.subset_popup import SubsetPopup
from gcm_studio.ui.shell.views import VIEWS


def tick(user, *values):
    user.push(user.page.items.subset_bar.button)
    (popup,) = (one for one in user.window.findChildren(SubsetPopup) if one.isVisible())
    for value in values:
        (entry,) = popup.tree.findItems(value, Qt.MatchFlag.MatchRecursive)
        place = popup.tree.visualItemRect(entry).center()
        QTest.mouseClick(popup.tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    popup.close()
    user.settle()


def listed(user):
    return [one.item for one in user.page.items.shown]


def test_ticked_values_drive_the_list_the_keys_and_the_score(user):
    assert user.view.live.scores.map == 0.5
    assert "split=val" in user.view.panel.notes.text()
    tick(user, "A")
    assert listed(user) == ["cod_1", "eel_3"]
    assert user.page.items.subset_bar.count.text() == "Subset: 2 of 4"
    user.press("D")
    assert user.workspace.item == "eel_3"
    tick(user, "val")
    assert user.view.live.scores.map == 1.0
    assert "Covers 1 of 4 images" in user.view.panel.notes.text()


def test_a_subset_of_every_split_overrides_what_the_run_covers(user):
    tick(user, "train", "val")
    assert user.view.live.scores.map == 0.25


def test_the_export_holds_the_subset_and_says_so(user, tmp_path):
    tick(user, "B")
    user.press("Ctrl+E")
    assert "Covers 2 of 4 images" in user.dialog.covers.text()
    user.dialog.path.setText(str(tmp_path / "out.csv"))
    user.push(user.dialog.go)
    user.settle()
    lines = (tmp_path / "out.csv").read_text().splitlines()[1:]
    assert [line.split(",")[0] for line in lines] == ["cod_2", "eel_4"]
    user.dialog.reject()


def test_it_is_remembered_and_stays_in_sight_without_the_list(user, launch, folder):
    tick(user, "train")
    user.quit()
    user = launch(folder)
    assert listed(user) == ["cod_1", "cod_2"]
    user.open_tab("Analyse")
    assert user.page.prompt_bar.subset_bar.isVisible()
    assert user.page.prompt_bar.subset_bar.rule.text() == "split: train"


def test_an_empty_subset_offers_the_way_back(user):
    user.workspace.choose_subset([("split", "test")])
    assert user.page.empty_subset.state.text.text() == "No image has split=test."
    user.push(user.page.empty_subset.all)
    assert len(listed(user)) == 4
    assert user.page.canvas.isVisible()


def test_blind_marking_hides_fields_until_the_lead_looks(user):
    tick(user, "train")
    user.workspace.apply(Change("blind", (setting("blind", True),)))
    user.settle()
    assert len(listed(user)) == 4
    assert not user.page.items.subset_bar.isVisible()
    assert not user.window.commands["edit_fields"].isEnabled()
    user.workspace.set_unblinded(True)
    user.settle()
    assert listed(user) == ["cod_1", "cod_2"]


def test_a_list_with_repeats_is_not_narrowed(user):
    tick(user, "train")
    given = [Assignment("eel_3", "ann"), Assignment("cod_1", "ann", 1, 1)]
    user.workspace.apply(Change("assign", tuple(given)))
    user.open_tab("Mark")
    assert listed(user) == ["cod_1"]
    user.workspace.apply(Change("repeat", (Assignment("eel_3", "ann", 2, 2),)))
    user.settle()
    assert listed(user) == ["eel_3", "cod_1", "eel_3"]
    assert not user.page.items.subset_bar.isVisible()


def test_map_by_a_field_stays_within_the_run_and_leads_to_its_images(user):
    page = user.view.panel.by_field
    user.view.panel.pages.setCurrentWidget(page)
    page.field.choose("camera")
    page.field.chosen.emit("camera")
    user.settle()
    assert (page.rows.values, page.rows.bars.tolist()) == (["A", "B"], [1.0, 0.0])
    user.click_row(page.table, 1)
    assert listed(user) == ["eel_4"]


def test_statistics_by_a_field_have_a_row_for_each_value(user):
    user.open_page("Agreement")
    user.push(user.view.tabs.buttons["By field"])
    user.settle()
    rows = user.view.by_field.rows
    assert (rows.values, list(rows.columns[0].values)) == (["train", "val"], [2, 2])


@pytest.fixture
def hands(launch):
    user = launch(sample_project(find_sample("hands")))
    ids = list(user.study.items)
    fields = (ItemField(item, "side", "LR"[n % 2]) for n, item in enumerate(ids))
    user.workspace.apply(Change("fields", tuple(fields)))
    return user


@pytest.mark.slow
def test_proposals_and_methods_keep_to_the_subset(hands):
    user, ids = hands, list(hands.study.items)
    for name in user.study.annotators:
        user.window.project.annotator = name
        marks = (mark for item in ids[12:] for mark in user.study.data(item).marks)
        own = tuple(mark for mark in marks if mark.annotator == name)
        user.workspace.apply(Change("unmark", delete=own))
    user.window.project.annotator = "ann"
    user.workspace.choose_subset([("side", "L")])
    user.open_tab("Propose")
    user.settle()
    assert set(user.view.seed_list.seeds) <= set(ids[::2])
    user.view.seed_list.choose(ids[:6])
    user.view.panel.propose()
    user.settle()
    assert set(user.view.live.queue()) == set(ids[12::2])
    user.press("Return")
    user.settle()
    assert len(user.view.live.queue()) == len(ids[12::2]) - 1
    assert not user.view.live.problem
    user.open_tab("Compare")
    user.settle()
    user.view.method.name.setText("left")
    user.push(user.view.method.go)
    user.settle()
    assert list(user.study.runs(Correspondence)["left"].items) == ids[::2]
    assert "those with side=L" in user.view.method.status.text()


@pytest.mark.slow
def test_every_view_of_landmarks_follows_a_change_of_subset(hands):
    user, ids = hands, list(hands.study.items)
    for entry in (one for one in VIEWS if one.task == "landmarks"):
        user.page.show_view(entry.id)
        for side, wanted in (("L", ids[::2]), ("none", []), ("R", ids[1::2])):
            user.workspace.choose_subset([("side", side)])
            user.settle()
            user.window.grab()
            score = user.workspace.shared(LiveGcm).score
            assert list(score.items if score else ()) == wanted
