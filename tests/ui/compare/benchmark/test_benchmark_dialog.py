import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from gcm_studio.ui.compare.benchmark import benchmark_dialog
from tests.support.landmark_studies import line, mark, run_on, shapes

LINES = [line(100)] * 6
PLACES = np.array([0.3, 0.35, 0.45, 0.5, 0.6, 0.7])
RECORDS = [
    *shapes(LINES),
    *(mark(LINES, k, "a", place - 0.01) for k, place in enumerate(PLACES)),
    *(mark(LINES, k, "b", place + 0.01) for k, place in enumerate(PLACES)),
]
EXACT = run_on(LINES, [[0, place, 1] for place in PLACES], name="<b>exact")


@pytest.fixture
def user(launch, make_project):
    user = launch(make_project(RECORDS, [EXACT]))
    user.press("Ctrl+B")
    user.push(user.dialog.choices.all_or_none)
    return user


def tick(box):
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=box.rect().adjusted(6, 8, 0, 0).topLeft())


def retype(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def run(user):
    user.push(user.dialog.go)
    user.settle()
    grid = user.dialog.results.grid
    return [
        [grid.item(row, column).text().strip() for column in range(grid.columnCount())]
        for row in range(grid.rowCount())
    ]


def shown(table, column):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def test_methods_and_stored_runs_are_ranked_and_a_click_compares_them(user):
    dialog, before = user.dialog, user.study
    tick(dialog.choices.methods["elastic"])
    (name, figure, _), stored = run(user)
    assert (name, figure[-1], stored) == ("elastic", "²", ["<b>exact", "0.0% ¹", "0.0 to 0.0"])
    assert shown(dialog.results.differences, 1) == ["worse"]
    user.click_row(dialog.results.grid, 0, 1)
    assert shown(dialog.results.differences, 1) == ["better"]
    user.push(dialog.results.figure.buttons["mahalanobis"])
    user.push(dialog.copy)
    assert "Mahalanobis gcm" in QGuiApplication.clipboard().text()
    assert user.study is before


def test_another_project_is_added_and_the_table_saved(user, make_project, monkeypatch, tmp_path):
    dialog, other = user.dialog, make_project(RECORDS, [EXACT], name="other.gcm")
    for folder in (tmp_path, other, other):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, f=folder: str(f))
        user.push(dialog.choices.add)
    assert "is not a project" in dialog.status.text()
    run(user)
    assert dialog.results.table.columns == ("study", "other", "mean", "median")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.csv"), ""))
    user.push(dialog.save)
    (row,) = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert (row["method"], row["rank: other"]) == ("<b>exact", "1")


def test_a_sweep_is_plotted_and_a_wrong_number_is_refused(user):
    dialog = user.dialog
    tick(dialog.choices.methods["handmade"])
    retype(dialog.choices.sweeps["points"], "8, many")
    user.push(dialog.go)
    assert "whole numbers" in dialog.status.text()
    retype(dialog.choices.sweeps["points"], "8, 16")
    assert [row[0] for row in run(user)][:2] == ["handmade, 8 points", "handmade, 16 points"]
    assert shown(dialog.results.differences, 0)[0].endswith("points †")
    assert dialog.focusWidget() is dialog.go
    user.push(dialog.results.tabs.buttons["sweep"])
    plots = dialog.results.sweep.plots
    assert (plots["points"].isVisible(), plots["nodes"].isVisible()) == (True, False)


def test_cancelling_stops_the_work_and_frees_the_choices(user, monkeypatch):
    release, finished = threading.Event(), []

    def slow(_sources, _plan, progress):
        release.wait(30)
        progress(0.5)
        finished.append(True)

    monkeypatch.setattr(benchmark_dialog, "run_benchmark", slow)
    user.push(user.dialog.go)
    assert not user.dialog.choices.isEnabled()
    user.push(user.dialog.job.cancel_button)
    release.set()
    user.settle()
    assert (finished, user.dialog.choices.isEnabled()) == ([], True)


def test_with_no_project_open_it_starts_from_the_samples(launch):
    user = launch()
    user.press("Ctrl+B")
    assert len(user.dialog.choices.readers()) == 5
