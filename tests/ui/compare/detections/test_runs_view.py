"""Runs side by side in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.support.simulated_detectors import records_of, scene, study_with


def cells(table, column):
    model = table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


@pytest.mark.slow
def test_runs_are_set_side_by_side_and_the_choices_are_remembered(launch, make_project):
    study = study_with(scene(np.random.default_rng(1), 24, {"a": 0.6, "b": 4, "c": 0.6}))
    folder = make_project(records_of(study), study.stored_runs.values())
    user = launch(folder)
    user.workspace.go_to(view="evaluate")
    panel = user.view.panel
    panel.iou.setValue(70)
    panel.runs.textActivated.emit("b")
    panel.pages.setCurrentWidget(panel.two_runs)
    user.settle()
    user.push(panel.two_runs.all_runs)
    user.settle()
    view = user.view
    assert cells(view.runs, 5) == ["Baseline", "Better than a", "Cannot be told apart from a"]
    assert cells(view.breakdown, 0) == ["cat", "dog"]
    view.by.chosen.emit("field:light")
    view.baseline.chosen.emit("b")
    view.ticks.item(2).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert cells(view.runs, 5) == ["Baseline", "Worse than b"]
    assert cells(view.breakdown, 5)[1] == "too few images"
    user.quit()

    user = launch(folder)
    user.settle()
    assert cells(user.view.runs, 0) == ["b", "a"]
    assert cells(user.view.breakdown, 0) == ["day", "night"]
    user.push(user.view.back)
    user.settle()
    panel = user.view.panel
    assert (panel.page, panel.iou.value(), panel.runs.currentText()) == (panel.two_runs, 70, "b")
    assert user.view.audits.comparison


def test_a_note_that_holds_a_long_run_name_keeps_all_its_lines(launch, make_project):
    study = study_with(scene(np.random.default_rng(1), 3, {"a": 0.6, "b": 4}))
    user = launch(make_project(records_of(study), study.stored_runs.values()))
    user.workspace.go_to(view="compare_runs")
    user.settle()
    notes = user.view.notes
    notes.setText(f"{'epoch_299_' * 9}: {'some detections are not scored. ' * 6}")
    notes.show()
    user.settle()
    assert notes.height() >= notes.heightForWidth(notes.width())
