import csv

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.records import Annotator, Finished, Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.detections.scores import score_boxes
from gcm_studio.project.exporting import export
from tests.support.box_studies import A, B, box, run_of, study_of

DISPUTE = (box(A), box(A, "bob"), box(B), box(A, item="b"))


def exported(study, tmp_path, **options):
    warnings = export(study, tmp_path / "out.csv", **options)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        return [next(iter(row.values())) for row in csv.DictReader(file)], warnings


@pytest.mark.parametrize(
    ("choice", "images", "told"),
    [
        (None, "ab", "Left out 1 disputed box on 1 image: a (1). Too few annotators"),
        ("keep", "aab", "Kept 1 disputed box on 1 image: a (1)."),
        ("omit-images", "b", "Left out 1 image with 1 disputed box: a (1)."),
    ],
)
def test_disputed_boxes_are_named_and_kept_or_left_out(tmp_path, choice, images, told):
    rows, (warning,) = exported(study_of(*DISPUTE, items="ab"), tmp_path, disputed=choice)
    assert rows == list(images)
    assert warning.startswith(told)


@pytest.mark.parametrize("choice", ["omit-images", "maybe"])
def test_an_unusable_choice_is_refused(tmp_path, choice):
    with pytest.raises(StudioError, match=r"(?i)disputed box"):
        exported(study_of(*DISPUTE[:3]), tmp_path, disputed=choice)


def test_unfinished_uncounted_and_unmarked_are_named(tmp_path):
    boxes = (box(A), box(B, "bob"), box(B, "eva"), box(A, repeat=2))
    study = study_of(*boxes, Annotator("eva", counted=False), items="ab")
    study = study.with_records({Finished("a", "bob").key: None})
    assert exported(study, tmp_path)[1] == [
        "Left out 1 box on 1 image: a (1). Their annotators have not finished those images.",
        "Left out 1 box by annotators who do not count: eva.",
        "Left out 1 box of repeats after the first.",
        "Left out 1 image with no ground truth yet: b.",
    ]


def test_marks_of_retired_landmarks_and_uncounted_annotators_are_named(tmp_path):
    protocol = (Landmark("tip", "tip"), Landmark("old", "notch", retired=True))
    marks = [
        LandmarkMark("a", who, landmark, 1.0, 2.0)
        for who, landmark in (("ann", "tip"), ("ann", "old"), ("eva", "tip"))
    ]
    study = Study.of([Item("a", "a"), *protocol, *marks, Annotator("eva", counted=False)])
    assert exported(study, tmp_path)[1] == [
        "Left out 1 mark of retired landmarks: notch.",
        "Left out 1 mark by annotators who do not count: eva.",
    ]


def test_a_score_names_the_images_with_disputed_boxes():
    scores = score_boxes(study_of(*DISPUTE, items="ab"), run_of((A, 0.9)), Scoring())
    assert "Not in the ground truth: 1 disputed box on a." in scores.notes()
