"""The audit in Compare. Every expected value is worked by hand, on the scene below."""

import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from gcm_studio.model.records import BoxClass, Finished, Item
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.ui.compare.detections.error_analysis.page import CountTable
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.widgets.table import Column
from tests.support.box_studies import box, run_of
from tests.ui.dropping import drop

LEFT = Qt.MouseButton.LeftButton


def at(x, height=20):
    return (x, 10, x + 20, 10 + height)


TRUTH = [box(at(10)), box(at(40)), box(at(70)), box(at(10), item="b", label="dog")]
MODEL = run_of(
    (at(100), 0.6),  # background
    (at(100), 0.9, "b"),  # background
    (at(10), 0.8),  # true
    (at(40, 6), 0.5),  # localisation; the cat at 70 is missed
    (at(10), 0.7, "b"),  # classification
)
OTHER = run_of((at(40), 0.9), (at(70), 0.8), (at(10), 0.7, "b", "dog"), name="rival")
WRONG_CLASS, POOR_FIT, BACKGROUND, MISSED = 0, 1, 4, 5


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


def truth(user, item):
    return sorted((each.label, each.corners) for each in box_truth(user.study, item).boxes)


def turn_to(user, title):
    bar = user.view.panel.pages.tabBar()
    place = [bar.tabText(n) for n in range(bar.count())].index(title)
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(place).center())
    user.settle()
    return user.view.panel.page


def click(user, table, row, column):
    user.click_row(table, row, column)
    user.settle()


def open_errors(user, kind):
    click(user, turn_to(user, "Errors").kinds, kind, 1)
    return user.view.gallery


def press(user, *keys):
    user.press(*keys)
    user.settle()


def listed(user):
    cases = user.view.gallery.cases
    return [(case.item, case.score) for case in map(cases.at, range(len(cases)))]


def test_one_set_of_labels_with_detections_opens_on_compare(launch, make_project):
    records = [Item("a", "a", 0, width=200, height=100), BoxClass("cat", "cat", 0), *TRUTH[:3]]
    assert launch(make_project(records, [OTHER])).page.entry.id == "evaluate"
    assert launch(make_project(records, name="plain.gcm")).page.entry.id == "mark_boxes"


@pytest.fixture
def user(launch, make_project):
    records = [Item(name, name, order, width=200, height=100) for order, name in enumerate("ab")]
    records += [BoxClass("cat", "cat", 0), BoxClass("dog", "dog", 1)]
    records += [Finished("a", "ann"), Finished("b", "ann"), *TRUTH]
    Preferences().set("map_run", "model")
    Preferences().set("map_protocol", "voc12")
    user = launch(make_project(records, [MODEL, OTHER]), "lead")
    user.open_tab("Compare")
    user.settle()
    return user


def test_a_count_opens_its_cases_and_space_zooms_to_each_most_confident_first(user):
    page = turn_to(user, "Errors")
    assert [row[1] for row in cells(page.kinds)] == ["1", "1", "0", "0", "2", "1"]
    # The cats' AP is 1/3 x 1/2. With no background it is 1/3, and the dogs' stays 0.
    assert cells(page.kinds)[BACKGROUND][2] == "+0.0833"
    open_errors(user, BACKGROUND)
    assert listed(user) == [("b", 0.9), ("a", 0.6)]
    whole = user.page.canvas.viewport.scale
    press(user, "Space")
    assert user.workspace.item == "b"
    assert user.page.canvas.viewport.scale > whole
    assert "Enter adds a true cat" in user.view.prompt().hint
    press(user, "Space")
    assert (user.workspace.item, user.view.gallery.count.text()) == ("a", "2 of 2")
    *below, on_top = [shown.corners for shown in user.view.layer.boxes]
    assert (sorted(below), on_top) == ([at(10), at(40), at(70)], at(100))
    press(user, "Esc")
    assert len(user.view.layer.boxes) == 4  # two more lie below the confidence
    press(user, "Esc")
    assert user.view.ranked.isVisible()


def test_enter_accepts_and_both_scores_show_with_no_count_moving(user):
    gallery, panel = open_errors(user, BACKGROUND), user.view.panel
    place = panel.errors.kinds.mapTo(user.window, QPoint())
    press(user, "Space", "Return")
    assert truth(user, "b") == [("cat", at(100)), ("dog", at(10))]
    assert panel.value.figure.text() == "0.2500"  # two of four cats come first; no dog
    assert panel.original.text.text() == "0.0833 on the original labels"
    assert cells(panel.errors.kinds)[BACKGROUND][1] == "1"
    assert panel.errors.kinds.mapTo(user.window, QPoint()) == place
    assert panel.accepted_note.isVisible()
    assert panel.accepted_note.text().startswith("Accepted from this run: 1 of 5")
    assert (gallery.place, gallery.status(gallery.cases.at(0))) == (1, "✓ Accepted")
    press(user, "Ctrl+Z")
    assert (gallery.place, truth(user, "b")) == (0, [("dog", at(10))])
    assert panel.original.text.text() == "No label has been corrected"


def test_classification_relabels_localisation_moves_and_a_miss_is_deleted(user):
    for kind, key in ((WRONG_CLASS, "Return"), (POOR_FIT, "Return"), (MISSED, "Del")):
        click(user, open_errors(user, kind).tiles, 0, 0)
        press(user, key)
    assert truth(user, "a") == [("cat", at(10)), ("cat", at(40, 6))]
    assert truth(user, "b") == [("cat", at(10))]
    assert user.view.panel.original.export.text() == "3 changes…"


def test_a_dismissed_case_changes_no_label_and_stays_off_the_list_until_asked_for(user):
    gallery = open_errors(user, BACKGROUND)
    press(user, "Space", "K")
    assert truth(user, "b") == [("dog", at(10))]
    open_errors(user, BACKGROUND)
    assert listed(user) == [("a", 0.6)]
    user.push(gallery.dismissed)
    press(user, "Space", "K")
    open_errors(user, BACKGROUND)
    assert listed(user) == [("b", 0.9), ("a", 0.6)]
    assert not gallery.dismissed.isVisible()


def test_the_list_under_the_image_needs_no_more_room_before_any_case_is_opened(user):
    at_first = user.view.below.minimumSizeHint().height()
    open_errors(user, BACKGROUND)
    assert at_first <= user.view.below.minimumSizeHint().height()


def test_the_slider_sets_the_figures_the_matrix_and_the_image(user):
    page = turn_to(user, "Confusion")
    bar = user.view.confidence_bar
    assert bar.control.number.text() == "≥ 0.800"
    figures = page.bar.figures.values()
    assert [each.text() for each in figures] == ["Precision 0.500", "Recall 0.250", "F1 0.333"]
    assert cells(page.matrix) == [[0, 1, 0], [2, 1, 0], [1, 0, 0]]  # none, cat, dog
    assert user.view.prompt().title.startswith("1 TP, 0 FP, 2 missed")
    bar.control.slider.setFocus()
    press(user, "Home")
    assert [each.text() for each in figures] == ["Precision 0.200", "Recall 0.250", "F1 0.222"]
    assert cells(page.matrix) == [[0, 3, 0], [2, 1, 0], [0, 1, 0]]
    assert user.view.prompt().title.startswith("1 TP, 2 FP, 2 missed")
    click(user, page.matrix, 2, 1)
    assert listed(user) == [("b", 0.7)]
    user.push(bar.best)
    assert cells(turn_to(user, "Threshold").classes)[0][1:] == ["0.333", "1", "1", "3", "0.800"]


def test_two_runs_differ_most_on_the_image_where_they_find_different_cats(user):
    page = turn_to(user, "Runs")
    assert cells(page.classes) == [
        ["cat", "0.167", "0.667", "-0.500", "1", "2"],
        ["dog", "0.000", "1.000", "-1.000", "0", "1"],
    ]
    assert cells(page.images) == [["a", "1", "2", "0", "0"], ["b", "0", "1", "1", "0"]]
    click(user, page.images, 1, 0)
    tags = [shown.tag for shown in user.view.layer.boxes if shown.tag]
    assert (user.workspace.item, tags) == ("b", ["A: FP cat 0.90", "B: TP dog 0.70"])
    click(user, page.classes, 0, 5)
    assert listed(user) == [("a", 0.9), ("a", 0.8)]


def test_the_runs_page_says_that_its_counts_do_not_follow_the_slider(user):
    page = turn_to(user, "Runs")
    counts = cells(page.classes), cells(page.images)
    user.view.audits.choose_confidence(0.95)
    user.settle()
    assert not [shown.tag for shown in user.view.layer.boxes if shown.tag.startswith("A:")]
    assert (cells(page.classes), cells(page.images)) == counts
    assert page.note.isVisible()
    assert "best F1" in page.note.text()


def test_a_table_of_counts_is_painted_without_bars(qtbot):
    table = CountTable()
    qtbot.addWidget(table)
    table.show_columns([Column("Class", ["cat", "dog"]), Column("TP", [1, 2], "{:d}")])
    table.grab()
    assert table.share_at(table.model().index(1, 0)) == 0


def test_bars_follow_their_rows_when_a_table_is_sorted(qtbot):
    table = CountTable()
    qtbot.addWidget(table)
    table.show_bars([Column("Class", ["dog", "cat"])], np.array([0.8, 0.2]))
    table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    assert [table.share_at(table.model().index(row, 0)) for row in (0, 1)] == [0.25, 1]


def test_a_ranked_detection_is_accepted_once_highlighted(user):
    click(user, user.view.ranked.table, 0, 0)
    assert user.view.prompt().hint.startswith("Enter adds a true cat")
    press(user, "Return")
    assert ("cat", at(100)) in truth(user, "b")
    assert user.view.prompt().title == "TP cat 0.90 · IoU 1.00"


def test_from_a_yolo_folder_to_corrected_yolo_labels(launch, tmp_path):
    known, unlabelled = "1 0.25 0.5 0.1 0.2", "0 0.75 0.5 0.1 0.2"
    for name, text in {
        "data.yaml": "val: images/val\nnames: [cat, dog]\n",
        "labels/val/a.txt": f"{known}\n",
        "runs/predict/labels/a.txt": f"{known} 0.9\n{unlabelled} 0.8\n",
        "images/val/a.png": "",
    }.items():
        (tmp_path / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pets" / name).write_text(text)
    image = Image.new("RGB", (200, 100), "white")
    image.paste("red", (140, 40, 160, 60))
    image.save(tmp_path / "pets/images/val/a.png")
    user = launch()
    drop(user.window, tmp_path / "pets")
    user.qtbot.waitUntil(lambda: not user.dialog.reading)
    user.settle()
    press(user, "Return")
    user.open_tab("Compare")
    user.settle()
    tiles = open_errors(user, BACKGROUND).tiles
    user.settle()
    assert tiles.viewport().grab().toImage().pixelColor(60, 55) == QColor("red")
    press(user, "Space", "Return")
    user.push(user.view.panel.original.export)
    assert user.dialog.format.currentText() == "YOLO labels"
    user.type(str(tmp_path / "fixed"))
    press(user, "Return")
    assert "no train split" in user.dialog.status.text()
    assert not (tmp_path / "fixed").exists()
    user.push(user.dialog.anyway)
    user.settle()
    assert (tmp_path / "fixed/labels/val/a.txt").read_text() == f"{known}\n{unlabelled}\n"
    with (tmp_path / "fixed_changes.csv").open(encoding="utf-8-sig") as file:
        (change,) = csv.DictReader(file)
    assert (change["change"], change["new_class"], change["reviewer"]) == ("added", "cat", "ann")
    assert user.dialog.status.text().startswith("Saved fixed and fixed_changes.csv.")
    user.dialog.path.setText(str(tmp_path / "fixed.json"))  # with the same list of changes
    press(user, "Return")
    assert user.dialog.status.text().startswith("fixed_changes.csv is already there")
    assert not (tmp_path / "fixed.json").exists()
    press(user, "Esc")
