import numpy as np
import pytest

from gcm_studio import StudioError
from gcm_studio.model.records import Item, ItemField, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from gcm_studio.project.importing.files import read_files


@pytest.fixture
def study():
    places = {"ann": [(2, 4), (6, 8), (10, 2)], "bo": [(4, 4), (8, 8), (None, None)]}
    return Study.of(
        [
            Item("s", "wing 1", scale=0.5),
            ItemField("s", "site", "Oban, west"),
            *(Landmark(id, id, order) for order, id in enumerate("abc")),
            *(
                LandmarkMark("s", annotator, id, *point)
                for annotator, own in places.items()
                for id, point in zip("abc", own, strict=True)
            ),
        ]
    )


def test_nts_of_one_annotator_in_millimetres_with_classifiers(study, tmp_path):
    out = tmp_path / "w.nts"
    export(study, out, annotator="bo", units="mm", classifiers=True)
    assert out.read_text().splitlines() == ["1 1L 6 1 -999 DIM=2", "wing_1", "2 2 4 4 -999 -999"]
    assert (tmp_path / "w.classifiers.txt").read_text() == "ID\tsite\nwing_1\tOban_ west\n"
    ((read,), _) = read_files([out], None)
    np.testing.assert_array_equal(read.point_sets[0].points, [[2, 2], [4, 4], [np.nan] * 2])


def test_tps_in_millimetres_is_not_scaled_twice(study, tmp_path):
    export(study, tmp_path / "w.tps", units="mm", y_up=False)
    lines = (tmp_path / "w.tps").read_text().splitlines()
    assert (lines[1], lines[-1]) == ("1.5 2", "SCALE=1")


def test_what_cannot_be_done_is_refused(study, tmp_path):
    bare = Item("s", "wing 1")
    with pytest.raises(StudioError, match="none on 1 specimen: wing 1"):
        export(study.with_records({bare.key: bare}), tmp_path / "w.csv", units="mm")
    with pytest.raises(StudioError, match="These do: ann, bo"):
        export(study, tmp_path / "w.csv", annotator="cy")
    with pytest.raises(StudioError, match="Classifiers go with"):
        export(study, tmp_path / "w.csv", classifiers=True)
    assert not list(tmp_path.iterdir())
