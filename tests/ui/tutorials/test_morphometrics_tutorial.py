import csv
import re

import numpy as np
import pytest
from ktch.io import read_tps
from ktch.landmark import GeneralizedProcrustesAnalysis

from gcm_studio.locations import bundled, projects_folder
from tests.ui.tutorials.reader import Reader

pytestmark = pytest.mark.slow

TRUE_NAMES = ["radial fork", "L2 tip", "L3 tip", "L4 tip", "L5 tip", "outer crossvein front"]
WIDTH, HEIGHT = 720, 480


def true_landmarks():
    table = bundled("sample_projects") / "wings" / "truth.csv"
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    points = {(row["shape"], row["landmark"]): (float(row["x"]), float(row["y"])) for row in rows}
    return {wing: np.array([points[wing, name] for name in TRUE_NAMES]) for wing, _ in points}


def test_photographs_become_a_tps_file_and_a_pca(launch, monkeypatch):
    user, truth = launch(), true_landmarks()
    reader = Reader(user, "morphometrics")

    def places():
        return truth[user.study.items[user.workspace.item].name]

    reader.copy_samples()
    reader.drop_samples("wings/images")
    reader.sees("Mark these images with", "Landmarks")
    reader.click("Create project")

    reader.choose("Edit > Set scale")
    user.click(40, 452)
    user.click(290, 452)
    user.type("1")
    reader.click("Set for all 20 specimens")
    reader.finds("0.004 mm/px")
    reader.click("Done")

    names = re.findall(r"^\| `(.+?)` \|", reader.page, re.MULTILINE)
    for name, place in zip(names, places(), strict=True):
        user.click(*place)
        user.type(name)
    reader.click("Done")
    assert [each.name for each in user.study.landmarks.values()] == names

    reader.click("Propose")
    for _ in range(4):
        for place in places():
            user.click(*place)
        reader.press("Enter")
    reader.sees("Leave-one-out error")
    reader.reads("the other 15", "under 0.01 mm")
    assert len(user.view.live.queue()) == 15
    assert float(re.search(r"mean ([\d.]+) mm", "\n".join(reader.texts()))[1]) < 0.01
    reader.click("Crops")
    assert not user.page.canvas.isVisible()
    reader.press("Esc")
    assert user.page.canvas.isVisible()
    assert user.view.live.queue()[user.workspace.item].mirrored
    user.press("Return", "Return", "Return")  # without waiting for it to learn from each
    reader.press("Ctrl+Enter")
    for _ in range(len(user.view.live.queue())):
        reader.press("Enter")
    reader.sees("The review is finished")

    reader.click("Analyse")
    reader.sees("Shape space", "Outliers", "Save figure")
    reader.reads("reflects the 3 mirror images", "about 70% of the variance", "about 1.7 mm")
    shown = "\n".join(reader.texts())
    assert "Reflected 3 specimens" in shown
    shares = [float(share) for share in re.findall(r"PC[12] \(([\d.]+)%\)", shown)]
    assert sum(shares) == pytest.approx(70, abs=3)
    for name in re.search(r"Reflected 3 specimens \((.+?)\)", shown)[1].split(", "):
        assert reader.row(name)[1] == "Mirror image"
        reader.click_row(name)
        reader.click("Confirm the mirror image")
    assert "Mirror image" not in reader.texts()
    reader.click("Measurements")
    sizes = [float(reader.row(wing)[1]) for wing in truth]
    assert np.mean(sizes) == pytest.approx(1.7, abs=0.05)

    reader.choose("File > Export")
    reader.click("Landmark consensus")
    reader.click("Reflect mirror images")
    reader.fill("Save as", "wings.tps")
    reader.click("Export")
    reader.finds("the landmarks' names")
    reader.click("Export anyway")
    user.press("Esc")
    user.window.project.store.flush()
    user.qtbot.waitUntil(lambda: "Saved" in reader.texts())
    reader.sees("Saved")
    assert not reader.unvisited

    monkeypatch.chdir(projects_folder())
    written = projects_folder() / "wings.tps"
    for key in ("LM=6", "ID=", "IMAGE=", "SCALE=0.004"):
        assert written.read_text().count(key) == 20
    read = {each.specimen_name: each.to_numpy() for each in read_tps(written)}
    for wing, (x, y) in ((wing, points.T) for wing, points in truth.items()):
        facing_right = np.column_stack([x if x[0] < x[2] else WIDTH - x, HEIGHT - y])
        assert np.abs(read[wing] - facing_right).max() < 6  # pixels, on a wing of 570
    aligned = GeneralizedProcrustesAnalysis().fit_transform([p.ravel() for p in read.values()])
    variances = np.linalg.svd(aligned - aligned.mean(axis=0), compute_uv=False) ** 2
    assert 100 * variances[:2] / variances.sum() == pytest.approx(shares, abs=0.2)

    reader.run_commands()
    assert (projects_folder() / "again.tps").read_bytes() == written.read_bytes()
    assert f"PC1 ({shares[0]}%)" in (projects_folder() / "pca.svg").read_text("utf-8")
