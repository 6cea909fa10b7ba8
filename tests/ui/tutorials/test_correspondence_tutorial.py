import re

import numpy as np
import pytest

from gcm_studio.locations import projects_folder
from tests.ui.tutorials.reader import Reader

pytestmark = pytest.mark.slow


def test_a_method_of_ones_own_is_scored_and_ranked(launch, tmp_path, monkeypatch):
    user = launch()
    reader = Reader(user, "correspondence")
    reader.copy_samples()
    reader.drop_samples("hands/curves.csv", "hands/truth.csv")
    reader.click("Create project")
    reader.reads(f"{len(user.study.items)} outlines, with {len(user.study.landmarks)} landmarks")
    reader.click("Compare")
    reader.reads(f"is {reader.row('arclength')[1]}:")

    reader.choose("File > Export")
    reader.click("Correspondence: arclength")
    reader.fill("Save as", "start.csv")
    reader.click("Export")
    reader.click("Close")

    monkeypatch.chdir(projects_folder())
    reader.run_script("my_method.py")
    reader.drop(projects_folder() / "bends.csv")
    reader.click("Import")
    _, gcm, share, _ = reader.row("bends")
    reader.reads(f"a gcm of {gcm}, which is {share} of")

    reader.click("Errors")
    (run,) = user.view.comparison.shown
    assert run.name == "bends"
    errors = run.score.geodesic_fraction
    worst = np.argsort(errors.sums.sum(axis=0) / errors.counts.sum(axis=0))[-2:]
    assert all(run.landmark_names[column].startswith("wrist") for column in worst)
    assert user.view.prompt().title.startswith("Worst 1 of")
    reader.press("Space")
    assert user.view.prompt().title.startswith("Worst 2 of")

    for label in ("Benchmark", "All or none", "elastic", "mdl"):
        reader.click(label)
    assert reader.button("Stored runs").isChecked()
    reader.click("Run")
    table = re.findall(r"^\| `(\w+)` \| (.+?)% \| (.+?) \|", reader.page, re.MULTILINE)
    assert [name for name, *_ in table] == ["elastic", "mdl", "bends"]
    for name, percent, interval in table:
        _, figure, ends = reader.row(name)
        assert (figure.partition("%")[0], ends) == (percent, interval)
    reader.sees("Stored runs", "Differences", "Save", "Add project")
    assert not reader.unvisited
    user.press("Esc")

    monkeypatch.chdir(tmp_path)
    printed = reader.run_commands()[-1]
    for name, percent, interval in table:
        assert re.search(rf"{name} +{percent} .*{name} +{interval}", printed, re.DOTALL)
