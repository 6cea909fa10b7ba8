import contextlib
import copy
import io
import re

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from gcm_studio import Project, StudioError, evaluate_boxes, evaluate_correspondence


@pytest.fixture(scope="module")
def coco():
    """With crowds, tied scores, an image over the cap, and a class that has no true box."""
    rng = np.random.default_rng(3)
    true, found = [], []
    for number in range(1, 90):
        place = {"image_id": int(rng.integers(1, 9)), "category_id": int(rng.choice([2, 7]))}
        box = np.r_[rng.uniform(0, 90, 2), rng.uniform(8, 140, 2)]
        extras = {"area": box[2] * box[3] * 0.8, "iscrowd": int(number % 11 == 0)}
        true.append({"id": number, **place, "bbox": box.tolist(), **extras})
        for _ in range(120 if number == 5 else rng.integers(0, 4)):
            near = (box * rng.uniform(0.85, 1.15, 4)).tolist()
            found.append({**place, "bbox": near, "score": round(rng.random(), 1)})
    found.append({"image_id": 9, "category_id": 8, "bbox": [0, 0, 5, 5], "score": 0.5})
    images, classes = ([{"id": id_} for id_ in ids] for ids in (range(9, 0, -1), (7, 2, 8)))
    return {"info": {}, "images": images, "annotations": true, "categories": classes}, found


def test_figures_curves_and_matches_are_those_of_pycocotools(coco):
    truth, found = copy.deepcopy(coco)
    ours = evaluate_boxes(truth, found)
    assert (truth, found) == coco
    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO()
        known.dataset = truth
        known.createIndex()
        theirs = COCOeval(known, known.loadRes(found), "bbox")
        for step in (theirs.evaluate, theirs.accumulate, theirs.summarize):
            step()
    assert list(ours["figures"].values()) == pytest.approx(theirs.stats)
    precision = theirs.eval["precision"][..., 0, -1].transpose(2, 0, 1)
    assert np.nan_to_num(ours["precision"][:, :10], nan=-1) == pytest.approx(precision)
    outcomes, matches = np.full((2, len(found)), -1)
    for cell in theirs.evalImgs:
        if cell and cell["aRng"] == theirs.params.areaRng[0]:
            rows = np.array(cell["dtIds"], dtype=int) - 1
            matches[rows] = cell["dtMatches"][0] - 1
            outcomes[rows] = np.where(cell["dtIgnore"][0], -1, cell["dtMatches"][0] > 0)
    assert set(outcomes) == {-1, 0, 1}
    assert ours["outcomes"].tolist() == outcomes.tolist()
    assert ours["matches"].tolist() == matches.tolist()


def test_arrays_for_each_image_give_the_same(coco):
    def by_image(rows, keys):
        own = [[row for row in rows if row["image_id"] == image] for image in range(1, 10)]
        keys |= {"boxes": "bbox", "labels": "category_id"}
        return [{k: np.array([row[v] for row in one]) for k, v in keys.items()} for one in own]

    truth = by_image(coco[0]["annotations"], {"area": "area", "iscrowd": "iscrowd"})
    found = by_image(coco[1], {"scores": "score"})
    ours, whole = evaluate_boxes(truth, found, box_format="xywh"), evaluate_boxes(*coco)
    assert (ours["figures"], ours["per_class"]) == (whole["figures"], whole["per_class"])
    order = np.argsort([row["image_id"] for row in coco[1]], kind="stable")
    assert np.concatenate(ours["outcomes"]).tolist() == whole["outcomes"][order].tolist()
    taken = [t["boxes"][m[m >= 0]].tolist() for t, m in zip(truth, ours["matches"], strict=True)]
    expected = [coco[0]["annotations"][m]["bbox"] for m in whole["matches"][order] if m >= 0]
    assert [box for boxes in taken for box in boxes] == expected


TRUE = {"boxes": [[0, 0, 10, 10]], "labels": ["cat"]}
FOUND = {**TRUE, "scores": [0.5]}
NOTHING = {"boxes": [], "labels": [], "scores": []}


@pytest.mark.parametrize("protocol", ["coco", "voc07", "voc12"])
def test_empty_input_has_the_figures_that_it_should(protocol):
    pairs = [([], []), ([NOTHING], [FOUND]), ([TRUE], [NOTHING]), ([TRUE], [FOUND])]
    assert [evaluate_boxes(*p, protocol=protocol)["map"] for p in pairs] == [None, None, 0, 1]


LINES = [[[0, 0], [10, 0]], [[0, 0], [20, 0]]]


def test_gcm_of_two_lines_worked_by_hand():
    points = [[[2, 1], [5, 0]], [[10, 0], [np.nan, np.nan]]]
    for landmarks in ([[0.2, 0.5], [0.5, np.nan]], points):
        score = evaluate_correspondence(LINES, LINES, landmarks, closed=False, sigma=0.1)
        names = ("geodesic_fraction", "geodesic", "euclidean", "mahalanobis", "terms")
        assert [score[name] for name in names] == pytest.approx([0.3, 4.5, 4.5, 3, 2])
        assert score["by_shape"]["geodesic"] == pytest.approx([3, 6])


def gcm_of(run, landmarks):
    return evaluate_correspondence(LINES, run, landmarks, closed=False)


@pytest.mark.parametrize(
    ("start", "call"),
    [
        ("truth: ", lambda: evaluate_boxes("truth.json", [])),
        ("detections: ", lambda: evaluate_boxes([TRUE], [])),
        ("detections[0]: ", lambda: evaluate_boxes([TRUE], [TRUE])),
        ('detections[0]["scores"]', lambda: evaluate_boxes([TRUE], [FOUND | {"scores": [1, 1]}])),
        ('truth[0]["boxes"]', lambda: evaluate_boxes([TRUE | {"boxes": [0, 0, 1, 1]}], [FOUND])),
        ("truth[0]: ", lambda: evaluate_boxes([TRUE | {"boxes": [[5, 5, 1, 1]]}], [FOUND])),
        ("iou: ", lambda: evaluate_boxes([TRUE], [FOUND], iou=[0.5])),
        ("correspondence[1]: ", lambda: gcm_of([[0, 0.5, 1], [0, 1, 0.5]], [[0], [0]])),
        ("landmarks: ", lambda: gcm_of(LINES, [0.5, 0.5])),
        ("folder: give a path, not dict", lambda: Project({})),
        ("paths: give a path, not dict", lambda: Project("x").import_files({"images": []})),
        ("run: give text, not list", lambda: Project("x").audit([FOUND])),
        ("size: ", lambda: Project("x").import_files("a", size=640)),
        ("where: ", lambda: Project("x").info(where=3)),
        ("reflect: ", lambda: Project("x").export("a.csv", reflect="no")),
    ],
)
def test_an_error_names_its_argument(start, call):
    with pytest.raises(StudioError, match=f"^{re.escape(start)}"):
        call()
