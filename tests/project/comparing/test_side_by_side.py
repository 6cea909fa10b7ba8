from dataclasses import replace

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.metrics.detections.bootstrap import ClassOutcomes, draw_images
from gcm_studio.model.runs import Detections
from gcm_studio.project.comparing.detections import SideBySide
from gcm_studio.project.comparing.summary import plain_comparison, runs_side_by_side
from gcm_studio.project.detections.map_summary import summarise_by, summarise_map
from gcm_studio.project.detections.scores import score_boxes
from gcm_studio.project.items.subsets import subset_where
from tests.support.box_studies import A, B, box, run_of, study_of
from tests.support.simulated_detectors import scene, study_with

IMAGES = scene(np.random.default_rng(1), 40, {"old": 1, "new": 3}, flagged=True)
STUDY = study_with(IMAGES)


def compare(study, *, protocol="coco", iou=None, by=None):
    return plain_comparison(runs_side_by_side(study, None, "old", protocol, iou), by)


@pytest.mark.parametrize("metric", ApMetric)
def test_a_weighted_resample_equals_scoring_the_resampled_images(metric):
    scoring, weights = Scoring(metric), draw_images(len(IMAGES), 120)
    scores = score_boxes(STUDY, STUDY.runs(Detections)["old"], scoring)
    for draw, times in enumerate(weights.T[:3]):
        copies = study_with([IMAGES[n] for n in np.repeat(np.arange(len(IMAGES)), times)])
        fresh = score_boxes(copies, copies.runs(Detections)["old"], scoring)
        for label, score in scores.per_class.items():
            for size, aps in enumerate(fresh.per_class[label].aps):
                ranking = scores.joined.ranking
                outcomes = ClassOutcomes.of(ranking, score, scoring, scores.scored, size=size)
                drawn = outcomes.resampled_aps(weights, metric)[draw]
                assert drawn == pytest.approx(aps[:10].mean(), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(("protocol", "iou"), [("coco", None), ("coco", 0.75), ("voc07", None)])
def test_the_figures_are_those_of_map(protocol, iou):
    found = compare(STUDY, protocol=protocol, iou=iou, by="light")
    alone = summarise_map(STUDY, "new", protocol, iou)
    assert found["overall"]["ap"]["new"] == pytest.approx(alone.map)
    assert found["by_class"]["dog"]["ap"]["new"] == pytest.approx(alone.per_class["dog"])
    night = summarise_by(STUDY, "light", "new", protocol, iou)["night"]
    assert found["by"]["night"]["ap"]["new"] == pytest.approx(night.map)
    if protocol == "coco" and iou is None:
        sizes = [row["ap"]["new"] for row in found["by_size"].values()]
        assert sizes == pytest.approx([alone.coco[name] for name in ("APs", "APm", "APl")])
        assert found["findings"][0].startswith("new is better than old")


def test_a_run_cannot_be_told_apart_from_its_copy():
    copy = replace(STUDY.runs(Detections)["old"], name="copy", id="copy")
    found = compare(STUDY.with_runs([copy]), protocol="voc12")
    alike = {"difference": 0, "interval": [0, 0], "verdict": "cannot be told apart"}
    assert found["overall"]["differences"]["copy"] == alike


def test_only_the_images_that_every_run_covers_are_compared_in_a_subset_too():
    new = STUDY.runs(Detections)["new"]
    study = STUDY.with_runs([replace(new, where_fields=("light",), where_values=("night",))])
    found = compare(study, protocol="voc12")
    night = summarise_by(STUDY, "light", "old", "voc12", None)["night"]
    assert (found["images"], found["overall"]["ap"]["old"]) == (14, pytest.approx(night.map))
    assert "old covers 40; new covers 14" in found["notes"][0]
    with pytest.raises(StudioError, match="covered by every run"):
        compare(subset_where(study, "light=day"))


def test_few_images_give_no_verdict_and_annotators_give_their_agreement():
    runs = [run_of((A, 0.9), (B, 0.8), name="old"), run_of((A, 0.5), name="new")]
    found = compare(study_of(box(A), box(A, "bob"), box(B, "bob", label="dog"), runs=runs))
    assert found["overall"]["differences"]["new"]["verdict"] == "too few to tell"
    assert found["agreement"] == pytest.approx({"images": 1, "f1": 2 / 3, "f1_75": 2 / 3})


def test_the_best_f1_cannot_cut_between_equal_scores():
    runs = [run_of((A, 0.9), (B, 0.8), name="old"), run_of((A, 0.5), (B, 0.5), name="new")]
    assert compare(study_of(box(A), runs=runs))["best_f1"] == {"old": 1, "new": 2 / 3}


def test_a_comparison_that_follows_another_equals_a_fresh_one():
    runs, scoring = list(STUDY.runs(Detections).values()), Scoring(ApMetric.VOC12)
    last = SideBySide(STUDY, runs, scoring)
    before, added = last.overall(), box((900, 0, 940, 40), item="i00001")
    study = STUDY.with_records({added.key: added})
    after = SideBySide(study, runs, scoring, last=last).overall()
    assert before != after == SideBySide(study, runs, scoring).overall()


@pytest.mark.slow
def test_the_interval_covers_a_true_difference_of_zero_and_is_no_wider_than_it_need_be():
    random, gaps = np.random.default_rng(2), []
    for _ in range(80):
        study = study_with(scene(random, 30, {"a": 1, "b": 1}))
        runs = list(study.runs(Detections).values())
        gaps.append(SideBySide(study, runs, Scoring(ApMetric.VOC12)).overall(300).differences["b"])
    low, high = np.array([gap.interval for gap in gaps]).T
    assert np.mean((low <= 0) & (high >= 0)) >= 0.88
    spread = np.std([gap.value for gap in gaps])
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * spread, rel=0.25)
