"""A run of predicted landmarks comes back from its export."""

import json

import numpy as np
import pytest

from gcm_studio.project.exporting.writing import export

HEADER = "shape,landmark,x,y"
TRUTH = f"{HEADER} / a,LM1,1,1 / a,LM2,5,2 / a,LM3,3,8 / b,LM1,1,1 / b,LM2,5,2 / b,LM3,3,8"


def predicted(names):
    rows = [
        f"{name},LM1,{k + 1.5},1,0.9 / {name},LM2,,,0.1 / {name},LM3,3,9,0.7"
        for k, name in enumerate(names)
    ]
    return " / ".join([f"{HEADER},confidence", *rows])


@pytest.mark.parametrize("names", [("a", "b"), ("a #p1", "a #p2")])
@pytest.mark.parametrize("suffix", [".csv", ".tps", ".nts"])
def test_the_points_come_back_and_lost_confidences_are_named(importer, names, suffix):
    importer(TRUTH, size=(20, 20))
    (run,) = importer(predicted(names), run="m").runs
    warnings = export(importer.study, importer.folder / f"out{suffix}", run="m")
    (again,) = importer.files(f"out{suffix}", run="again").runs
    assert (again.items, again.item_index.tolist()) == (run.items, run.item_index.tolist())
    np.testing.assert_array_equal(again.points, run.points)
    assert np.array_equal(again.confidences, run.confidences) == (suffix == ".csv")
    assert any("confidences" in line for line in warnings) == (suffix != ".csv")
    assert not any("with no landmarks" in line for line in warnings)


def test_predictions_on_an_image_with_specimens_go_upward_in_tps(importer):
    box = {"image_id": 7, "category_id": 3, "bbox": [1, 1, 20, 20], "keypoints": [2, 3, 2, 9, 8, 2]}
    truth = {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 50, "height": 50}],
        "categories": [{"id": 3, "name": "fish", "keypoints": ["tip", "fin"]}],
        "annotations": [{"id": 1, **box}],
    }
    importer(json.dumps(truth), "truth.json")
    importer(json.dumps([{**box, "score": 0.9}]), "m.json")
    export(importer.study, importer.folder / "out.tps", run="m")
    rows = (importer.folder / "out.tps").read_text().splitlines()[1:3]
    assert [list(map(float, row.split())) for row in rows] == [[2, 47], [9, 42]]
