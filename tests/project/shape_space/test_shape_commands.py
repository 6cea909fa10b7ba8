import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio import Project, StudioError
from gcm_studio.cli.registry import app
from tests.support.shape_studies import scattered


def run(*arguments):
    result = CliRunner().invoke(app, [str(one) for one in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("shapes") / "study")
    fields = {"site": ["_north", "$south$"] * 5}
    made.import_arrays([f"s{k}" for k in range(10)], landmarks=scattered(10), fields=fields)
    return made


def test_the_command_prints_what_the_api_returns_for_a_subset(project):
    printed = json.loads(run("shape-space", project.folder, "--json", "--where", "site=_north"))
    assert printed == project.shape_space(where={"site": "_north"})
    assert printed["items"] == ["s0", "s2", "s4", "s6", "s8"]
    assert sum(printed["explained"]) == pytest.approx(1)
    with pytest.raises(StudioError, match="Choose sliding from none, bending, procrustes"):
        project.shape_space(sliding="yes")


@pytest.mark.parametrize("y_up", [False, True])
def test_exported_procrustes_coordinates_are_those_of_the_analysis(project, tmp_path, y_up):
    run(
        "export",
        project.folder,
        tmp_path / "a.tps",
        "--what",
        "procrustes",
        "--y-up" if y_up else "--y-down",
    )
    lines = (tmp_path / "a.tps").read_text().splitlines()
    written = np.loadtxt([line for line in lines if "=" not in line]).reshape(10, -1, 2)
    expected = np.array(project.shape_space()["coordinates"]) * (1, -1 if y_up else 1)
    np.testing.assert_array_equal(written, expected)


def test_the_figure_names_the_axes_and_every_group(project, tmp_path):
    text = run("shape-space", project.folder, "--figure", tmp_path / "a.svg", "--by", "Site")
    figure, share = (tmp_path / "a.svg").read_text(), project.shape_space()["explained"][0]
    assert "10 of 10 specimens, with 7 landmarks." in text
    for label in (f"PC1 ({share:.1%})", "_north (5)", "$south$ (5)"):
        assert label in figure


@pytest.mark.slow
def test_the_report_has_the_figures_as_svg_and_png(project, tmp_path):
    project.report(tmp_path / "a.html", files=tmp_path / "parts")
    assert "Rohlf and Slice" in (tmp_path / "a.html").read_text()
    for name in ("components", "scores", "outliers"):
        assert (tmp_path / f"parts/shape-{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "<svg" in (tmp_path / f"parts/shape-{name}.svg").read_text()


@pytest.mark.parametrize(
    "source", ["studies/otoliths/Landmarks_TODOS.TPS", "photos/landmarks/fly_wings/marks.csv"]
)
def test_figures_match_geomorph_after_a_plain_import(real_data, tmp_path, source):
    expected = json.loads((real_data / "studies/otoliths.json").read_text())["geomorph_4_0_8"]
    expected = expected["on_photos_landmarks_fly_wings"] if "fly" in source else expected
    run("import", tmp_path / "study", real_data / source)
    found = json.loads(run("shape-space", tmp_path / "study", "--json"))
    assert found["explained"][:5] == pytest.approx(expected["share_of_variance"], abs=1e-6)
    assert found["total_variance"] == pytest.approx(expected["total_variance"], rel=1e-6)
    sizes = dict(zip(found["items"], found["centroid_size"], strict=True))
    for name, size in expected[
        "centroid_size_px" if "fly" in source else "centroid_size_mm"
    ].items():
        assert sizes[name] == pytest.approx(size, abs=1e-6)
    furthest = expected.get("furthest_from_the_mean", {})
    ranked = {one["item"]: one["distance"] for one in found["outliers"][: len(furthest)]}
    assert ranked == pytest.approx(furthest, abs=1e-6)
