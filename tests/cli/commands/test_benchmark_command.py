import csv
import json

import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.project.open_project import OpenProject
from tests.support.landmark_studies import line, mark, run_on, shapes

LINES = [line(100)] * 6
PLACES = [0.3, 0.35, 0.45, 0.5, 0.6, 0.7]
ODD_NAME = "=50% [red]a_b & \\x\n李"


def invoke(*words):
    return CliRunner().invoke(app, ["benchmark", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    marks = [mark(LINES, k, "a", place) for k, place in enumerate(PLACES)]
    runs = [
        run_on(LINES, [[0, place, 1] for place in PLACES], ODD_NAME, created=1),
        run_on(LINES, [[0, 1]] * 6, "even", created=2),
    ]
    with OpenProject.create(tmp_path / "+R&D.gcm") as project:
        project.add_import([*shapes(LINES), *marks], runs)
    return tmp_path / "+R&D.gcm"


def test_json_holds_the_table_and_the_project_is_untouched(folder):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    result = invoke(folder, folder, "--method", "handmade", "--all-runs", "--json")
    found = json.loads(result.stdout)
    assert found["sets"] == [{"name": "+R&D", "shapes": 6}]
    means = {row["name"]: row["results"]["mean"] for row in found["rows"]}
    assert [(m["rank"], m["from_marks"]) for m in means.values()] == [
        (None, True),
        (1, False),
        (2, False),
    ]
    gap = next(d for d in found["differences"] if (d["row"], d["minus"]) == ("even", ODD_NAME))
    assert (gap["difference"], gap["differ"]) == (pytest.approx(100), True)
    assert "not a fair test" in result.stderr
    assert files() == before


def test_names_stay_text_in_every_format(folder, tmp_path):
    assert "\n=50% [red]a_b & \\x 李    0.0 (1)\n" in invoke(folder, "--all-runs").stdout
    latex = invoke(folder, "--all-runs", "--format", "latex").stdout
    assert r"Method & +R\&D \\" in latex
    assert r"=50\% {[}red{]}a\_b \& \textbackslash{}x 李 & \textbf{0.0}$^{1}$ \\" in latex
    assert invoke(folder, "--all-runs", "--out", tmp_path / "t.csv").stdout == ""
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        odd, even = csv.DictReader(file)
    assert odd["method"] == "'" + ODD_NAME
    assert float(even["geodesic percent: +R&D"]) == pytest.approx(100)


def test_the_samples_need_no_project():
    found = json.loads(invoke("--samples", "--run", "true correspondence", "--json").stdout)
    assert len(found["sets"]) == 5
    assert found["rows"][0]["results"]["box-bumps"]["percent"] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--method", "mdl,best"), "no method named “best”"),
        (("--method", ""), "nothing to compare"),
        (("--run", "odd"), "No project stores a run named “odd”"),
        (("--figure", "euclidean"), "geodesic or mahalanobis"),
        (("--figure", "Mahalanobis"), "two annotators"),
        (("--points", "64,1.5"), "whole numbers"),
        (("--points", "64,2"), "points must be from 4"),
        (("--nodes", ",".join(map(str, range(1, 27)))), "at most 25"),
        (("--random-seed", "-1"), "0 or more"),
        (("--annotator", "z"), "The annotators: a"),
        (("--curve", "vein"), "no landmarks on a curve named “vein”"),
        (("--format", "xlsx"), "text, csv, latex, json"),
        (("--format", "csv", "--json"), "cannot both"),
        (("--out", "no/such/folder.csv"), "cannot be written"),
    ],
)
def test_a_wrong_option_is_refused(folder, options, cause):
    with pytest.raises(StudioError, match=cause):
        invoke(folder, *options)
