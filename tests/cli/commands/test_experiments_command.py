import json

import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.project.benchmark import experiments


@pytest.fixture(scope="module")
def results():
    return experiments.box_bump_experiment(), experiments.profile_experiment()


def older_measures(run):
    return [run.description_length, run.compactness[0], run.specificity[0], run.generality[0]]


def test_mdl_leaves_the_true_box_bumps_and_the_older_measures_approve(results):
    true, mdl = results[0].runs
    assert true.geodesic_fraction < 1e-4
    assert mdl.geodesic_fraction > 0.003
    assert all(a < b for a, b in zip(older_measures(mdl), older_measures(true), strict=True))
    assert mdl.iterations[-1].description_length == mdl.description_length


def test_curvature_improves_the_profiles_and_only_gcm_sees_it(results):
    arclength, mdl, bent = results[1].runs
    assert bent.geodesic_fraction < mdl.geodesic_fraction < arclength.geodesic_fraction
    assert all(a < b for a, b in zip(older_measures(mdl), older_measures(bent), strict=True))


def test_the_command_prints_tables_or_json(results, monkeypatch):
    monkeypatch.setattr(experiments, "box_bump_experiment", lambda _: results[0])
    monkeypatch.setattr(experiments, "profile_experiment", lambda _: results[1])
    lines = CliRunner().invoke(app, ["experiments"]).stdout.splitlines()
    preferred = [line.split("  ")[-1] for line in lines if line.startswith("gcm")]
    assert preferred == ["true correspondence", "mdl-curvature"]
    found = json.loads(CliRunner().invoke(app, ["experiments", "--json"]).stdout)["experiments"]
    assert [run["run"] for run in found[1]["runs"]] == ["arclength", "mdl", "mdl-curvature"]
    assert found[0]["runs"][1]["generality"] == results[0].runs[1].generality
