"""Every expected value is worked by hand, on the scene below, under voc12 unless it says so."""

import csv
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.locations import bundled
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.metrics.detections.error_kinds import ERRORS, Outcome, fixed_map
from gcm_studio.metrics.detections.thresholds import confusion
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import reject_true_box
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.error_analysis.accepting import accept_detection
from gcm_studio.project.detections.error_analysis.cases import Selection, select, toggle_dismissed
from gcm_studio.project.detections.error_analysis.errors import audit_run, compare_runs
from gcm_studio.project.detections.error_analysis.label_changes import (
    label_changes,
    original_scores,
)
from gcm_studio.project.detections.scores import score_boxes
from gcm_studio.project.importing import plan_import
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import applied, box, run_of, study_of

VOC = Scoring(ApMetric.VOC12)


def at(x, height=20):
    return (x, 0, x + 20, height)


STUDY = study_of(box(at(0)), box(at(30)), box(at(60)), box(at(90)), box(at(120), label="dog"))
RUN = run_of(
    (at(150), 0.9),  # background
    (at(0), 0.8),  # true
    (at(1), 0.7),  # duplicate
    (at(30, 6), 0.6),  # poor fit: IoU 7/21
    (at(120), 0.5),  # wrong class
    (at(120, 6), 0.4),  # class and fit
    (at(60), 0.3),  # true; the cat at 90 is missed outright
)


def audited(study=STUDY, run=RUN, scoring=VOC):
    return audit_run(score_boxes(study, run, scoring))


def cases(audit, *what, **named):
    return select(audit.scores, audit.judged, Selection(*what, **named))


def test_each_error_has_one_kind_and_fixing_it_gains_what_a_hand_calculation_gives():
    audit = audited()
    assert audit.counts.tolist() == [[1, 1, 1, 1, 1, 1], [0] * 6]
    cat = (1 / 2 + 2 / 7) / 4  # true positives at ranks 2 and 7; the dog's AP is 0
    fixed = {
        Outcome.WRONG_CLASS: (1 / 2 + 2 / 6) / 4 + 1,
        Outcome.POOR_FIT: (1 / 2 + 2 / 4 + 3 / 7) / 4,
        Outcome.CLASS_AND_FIT: (1 / 2 + 2 / 6) / 4,
        Outcome.DUPLICATE: (1 / 2 + 2 / 6) / 4,
        Outcome.BACKGROUND: (1 + 2 / 6) / 4,
        Outcome.MISSED: (1 / 2 + 2 / 7) / 3,
    }
    assert audit.gains.tolist() == pytest.approx([(fixed[kind] - cat) / 2 for kind in ERRORS])


def test_two_localisation_errors_on_one_box_fix_to_one_true_positive():
    run = run_of((at(0, 6), 0.9), (at(0, 5), 0.8), (at(30), 0.7))
    audit = audited(study_of(box(at(0)), box(at(30))), run)
    assert audit.gains[Outcome.POOR_FIT] == pytest.approx(1 - 1 / 6)


def test_a_box_is_fixed_only_by_the_most_confident_error_of_either_kind():
    run = run_of((at(0, 6), 0.9), (at(0), 0.8, "a", "dog"))
    audit = audited(study_of(box(at(0))), run)
    assert audit.gains[[Outcome.POOR_FIT, Outcome.WRONG_CLASS]].tolist() == [1, 0]


def test_localisation_is_tested_before_classification_and_that_before_duplicates():
    study = study_of(box(at(0, 6)), box(at(0), label="dog"), box(at(30)), box(at(33), label="dog"))
    audit = audited(study, run_of((at(0), 0.9), (at(30), 0.8), (at(30), 0.7)))
    assert audit.counts[0, [Outcome.POOR_FIT, Outcome.WRONG_CLASS]].tolist() == [1, 1]
    assert audit.counts[0, Outcome.DUPLICATE] == 0


def test_a_detection_ignored_in_a_crowd_is_not_counted_but_can_fix_a_box():
    study = study_of(box(at(0)), box((0, 0, 99, 99), crowd=True))
    audit = audited(study, run_of((at(0, 6), 0.9)), Scoring(ApMetric.COCO, 0.5))
    assert not audit.counts.any()
    assert audit.gains[Outcome.POOR_FIT] == pytest.approx(1)


def test_ignored_boxes_and_unmarked_images_make_no_errors():
    study = study_of(box(at(0), crowd=True), box(at(30), difficult=True), items="ab")
    audit = audited(study, run_of((at(0), 0.9), (at(0), 0.8, "b")))
    assert not audit.counts.any()
    assert np.isnan(audit.gains).all()
    assert audit.best is None


@pytest.mark.parametrize("protocol", ApMetric)
def test_the_audit_adds_up_to_the_score_and_every_count_to_its_cases(protocol):
    random = np.random.default_rng(1)

    def anywhere():
        corner = random.integers(0, 30, 2)
        return (*corner, *(corner + random.integers(10, 30, 2))), *random.choice(list("abc"), 1)

    def label():
        return str(random.choice(["cat", "dog"]))

    places = [anywhere() for _ in range(200)]
    boxes = [box(c, item=i, label=label(), crowd=random.random() < 0.1) for c, i in places[:20]]
    run = run_of(*((c, random.integers(10) / 10, i, label()) for c, i in places[20:]))
    audit = audited(study_of(*boxes, items="abc"), run, Scoring(protocol, 0.6))
    assert fixed_map(audit.judged) == pytest.approx(audit.scores.map_at_iou)
    false = [score.false_positives for score in audit.scores.per_class.values()]
    assert audit.counts[:, : Outcome.MISSED].sum(axis=1).tolist() == false
    assert [len(cases(audit, kind)) for kind in ERRORS] == audit.counts.sum(axis=0).tolist()
    for (row, column), count in np.ndenumerate(confusion(audit.judged, 0.5)):
        assert len(cases(audit, "cell", column, row, confidence=0.5)) == count


def test_precision_recall_and_confusion_at_a_confidence():
    audit = audited()
    point = audit.overall.at(0.5)
    assert (point.precision, point.recall, point.f1) == (1 / 5, 1 / 5, 2 / 10)
    assert (audit.best.confidence, audit.best.f1) == (0.3, 4 / 12)
    assert audit.overall.at(0.95).precision is None
    assert confusion(audit.judged, 0.5).tolist() == [[1, 0, 3], [1, 0, 0], [3, 0, 0]]
    assert confusion(audit.judged, 0.55).tolist() == [[1, 0, 3], [0, 0, 1], [3, 0, 0]]


def test_a_threshold_never_parts_equal_scores():
    best = audited(study_of(box(at(0))), run_of((at(0), 0.5), (at(30), 0.5))).best
    assert best.f1 == 2 / 3


def accepted(study, *kinds):
    audit = audited()
    for kind in kinds:
        case = cases(audit, kind).at(0)
        study = applied(study, accept_detection(study, audit.scores, case.detection, "rev").change)
    return study


def test_accepting_relabels_moves_or_adds_and_the_original_score_stays():
    study = accepted(STUDY, Outcome.WRONG_CLASS, Outcome.POOR_FIT, Outcome.BACKGROUND)
    study = applied(study, reject_true_box(study, "a", "rev", box_truth(study, "a").boxes[3]))
    assert [(c.change, c.old_class, c.old_box, c.new_box) for c in label_changes(study)] == [
        ("moved", "cat", at(30), at(30, 6)),
        ("relabelled", "dog", at(120), at(120)),
        ("added", None, None, at(150)),
        ("removed", "cat", at(90), None),
    ]
    scores = score_boxes(study, RUN, VOC)
    assert scores.map == pytest.approx((1 + 1 + 4 / 5 + 4 / 5 + 5 / 7) / 5)
    assert original_scores(scores).map == pytest.approx((1 / 2 + 2 / 7) / 8)


def test_accepting_twice_on_stale_scores_adds_one_box():
    with pytest.raises(StudioError, match="already"):
        accepted(STUDY, Outcome.BACKGROUND, Outcome.BACKGROUND)


def test_a_dismissed_case_leaves_the_list_of_its_own_run_alone():
    false = cases(audited(), "false")
    assert [false.at(n).score for n in range(len(false))] == [0.9, 0.7, 0.6, 0.5, 0.4]
    study = applied(STUDY, toggle_dismissed(STUDY, RUN.id, false.at(0), "rev"))
    assert false.without_dismissed(study).at(0).score == 0.7
    other = cases(audited(run=run_of((at(150), 0.9))), "false")
    assert len(other.without_dismissed(study)) == 1


def test_two_runs_differ_most_where_they_find_different_boxes():
    study = study_of(*(box(at(x), item=item) for item in "abc" for x in (0, 30)), items="abc")
    first = run_of((at(0), 0.9, "a"), (at(0), 0.9, "b"), (at(0), 0.9, "c"), (at(90), 0.1, "a"))
    second = run_of((at(0), 9, "a"), (at(0), 9, "b"), (at(90), 9, "b"), (at(30), 9, "c"))
    both = compare_runs(audited(study, first), audited(study, second))
    assert both.images.tolist() == [2, 1]
    assert both.only_by_class.tolist() == [[1, 0], [1, 0]]
    assert both.aps[:, 0].tolist() == pytest.approx([3 / 6, (2 + 3 / 4) / 6])


def test_the_command_reports_and_exports_the_corrections(tmp_path):
    study = accepted(STUDY, Outcome.WRONG_CLASS)
    records = [*study.catalogue.records.values(), *study.data("a").records.values()]
    with OpenProject.create(tmp_path / "pets.gcm") as project:
        project.add_import(records, [RUN, run_of((at(0), 1), name="other")])
    command = ["audit", str(project.folder), "--run", "model", "--against", "other"]
    options = ["--protocol", "voc12", "--export", str(tmp_path / "fixed.json"), "--json"]
    summary = json.loads(CliRunner().invoke(app, command + options).stdout)
    assert summary["original_map"] == pytest.approx((1 / 2 + 2 / 7) / 8)
    assert summary["comparison"]["map"] == pytest.approx([(1 / 2 + 3 / 7 + 3 / 7) / 5, 1 / 5])
    assert summary["errors"]["poor_fit"]["count"] == 2
    labels = json.loads((tmp_path / "fixed.json").read_text())["annotations"]
    assert [label["category_id"] for label in labels] == [labels[0]["category_id"]] * 5
    (change,) = csv.DictReader((tmp_path / "fixed_changes.csv").read_text().splitlines())
    assert (change["old_class"], change["new_class"]) == ("dog", "cat")
    assert change["reason"] == "accepted from model"
    assert "on the original labels; changes: 1" in CliRunner().invoke(app, command).stdout


def test_the_fruit_sample_has_the_errors_and_gains_that_tidecv_gives(tmp_path):
    fruit = bundled("sample_projects") / "fruit"
    study = plan_import(
        Study(), tmp_path, [fruit / "truth.csv", fruit / "colour_regions.csv"]
    ).study
    audit = audited(study, study.runs(Detections)["colour_regions"], Scoring(ApMetric.COCO, 0.5))
    # From tidecv 1.0.1.
    assert audit.counts.sum(axis=0).tolist() == [14, 31, 14, 0, 71, 21]
    assert 100 * audit.gains == pytest.approx([3.663, 9.7855, 0.0222, 0, 0.0645, 8.5101], abs=1e-4)
