"""A model's output is a run, and never replaces an annotator's marks unasked."""

import pytest

from gcm_studio.errors import InputError
from gcm_studio.formats.format import ChoiceNeeded

BOX = "xmin,ymin,xmax,ymax"
TRUTH = f"image,class,{BOX} / a,cat,10,10,50,50"


def lefts(importer):
    return [box.xmin for box in importer.study.data("a").boxes]


@pytest.mark.parametrize("header", ["scores", "Confidence score", "detection_scores", "cls_conf"])
def test_scores_under_other_headers_make_a_run(importer, header):
    importer(TRUTH)
    (run,) = importer(f"image,labels,{header},{BOX} / a,cat,0.8,12,11,52,51").runs
    assert (run.scores.tolist(), run.labels, lefts(importer)) == ([0.8], ("cat",), [10])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", f"image,class,p,{BOX} / a,cat,0.8,12,11,52,51"),
        ("t.csv", f"image,class,yolo_conf_pct,{BOX} / a,cat,80,12,11,52,51"),
        ("val_preds.csv", f"image,class,{BOX} / a,cat,12,11,52,51"),
    ],
)
def test_likely_predictions_change_the_truth_only_where_the_user_says_so(importer, name, text):
    importer(TRUTH, "truth.csv")
    with pytest.raises(ChoiceNeeded, match="looks like a model's predictions"):
        importer(text, name)
    with pytest.raises(ChoiceNeeded):
        importer.fresh().files("truth.csv", name)
    assert len(importer(text, name, marks_are="predictions").runs) == 1
    assert lefts(importer) == [10]
    importer(text, name, marks_are="truth")
    assert lefts(importer) == [12]
    assert "Nothing is new." in importer(text, name).summary


def test_a_corrected_file_still_replaces_marks_and_says_so(importer):
    importer(TRUTH)
    plan = importer(f"image,class,{BOX} / a,cat,12,11,52,51", "corrected.csv")
    assert lefts(importer) == [12]
    assert any("Replaces 1 box" in line for line in plan.summary)


@pytest.mark.parametrize(
    "text",
    [
        "scorer,net,net,net / bodyparts,tip,tip,tip / coords,x,y,likelihood / a,1,2,0.9",
        "image,keypoint,x,y,score / a,tip,1,2,0.9",
        "id,tip_x,tip_y,tip_likelihood,fin_x,fin_y,fin_likelihood / a,1,2,0.9,3,4,0.7",
    ],
)
def test_landmarks_with_likelihoods_do_not_pass_as_an_annotators(importer, text):
    with pytest.raises(ChoiceNeeded, match="--marks-are truth"):
        importer(text)
    importer(text, marks_are="truth")
    assert (1, 2) in [mark.point for mark in importer.study.data("a").marks]


def test_truth_and_predictions_side_by_side_are_ranked_by_their_order(importer):
    header = f"image,class,{BOX},xmin_pred,ymin_pred,xmax_pred,ymax_pred"
    plan = importer(f"{header} / a,cat,1,1,5,5,2,1,5,5 / a,cat,7,7,9,9,8,7,9,9", "predictions.csv")
    (run,) = plan.runs
    assert (lefts(importer), run.corners[:, 0].tolist(), run.scored) == ([1, 7], [2, 8], False)
    assert run.scores[0] > run.scores[1]


def table_of(widths):
    rows = " / ".join(f"a,cat,0.5,10,10,{width},5" for width in widths)
    return "run.csv", f"image,class,score,x,y,w,h / {rows}", {}


def text_of(widths):
    return "a.txt", " / ".join(f"cat 0.5 10 10 {w} 5" for w in widths), {"format": "text-xywh"}


@pytest.mark.parametrize("write", [table_of, text_of])
def test_one_bad_detection_is_reported_and_many_are_refused(importer, write):
    importer(TRUTH)
    name, text, options = write([5] * 30 + [-5])
    plan = importer(text, name, **options)
    assert len(plan.runs[0].scores) == 30
    assert "Skipped 1 detection" in plan.warnings[0]
    name, text, options = write([5, -5] * 15)
    with pytest.raises(InputError, match="negative width"):
        importer(text, name, **options)
