import numpy as np
import pytest

from gcm_studio import Project, StudioError

POINTS = np.array([[[0, 0], [4, 0], [0, 3]], [[1, 1], [9, 1], [np.nan, np.nan]]])
SQUARE = np.array([[0.0, 0], [2, 0], [2, 2], [0, 2]])


@pytest.mark.filterwarnings("ignore:A value is empty")
def test_landmarks_go_in_and_come_out_with_their_names(tmp_path):
    project, fields = Project(tmp_path / "p.gcm"), {"sex": ["f", "m"]}
    project.import_arrays(["s", "t"], landmarks=POINTS, names=list("abc"), scales=2, fields=fields)
    project.import_arrays(["s"], landmarks=np.add(POINTS[:1], (2, 0)), annotator="bo")
    own = project.arrays(annotator="imported")
    assert (own["specimens"], own["names"], own["fields"]) == (["s", "t"], list("abc"), fields)
    np.testing.assert_array_equal(own["landmarks"], POINTS)
    both = project.arrays(units="mm")
    assert both["landmarks"][0, 1].tolist() == [10, 0]
    assert both["sd"][0] == pytest.approx([2 * np.sqrt(2)] * 3)
    project.define_measurement("base", "distance", ["a", "b"])
    assert project.arrays("measurements")["measurements"][:, 1].tolist() == [8, 16]


def test_curves_and_a_correspondence_go_in_and_come_out(tmp_path):
    project, curves = Project(tmp_path / "p.gcm"), np.array([SQUARE, 3 * SQUARE])
    project.import_arrays(["s", "t"], curves=curves, closed=True, correspondence=curves, run="r")
    np.testing.assert_array_equal(project.arrays("curves")["curves"], curves)
    assert project.arrays("correspondence")["positions"].tolist() == [[0, 0.25, 0.5, 0.75]] * 2


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"landmarks": POINTS.transpose(1, 2, 0)}, "landmarks: .*transpose"),
        ({"landmarks": [[[0, np.inf]], [[0, 0]]]}, "landmarks: .*infinite"),
        ({"landmarks": POINTS, "names": ["a"]}, "names: there are 1"),
        ({"curves": [SQUARE, SQUARE]}, "closed: "),
        ({"curves": [SQUARE, SQUARE[:1]], "closed": True}, r"curves\[1\]: "),
        ({"scales": [1, 0]}, "scales: "),
        ({"fields": {"sex": "fm"}}, "fields"),
        ({"correspondence": [[0, 0.5]] * 2}, "run: "),
    ],
)
def test_an_error_names_its_argument_and_makes_no_project(tmp_path, given, cause):
    with pytest.raises(StudioError, match=f"^{cause}"):
        Project(tmp_path / "p.gcm").import_arrays(["s", "t"], **given)
    assert not list(tmp_path.iterdir())
