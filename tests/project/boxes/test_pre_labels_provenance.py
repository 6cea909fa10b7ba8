import json

import pytest
from typer.testing import CliRunner

from gcm_studio.api import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.records import Assignment, BoxClass, Item
from gcm_studio.model.settings import setting
from gcm_studio.project.analysis.boxes import box_statistics
from gcm_studio.project.boxes.box_changes import BoxState, edit_box, edit_pre_label
from gcm_studio.project.boxes.pre_labels import PreLabelSource, accept, pending, reject
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.class_mapping import map_classes
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.detections.provenance import AcceptedCounts
from gcm_studio.project.detections.scores import BoxScorer
from gcm_studio.project.imported_marks.mark_sets import MarkSet
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.packed_run import packed_source
from gcm_studio.project.team.packs.working import open_pack, write_return
from tests.support.box_studies import A, B, applied, box, run_of, study_of

ANN = MarkSet("ann")
RUN = run_of((A, 0.9), (B, 0.6), ((80, 80, 90, 90), 0.2))


def proposals(study, run=RUN, there=()):
    return pending(study, "a", ANN, there, PreLabelSource(run, 0.5))


@pytest.mark.parametrize(
    ("label", "corners", "is_duplicate"),
    [
        ("cat", (0, 0, 10, 20), True),  # an IoU of 0.5
        ("cat", (0, 0, 10, 21), False),
        ("dog", (0, 0, 10, 12.5), True),  # 0.8
        ("dog", (0, 0, 10, 13), False),
    ],
)
def test_a_detection_that_duplicates_a_box_is_not_proposed(label, corners, is_duplicate):
    shown = proposals(study_of(), there=[box(corners, label=label)])
    assert [one.corners for one in shown] == ([B] if is_duplicate else [A, B])


def test_a_rejection_spares_its_neighbour_and_holds_for_the_next_run():
    run, study = run_of((A, 0.9), ((1, 0, 11, 10), 0.8), (B, 0.7)), study_of()
    first, second, third = proposals(study, run)
    study = applied(study, reject("a", [first]))
    assert proposals(study, run) == [second, third]
    study = applied(study, edit_pre_label(third, BoxState("cat", (20, 20, 30, 30))))
    assert [one.corners for one in proposals(study)] == [(20, 20, 30, 30)]


def test_proposals_lie_inside_the_image_and_a_run_with_no_scores_gives_all():
    run = run_of(((-5, 0, 10, 30), 0.0), (B, 0.0), scored=False)
    shown = proposals(study_of(Item("a", "a", width=20, height=20)), run)
    assert [(one.corners, one.score) for one in shown] == [((0, 0, 10, 20), None)]


def test_an_unmoved_box_is_no_part_of_an_sd_or_of_agreement_until_it_is_moved():
    unmoved = box((4, 0, 10, 10), "ann", origin="proposal", proposed_by=RUN.id)
    others = [box(A, "bob"), box((2, 0, 10, 10), "cai"), box(B, "ann"), box(B, "bob")]
    study = study_of(unmoved, *others)
    true = box_truth(study, "a").boxes[0]
    assert (true.corners[0], true.sd[0]) == (2, pytest.approx(2**0.5))
    pair = next(p for p in box_statistics(study).pairs if (p.first, p.second) == ("ann", "bob"))
    assert (pair.first_boxes, pair.second_boxes, pair.f1) == (1, 1, 1)
    study = applied(study, edit_box(unmoved, BoxState("dog", (4, 0, 10, 10))))
    assert box_truth(study, "a").boxes[0].sd[0] == pytest.approx(2**0.5)
    study = applied(study, edit_box(unmoved, BoxState("cat", (1, 0, 10, 10))))
    assert box_truth(study, "a").boxes[0].sd[0] == pytest.approx(1)


def test_only_the_run_that_gave_the_truth_is_said_to_be_favoured():
    study = study_of(runs=[RUN, run_of((A, 0.9), name="other")])
    study = applied(study, accept(study, "a", ANN, ANN, proposals(study)))
    assert summarise_map(study, "model").accepted == AcceptedCounts(2, 2, 2, 1)
    assert summarise_map(study, "other").notes == []
    assert summarise_map(study.with_runs([run_of((A, 0.5))]), "model").accepted.boxes == 2


def test_a_live_score_follows_a_mapping_of_classes():
    run, scorer = run_of((A, 0.9, "a", "kitten")), BoxScorer()
    study = study_of(box(A), runs=[run])
    assert scorer.score(study, run, Scoring()).map == 0
    study = applied(study, map_classes(study, run, {"kitten": "cat"}))
    assert scorer.score(study, run, Scoring()).map == pytest.approx(1)


@pytest.fixture
def lead(tmp_path):
    with OpenProject.create(tmp_path / "study.gcm") as project:
        project.add_import([Item("a", "a"), Item("b", "b"), BoxClass("cat", "cat")], [RUN])
    return Project(tmp_path / "study.gcm")


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.slow
def test_work_returned_from_a_pack_keeps_its_provenance(lead, tmp_path):
    options = ("--annotator", "ann", "--pre-labels", "model", "--confidence", 0.6)
    assert "2 pre-labels" in command("pack", lead.folder, tmp_path / "out", *options)
    with OpenProject.open(open_pack(next((tmp_path / "out").iterdir())).folder, "ann") as pack:

        def packed():
            return pending(pack.study, "a", ANN, [], packed_source(pack.study.catalogue))

        assert packed() == proposals(study_of())
        pack.apply(edit_pre_label(packed()[1], BoxState("cat", (51, 50, 60, 60))))
        pack.apply(accept(pack.study, "a", ANN, ANN, packed()))
        sent = write_return(pack.store, pack.study, tmp_path / "ann.gcmreturn")
    assert sent == "2 boxes on 1 image (2 accepted from pre-labels)"
    command("merge", lead.folder, tmp_path / "ann.gcmreturn")
    expected = {"true_boxes": 2, "boxes": 2, "unmoved": 1, "images": 1}
    assert lead.map()["accepted"] == expected
    assert json.loads(command("map", lead.folder, "--json"))["accepted"] == expected
    lead.report(tmp_path / "report.html")
    assert "Accepted from this run: 2 of 2" in (tmp_path / "report.html").read_text("utf-8")


def test_no_pre_labels_go_to_repeats_or_to_a_blind_study(lead, tmp_path):
    with pytest.raises(StudioError, match=r"Its highest is 0\.9"):
        lead.pack(tmp_path / "out", ["ann"], pre_labels="model", confidence=50)
    with OpenProject.open(lead.folder) as project:
        project.add_import([Assignment("a", "ann", 1), Assignment("a", "ann", 2)])
    with pytest.warns(UserWarning, match="ann has repeats"):
        (file,) = lead.pack(tmp_path / "out", pre_labels="model")
    with OpenProject.open(open_pack(file).folder) as pack:
        assert packed_source(pack.study.catalogue) is None
    with OpenProject.open(lead.folder) as project:
        project.add_import([setting("blind", True)])
    with pytest.raises(StudioError, match="marked blind"):
        lead.pack(tmp_path / "out", pre_labels="model")
