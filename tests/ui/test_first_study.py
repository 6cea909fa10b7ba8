"""Follows docs/first-study.md, step by step."""

import csv

import numpy as np
from ktch.io import read_tps

from gcm_studio.locations import bundled
from gcm_studio.project.gcm.summary import gcm_summary
from tests.ui.dropping import drop

HANDS = bundled("sample_projects") / "hands"
TIPS = ["thumb tip", *(f"{finger} fingertip" for finger in ("index", "middle", "ring", "little"))]


def true_tips():
    with (HANDS / "truth.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    points = {(row["shape"], row["landmark"]): (float(row["x"]), float(row["y"])) for row in rows}
    return {shape: np.array([points[shape, tip] for tip in TIPS]) for shape, _ in points}


def test_the_first_study_goes_as_the_manual_says(launch, tmp_path):
    user, truth = launch(), true_tips()

    def tips():
        return truth[user.study.items[user.workspace.item].name]

    drop(user.window, HANDS / "curves.csv")
    user.qtbot.waitUntil(lambda: not user.dialog.reading)
    user.press("Return")
    user.qtbot.waitUntil(lambda: user.page is not None)

    for name, point in zip(TIPS, tips(), strict=True):
        user.click(*point)
        user.type(name)
    user.push(user.view.editor.done)

    user.open_tab("Propose")
    user.settle()
    seeds = list(user.view.seed_list.seeds)
    for _ in range(4):
        for point in tips():
            user.click(*point)
        user.press("Return")
    user.settle()
    assert len(user.view.live.queue()) == 17
    user.press("Ctrl+Return")
    user.settle()
    for _ in range(len(user.view.live.queue())):
        user.press("Return")
        user.settle()

    user.become("bo")
    user.open_tab("Mark")
    for seed in seeds[:2]:
        user.workspace.go_to(seed)
        for point in tips():
            user.click(*point + 3)

    user.open_tab("Compare")
    user.push(user.view.method.go)
    user.settle()
    scores = gcm_summary(user.study, "elastic")
    assert scores["percent_of_arclength"] < 100
    assert scores["mahalanobis"] > 0

    user.press("Ctrl+E")
    user.dialog.path.setText(str(tmp_path / "hands.tps"))
    user.press("Return")
    user.settle()
    assert "cannot hold the landmarks' names" in user.dialog.status.text()
    user.push(user.dialog.anyway)
    user.settle()
    read = {each.specimen_name: each.to_numpy() for each in read_tps(tmp_path / "hands.tps")}
    assert read.keys() == truth.keys()
    assert max(np.abs(read[name] - truth[name]).max() for name in truth) < 15  # of a finger's 50
