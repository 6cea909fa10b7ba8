import json

import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.project.open_project import OpenProject
from tests.support.landmark_studies import line, mark, shapes

LINES = [line(100), line(200)]


@pytest.fixture
def gcm(tmp_path):
    marks = [mark(LINES, 0, "a", 0.2), mark(LINES, 0, "b", 0.2), mark(LINES, 1, "a", 0.4)]
    with OpenProject.create(tmp_path / "p.gcm") as project:
        project.add_import([*shapes(LINES), *marks])

    def run(*options):
        words = ["gcm", str(tmp_path / "p.gcm"), *options]
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    return run


def test_json_holds_the_figures_and_sigma_options_are_not_stored(gcm):
    found = json.loads(gcm("--json", "--sigma-floor", "0.1", "--pooled-sigma"))
    assert (found["geodesic"], found["mahalanobis"]) == pytest.approx((30, 2))
    assert found["mahalanobis_terms"] == 2
    again = json.loads(gcm("--json"))
    assert (again["mahalanobis"], again["mahalanobis_terms"]) == (pytest.approx(400), 1)


def test_text_gives_each_figure_a_unit(gcm):
    assert "20% of outline" in gcm()
    assert "30 curve units" in gcm()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--run", "mdl"), "The runs: arclength"),
        (("--curve", "vein"), "The curves: outline"),
        (("--sigma-floor", "nan"), "above 0 and at most 1"),
    ],
)
def test_a_wrong_option_is_refused_with_the_choices(gcm, options, cause):
    with pytest.raises(StudioError, match=cause):
        gcm(*options)
