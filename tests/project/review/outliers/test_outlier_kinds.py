import csv

import h5py
import pytest
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Annotator, Box, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export, export_choices
from gcm_studio.project.review.correction_list import list_corrections
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot
from gcm_studio.project.review.outliers.boxes import correct_boxes
from gcm_studio.project.review.outliers.finder import OutlierFinder
from tests.support.box_studies import A, B, applied, box, study_of
from tests.support.landmark_studies import changed, line, mark, shapes

LINE, NAMES = [line(100)], ("p", "q", "r", "s")
USUAL = (0.1, 0.495, 0.505, 0.9)


def team(*extra, **repeats):
    repeats = {"a": USUAL, "b": USUAL, "c": USUAL, **repeats}
    marks = [
        mark(LINE, 0, who, place, name)
        for who, places in repeats.items()
        for name, place in zip(NAMES, places, strict=False)
    ]
    return Study.of([*shapes(LINE, NAMES), *marks, *extra])


def queue(study):
    return [(one.kind, one.annotator) for one in OutlierFinder().find(study)]


def exported(study, folder, what, *columns):
    export(study, folder / "out.csv", what)
    with (folder / "out.csv").open(encoding="utf-8-sig") as file:
        return [tuple(float(row[name]) for name in columns) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("kind", "places", "extra"),
    [
        ("order", (0.1, 0.504, 0.503, 0.9), ()),
        ("incomplete", USUAL[:3], ()),
        ("absent", USUAL[:3], (LandmarkMark("s0", "d", "s"),)),
    ],
)
def test_a_landmark_outlier_is_queued_until_it_is_kept(kind, places, extra):
    study = team(*extra, d=places)
    assert queue(study) == [(kind, "d")]
    assert queue(changed(study, [Annotator("d", counted=False)])) == []
    slots = OutlierFinder().find(study)[0].slots
    assert queue(applied(study, ItemCorrections(study, "s0", "lead").keep(slots))) == []


@pytest.mark.parametrize(
    ("fields", "distance"),
    [({}, "20 units"), ({"image": "a.png"}, "20 px"), ({"image": "a.png", "scale": 0.1}, "2 mm")],
)
def test_an_outliers_distance_is_in_the_unit_of_its_specimen(fields, distance):
    study = team(d=(0.3, *USUAL[1:]))
    study = changed(study, [replace(study.items["s0"], **fields)])
    assert OutlierFinder().find(study)[0].why.startswith(f"{distance} from")


def test_box_outliers_come_worst_first_and_leave_once_reviewed():
    agreed = [box(A, who) for who in ("ann", "bob")]
    odd = [box(A, "cy", label="dog"), box((0, 0, 25, 10), "di"), box(B, "bob")]
    study = changed(study_of(*agreed, *odd), [Box("a", "ed", "begun", "cat", *map(float, A))])
    kinds = [("disputed", "bob"), ("class", "cy"), ("far", "di"), ("incomplete", "ed")]
    assert queue(study) == kinds
    for one in OutlierFinder().find(study):
        keep = one.kind in ("class", "incomplete")
        study = applied(study, correct_boxes(study, "a", one.boxes, "lead", keep=keep))
    assert queue(study) == []


def test_a_correction_lapses_when_its_mark_is_moved():
    study = team()
    study = applied(study, ItemCorrections(study, "s0", "lead").exclude([Slot("a", "p", 1)]))
    study = changed(study, [mark(LINE, 0, "a", 0.101, "p")])
    assert [one.verdict for one in list_corrections(study, "landmarks")] == ["Lapsed: mark changed"]


def test_the_exported_consensus_follows_corrections_and_the_marks_stay_as_made(tmp_path):
    study = team(d=(0.94, 0.7, 0.505, 0.14))
    before, judge = exported(study, tmp_path, "marks", "x"), ItemCorrections(study, "s0", "lead")
    swap, exclude = judge.swap(Slot("d", "p", 1), "s"), judge.exclude([Slot("d", "q", 1)])
    for change in (swap, exclude, judge.override("r", LINE[0].at(0.6))):
        study = applied(study, change)
    consensus = exported(study, tmp_path, "consensus", "n", "x")
    assert [(n, round(x, 6)) for n, x in consensus] == [(4, 11), (3, 49.5), (4, 60), (4, 91)]
    assert exported(study, tmp_path, "marks", "x") == before


def test_the_exported_boxes_lose_an_excluded_one(tmp_path):
    wide = box((0, 0, 25, 10), "cy")
    study = study_of(box(A), box((0, 0, 12, 10), "bob"), wide)
    study = applied(study, correct_boxes(study, "a", (wide.id,), "lead", keep=False))
    assert exported(study, tmp_path, "consensus", "n", "xmax") == [(2, 11)]


def test_an_override_where_nobody_marked_is_exported_as_consensus_alone(tmp_path):
    study = Study.of(shapes(LINE))
    study = applied(study, ItemCorrections(study, "s0", "lead").override("tip", LINE[0].at(0.25)))
    offered = {choice.what for choice in export_choices(study)}
    assert offered & {"marks", "consensus"} == {"consensus"}
    assert exported(study, tmp_path, "consensus", "x", "position") == [(25, 0.25)]
    export(study, tmp_path / "out.h5", "consensus")
    with h5py.File(tmp_path / "out.h5") as file:
        assert file["landmark_consensus/x"][:].tolist() == [25]
    with pytest.raises(StudioError, match="no marks"):
        export(study, tmp_path / "marks.csv", "marks")
