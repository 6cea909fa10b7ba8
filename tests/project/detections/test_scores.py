import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections import error_kinds as box_errors
from gcm_studio.metrics.detections import matching as box_matching
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.model.records import Annotator, BoxClass, Finished, Item
from gcm_studio.model.settings import setting
from gcm_studio.project.boxes import box_changes
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.error_analysis.errors import audit_run
from gcm_studio.project.detections.error_analysis.label_changes import (
    count_corrections,
    label_changes,
    original_scores,
)
from gcm_studio.project.detections.findings import Verdict, image_findings, ranked_table
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.detections.scores import BoxScorer, score_boxes
from tests.support.box_studies import A, B, applied, box, run_of, study_of
from tests.support.undoing import undone

VOC07, VOC12, COCO_RULES = (Scoring(protocol) for protocol in ApMetric)
ROW = [(20 * n, 0, 20 * n + 10, 10) for n in range(150)]
ITEMS, CLASSES = ("1", "2", "3", "4"), ("1", "2", "3")


@pytest.mark.parametrize(
    ("truth", "found", "scoring", "expected"),
    [
        ([A, B], [A, B], COCO_RULES, 1),
        ([A, B], [A], VOC12, 0.5),
        ([A, B], [A], VOC07, 6 / 11),
        ([A, B], [A], COCO_RULES, 51 / 101),
        ([A, B], [], COCO_RULES, 0),
        ([A, B], [], VOC07, 0),
        (ROW[:10], ROW[:3], VOC07, 4 / 11),
        ([A, (2, 0, 12, 10)], [A, (0.5, 0, 10.5, 10)], VOC07, 6 / 11),
        ([A, (2, 0, 12, 10)], [A, (0.5, 0, 10.5, 10)], COCO_RULES, 1),
        ([(0, 0, 9, 9)], [(5, 0, 9, 9)], VOC12, 1),
        ([(0, 0, 9, 9)], [(5, 0, 9, 9)], COCO_RULES, 0),
        (ROW, ROW, COCO_RULES, 67 / 101),
        (ROW, ROW, VOC12, 1),
    ],
)
def test_small_cases_give_their_hand_computed_ap(truth, found, scoring, expected):
    run = run_of(*((corners, 1 - n / 1000) for n, corners in enumerate(found)))
    scores = score_boxes(study_of(*map(box, truth)), run, scoring)
    assert scores.map_at_iou == pytest.approx(expected)


def test_a_detection_inside_a_crowd_is_neither_true_nor_false():
    study = study_of(box(A), box((40, 40, 90, 90), crowd=True))
    scores = score_boxes(study, run_of((B, 0.9), (A, 0.8)), COCO_RULES)
    assert scores.map == 1
    assert ranked_table(scores, "cat").verdict.tolist() == [Verdict.IGNORED, Verdict.TRUE]


def test_a_difficult_box_is_ignored_under_voc_however_often_it_is_found():
    study, run = study_of(box(A), box(B, difficult=True)), run_of((B, 0.9), (B, 0.8), (A, 0.7))
    assert score_boxes(study, run, VOC12).map == 1
    assert score_boxes(study, run, COCO_RULES).per_class["cat"].false_positives == 1


def test_a_wrong_class_is_false_there_and_leaves_a_miss():
    scores = score_boxes(study_of(box(A)), run_of((A, 0.9, "a", "dog")), VOC12)
    assert (scores.per_class["cat"].ap, scores.per_class["dog"].ap, scores.map) == (0, None, 0)
    seen = image_findings(scores, "a")
    assert [finding.verdict for finding in seen.findings] == [Verdict.FALSE]
    assert [missed.corners for missed in seen.missed] == [A]


def test_with_no_truth_every_figure_is_undefined():
    for study in (study_of(), study_of(items=(), classes=())):
        scores = score_boxes(study, run_of((A, 0.9)), COCO_RULES)
        assert scores.map is None
        assert set(scores.figures.values()) == {None}


def test_an_image_counts_once_it_is_finished_even_with_no_objects():
    run = run_of((A, 0.9, "b"), (A, 0.8, "a"))
    waiting = score_boxes(study_of(box(A), items="ab"), run, VOC12)
    assert waiting.map == 1
    assert waiting.notes() == ["Not scored: 1 detection on images with no truth yet."]
    assert score_boxes(study_of(box(A), Finished("b", "ann"), items="ab"), run, VOC12).map == 0.5


def test_equal_scores_go_by_coco_id_and_otherwise_by_name():
    run, records = run_of((A, 0.5, "b"), (A, 0.5, "a")), (box(A), Finished("b", "ann"))
    assert score_boxes(study_of(*records, items="ba"), run, VOC12).map == 1
    numbered = (Item("a", "a", source_id="10"), Item("b", "b", source_id="9"))
    assert score_boxes(study_of(*records, *numbered), run, VOC12).map == 0.5


def test_names_are_joined_to_items_that_came_later_and_the_rest_are_listed():
    study = study_of(box(A, item="x", label="y"), Item("x", "pic.PNG"), BoxClass("y", "owl"))
    run = run_of((A, 0.9, "pic", "owl"), (A, 0.9, "lost", "owl"), (A, 0.9, "pic", "emu"))
    scores = score_boxes(study, run, VOC12)
    assert scores.map == 1
    assert scores.notes() == [
        "Not scored: 1 detection with an unknown image (lost).",
        "Not scored: 1 detection with an unknown class (emu).",
    ]


def test_the_cap_and_a_ranking_by_file_order_are_noted():
    run = run_of(*((corners, 1) for corners in ROW), scored=False)
    cap, order = score_boxes(study_of(*map(box, ROW)), run, COCO_RULES).notes()
    assert "dropped 50 detections" in cap
    assert "order of its file" in order


def test_the_ranked_table_holds_precision_recall_and_the_envelope():
    run = run_of((ROW[0], 0.9), (B, 0.8), (B, 0.7), (ROW[1], 0.6), (ROW[2], 0.5), (B, 0.4))
    table = ranked_table(score_boxes(study_of(*map(box, ROW[:4])), run, VOC07), "cat")
    assert table.precision == pytest.approx([1, 1 / 2, 1 / 3, 2 / 4, 3 / 5, 3 / 6])
    assert table.recall == pytest.approx([0.25, 0.25, 0.25, 0.5, 0.75, 0.75])
    assert table.interpolated == pytest.approx([1, 1, 1, 0.6, 0.6, 0.6])
    assert table.eleven_points == pytest.approx([1] * 3 + [0.6] * 5 + [0] * 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"run": "other"}, "This project has: model"),
        ({"protocol": "voc"}, "voc07, voc12, coco"),
        ({"iou": 50}, "at most 1"),
        ({"iou": float("nan")}, "above 0"),
    ],
)
def test_a_bad_request_is_explained(options, message):
    with pytest.raises(StudioError, match=message):
        summarise_map(study_of(box(A), runs=[run_of((A, 0.9))]), **options)


def random_corners(random):
    """On a coarse grid, so that overlaps tie and areas fall on COCO's limits."""
    low = random.integers(0, 3, 2) * 8
    return (*low.tolist(), *(low + random.choice([24, 32, 40, 96, 104], 2)).tolist())


def random_case(random):
    def place():
        return str(random.choice(ITEMS[:3])), str(random.choice(CLASSES, p=[0.7, 0.2, 0.1]))

    truth = [
        box(
            random_corners(random),
            "ann",
            *place(),
            crowd=bool(random.random() < 0.15),
            area=float(random.choice([500, 1024, 9216, 9500])) if random.random() < 0.5 else None,
        )
        for _ in range(random.integers(1, 30))
    ]
    count = random.choice([5, 60, 500])
    return truth, [(random_corners(random), random.integers(9) / 8, *place()) for _ in range(count)]


def pycocotools_figures(truth, found):
    def row(number, corners, item, label, area=None, **more):
        x, y, width, height = *corners[:2], corners[2] - corners[0], corners[3] - corners[1]
        ids = {"id": number, "image_id": int(item), "category_id": int(label)}
        return {**ids, "bbox": [x, y, width, height], "area": area or width * height, **more}

    reference = COCO()
    reference.dataset = {
        "info": {},
        "images": [{"id": int(item)} for item in ITEMS],
        "categories": [{"id": int(label)} for label in CLASSES],
        "annotations": [
            row(n, BoxState.of(b).corners, b.item, b.label, b.area, iscrowd=int(b.crowd))
            for n, b in enumerate(truth, 1)
        ],
    }
    reference.createIndex()
    results = [row(0, corners, item, label, score=score) for corners, score, item, label in found]
    evaluation = COCOeval(reference, reference.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return [None if value == -1 else value for value in evaluation.stats]


@pytest.mark.parametrize("seed", range(40))
def test_all_twelve_figures_equal_those_of_pycocotools(seed):
    truth, found = random_case(np.random.default_rng(seed))
    finished = (Finished(item, "ann") for item in ITEMS)
    study = study_of(*truth, *finished, items=ITEMS, classes=CLASSES)
    figures = score_boxes(study, run_of(*found), COCO_RULES).figures
    assert list(figures.values()) == pytest.approx(pycocotools_figures(truth, found), abs=1e-12)


@pytest.mark.parametrize("scoring", [VOC12, COCO_RULES], ids=["voc12", "coco"])
def test_the_size_of_a_batch_changes_no_result(scoring, monkeypatch):
    truth, found = random_case(np.random.default_rng(3))
    study, run = study_of(*truth, items=ITEMS, classes=CLASSES), run_of(*found)
    whole = audit_run(score_boxes(study, run, scoring))
    for module in (box_matching, box_errors):
        monkeypatch.setattr(module, "_PAIRS_AT_ONCE", 7)
    monkeypatch.setattr(box_errors, "_DETECTIONS_AT_ONCE", 3)
    batched = audit_run(score_boxes(study, run, scoring))
    assert len(np.unique(whole.judged.outcome)) > 3
    assert (batched.scores.map, batched.scores.figures) == (whole.scores.map, whole.scores.figures)
    assert np.array_equal(batched.judged.outcome, whole.judged.outcome)
    assert np.array_equal(batched.judged.box, whole.judged.box)


def random_edit(random, study):
    item, who = str(random.choice(ITEMS)), str(random.choice(["ann", "bob"]))
    state = BoxState(
        str(random.choice(CLASSES)), random_corners(random), *(random.random(2) < 0.1).tolist()
    )
    changes = [
        box_changes.draw_box(study, item, who, state),
        box_changes.set_finished(item, who, random.random() < 0.5),
        box_changes.add_true_box(study, item, "lead", state),
    ]
    for own in study.data(item).boxes[:1]:
        changes += [box_changes.edit_box(own, state), box_changes.delete_box(own)]
    for true in box_truth(study, item).boxes[-1:]:
        changes.append(box_changes.correct_true_box(study, item, "lead", true, state))
        changes.append(box_changes.reject_true_box(study, item, "lead", true))
    if random.random() < 0.8:
        return applied(study, changes[random.integers(len(changes))])
    shared = [
        Annotator(who, bool(random.random() < 0.5)),
        setting("box_group_iou", random.random()),
        Item(item, item, source_id=str(random.integers(9))),
        Item("late", "late"),
        BoxClass("late", "late"),
    ]
    record = shared[random.integers(len(shared))]
    return study.with_records({record.key: record})


@pytest.mark.parametrize("scoring", [VOC07, COCO_RULES], ids=["voc07", "coco"])
@pytest.mark.parametrize("seed", range(4))
def test_a_live_score_equals_a_fresh_one_after_any_edits_and_undos(seed, scoring):
    random = np.random.default_rng(seed)
    truth, found = random_case(random)
    study, run, scorer = study_of(*truth, items=ITEMS, classes=CLASSES), run_of(*found), BoxScorer()
    earlier = []
    for _ in range(30):
        live, fresh = scorer.score(study, run, scoring), score_boxes(study, run, scoring)
        assert np.array_equal(live.verdicts_by_image, fresh.verdicts_by_image)
        assert np.array_equal(audit_run(live).judged.box, audit_run(fresh).judged.box)
        assert (live.map, live.figures, live.notes()) == (fresh.map, fresh.figures, fresh.notes())
        assert count_corrections(original_scores(live), live) == len(label_changes(study))
        assert all(image_findings(live, item) == image_findings(fresh, item) for item in ITEMS)
        if earlier and random.random() < 0.3:
            study = undone(study, earlier.pop())
        else:
            earlier.append(study)
            study = random_edit(random, study)


@pytest.mark.parametrize("scoring", [VOC07, COCO_RULES], ids=["voc07", "coco"])
@pytest.mark.parametrize("seed", range(3))
def test_a_score_equals_a_fresh_one_through_any_subsets_and_edits(seed, scoring):
    random = np.random.default_rng(seed)
    truth, found = random_case(random)
    whole = study_of(*truth, items=ITEMS, classes=CLASSES).with_runs([run_of(*found)])
    scorer = BoxScorer()
    for _ in range(20):
        study = whole.subset(random.choice(ITEMS, random.integers(1, 9)).tolist())
        (run,) = study.stored_runs.values()
        live, fresh = scorer.score(study, run, scoring), score_boxes(study, run, scoring)
        assert np.array_equal(live.verdicts_by_image, fresh.verdicts_by_image)
        assert (live.map, live.figures, live.notes()) == (fresh.map, fresh.figures, fresh.notes())
        assert all(image_findings(live, one) == image_findings(fresh, one) for one in study.items)
        if random.random() < 0.5:
            whole = random_edit(random, whole)


def test_changing_the_subset_matches_no_box_again(monkeypatch):
    truth, found = random_case(np.random.default_rng(3))
    whole = study_of(*truth, items=ITEMS, classes=CLASSES).with_runs([run_of(*found)])
    scorer, matched, near_pairs = BoxScorer(), [], box_matching._near_pairs

    def counting(ranking, truth, *others):
        matched.append(len(truth.cell))
        return near_pairs(ranking, truth, *others)

    monkeypatch.setattr(box_matching, "_near_pairs", counting)
    for items in (ITEMS, ITEMS[:1], ITEMS[1:3], ITEMS):
        study = whole.subset(items)
        assert scorer.score(study, *study.stored_runs.values(), COCO_RULES).map is not None
    assert sum(matched) == len(truth)


def test_an_edit_leaves_the_other_classes_and_the_earlier_score_alone():
    cat, run, scorer = box(A), run_of((A, 0.9), (B, 0.9, "a", "dog")), BoxScorer()
    study = study_of(cat, box(B, label="dog"))
    before = scorer.score(study, run, VOC12)
    after = scorer.score(applied(study, box_changes.edit_box(cat, BoxState("cat", B))), run, VOC12)
    assert after.per_class["dog"] is before.per_class["dog"]
    assert (before.map, after.map) == (1, 0.5)
