import numpy as np
import pytest

from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.project.detections.confidence import (
    ConfidentTallies,
    errors_by_image,
    starting_confidence,
)
from gcm_studio.project.detections.error_analysis.errors import audit_run
from gcm_studio.project.detections.scores import score_boxes
from tests.support.box_studies import A, B, box, run_of, study_of


@pytest.mark.parametrize("metric", list(ApMetric))
def test_the_start_and_the_errors_of_each_image_agree_with_the_audit(metric):
    rng = np.random.default_rng(0)
    places = [((x, 0, x + 10, 10), item) for x in range(0, 200, 20) for item in "abc"]
    boxes = [
        box(at, item=item, difficult=n % 7 == 0, crowd=n % 11 == 0)
        for n, (at, item) in enumerate(places[:20])
    ]
    rows = [(at, rng.integers(10) / 10, item) for at, item in places * 2]
    study = study_of(*boxes, items="abcd")
    scores = score_boxes(study, run_of(*rows, (A, 0.9, "d"), (B, 0.7, "a", "dog")), Scoring(metric))
    audit, tallies = audit_run(scores), ConfidentTallies()
    assert starting_confidence(scores) == audit.best_confidence
    for confidence in (0.0, 0.5, 1.0):
        errors, point = errors_by_image(scores, confidence), audit.overall.at(confidence)
        assert errors == {item: sum(tallies.get(scores, item, confidence)[1:]) for item in "abc"}
        assert sum(errors.values()) == point.false_positives + point.misses


def test_with_nothing_found_low_scores_are_hidden_but_never_all():
    study = study_of(box(A))
    for best, start in ((0.9, 0.5), (0.2, 0.2)):
        scores = score_boxes(study, run_of((B, best), (B, 0.01)), Scoring())
        assert starting_confidence(scores) == start
