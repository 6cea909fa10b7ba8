import re

import pytest
from typer.testing import CliRunner

from gcm_studio import Project, StudioError
from gcm_studio.cli.registry import app
from gcm_studio.correspondence.registry import METHODS
from gcm_studio.project.open_project import OpenProject
from tests.support.landmark_studies import line, mark, shapes

LINES = [line(100)] * 4


@pytest.fixture
def command(tmp_path):
    marks = [mark(LINES, k, "a", place) for k, place in enumerate([0.25, 0.5, 0.5, 0.75])]
    with OpenProject.create(tmp_path / "p.gcm") as project:
        project.add_import([*shapes(LINES), *marks, mark(LINES, 0, "b", 0.25)])

    def run(name, *options):
        words = [name, str(tmp_path / "p.gcm"), *options]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    return run


def test_a_run_is_stored_and_gcm_scores_it_without_its_seeds_too(command):
    made = command("correspond", "--method", "Handmade", "--annotator", "b", "--run", " one ")
    assert "“one”: 128 points on 4 specimens" in made.stdout
    scored = command("gcm", "--run", "one")
    assert "marks on 1 specimen that also score it" in scored.stderr
    assert "3 marked specimens other than seeds, 6 terms\n  gcm          16.667%" in scored.stdout


def test_the_help_names_every_method(command):
    unwrapped = re.sub(r"-\n *", "-", command("correspond", "--help").stdout)
    assert {method.name for method in METHODS} <= set(re.findall(r"[\w-]+", unwrapped))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--method", "best"), "The methods: elastic"),
        (("--run", " arclength"), "always there"),
        (("--method", "arclength"), "always there"),
        (("--points", "3"), "points must be from 4"),
        (("--nodes", "0"), "nodes must be from 1"),
        (("--iterations", "1000000"), "to 10,000"),
        (("--curve", "vein"), "The curves: outline"),
        (("--annotator", "a"), "takes no annotator"),
        (("--method", "handmade", "--annotator", "c"), "The annotators: a, b"),
        (("--method", "handmade", "--start-from", "arclength"), "cannot start from"),
        (("--method", "mdl", "--start-from", "none"), "The runs: arclength"),
    ],
)
def test_a_wrong_option_is_refused_and_stores_nothing(command, tmp_path, options, cause):
    with pytest.raises(StudioError, match=cause):
        command("correspond", *options)
    assert Project(tmp_path / "p.gcm").info()["runs"] == 0
