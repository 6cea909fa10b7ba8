"""Shape files in less usual layouts, and specimens or landmarks that only numbers name."""

import numpy as np
import pytest
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from gcm_studio.project.importing import ChoiceNeeded

LAKE = "LM=3 / 1 2 / 3 4 / 5 7 / ID=0 / LM=3 / 2 2 / 4 4 / 6 7 / ID=1"
RIVER = "LM=3 / 11 2 / 13 4 / 15 7 / ID=0"


def points(study, item):
    marks = {mark.landmark: mark.point for mark in study.data(item).marks}
    return [marks[landmark] for landmark in study.landmarks if landmark in marks]


def test_tps_saved_as_text_is_tps(importer):
    importer(LAKE, "lake.txt")
    assert points(importer.study, "1") == [(2, 2), (4, 4), (6, 7)]


def test_a_tps_specimen_of_zeros_is_not_yet_marked(importer):
    plan = importer("LM=2 / 0 0 / 3 4 / ID=a / LM=2 / 0 0 / 0 0 / ID=b / SCALE=0", "x.tps")
    assert [points(importer.study, item) for item in "ab"] == [[(0, 0), (3, 4)], []]
    assert "not yet marked: b." in plan.warnings[0]


@pytest.mark.parametrize("code", [-999, 9999])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tps", "LM=3 / 10 20 / C C / 30 40"),
        ("a.nts", "1 1 6 0 / 10 20 C C 30 40"),
        ("a.pts", "n_points: 3 / { / 10 20 / C C / 30 40 / }"),
        ("a.txt", "10 20 / C C / 30 40"),
    ],
)
def test_a_missing_value_code_is_absent_and_reported(importer, name, text, code):
    plan = importer(text.replace("C", str(code)), name)
    assert points(importer.study, "a") == [(10, 20), None, (30, 40)]
    assert f"{code} {code} was read as absent" in plan.warnings[0]


def test_a_code_among_the_other_points_is_a_place(importer):
    importer("LM=3 / 100 1200 / 999 999 / 1500 40", "a.tps")
    assert points(importer.study, "a")[1] == (999, 999)


def test_tps_names_the_lines_that_it_did_not_read(importer):
    plan = importer("Wings of 2020 / LM=1 / 1 2 / ID=a / ID=b", "x.tps")
    assert "'Wings of 2020', 'ID=a'" in plan.warnings[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1 2 2 0 dim=2 / 1 2 / 3 4", ["LM1", "LM2"]),
        ("1 2L 2 0 / tip eye / 1 2 / 3 4", ["tip", "eye"]),
    ],
)
def test_an_nts_matrix_of_two_columns_is_one_specimen(importer, text, names):
    importer(text, "skull.nts")
    assert (list(importer.study.items), list(importer.study.landmarks)) == (["skull"], names)
    assert points(importer.study, "skull") == [(1, 2), (3, 4)]


def test_an_older_stereomorph_file_is_read_and_its_other_tags_named(importer):
    plan = importer(
        "<shapes> / <scaling asnumeric=TRUE >0.5</scaling> / <scaling.units>cm</scaling.units> / "
        "<observer>Al</observer> / <landmarks.pixel type=matrix rownames=TRUE> / tip 1 2 / "
        "</landmarks.pixel> / </shapes>",
        "a.txt",
    )
    assert (points(importer.study, "a"), importer.study.items["a"].scale) == ([(1, 2)], 5)
    assert "Not read in a.txt: observer." in plan.warnings


def test_an_imagej_spline_is_the_spline_and_not_its_knots(importer, tmp_path):
    roi = ImagejRoi.frompoints([[200, 100], [100, 200], [0, 100], [100, 0]])
    roi.roitype, roi.options = ROI_TYPE.POLYGON, roi.options | ROI_OPTIONS.SPLINE_FIT
    roi.tofile(tmp_path / "a.roi")
    importer.files("a.roi")
    radii = np.hypot(*(importer.study.data("a").curves["outline"].vertices - 100).T)
    # Midway between knots the periodic cubic is at 11/16 of the radius on each axis.
    assert (radii.min(), radii.max()) == pytest.approx((100 * 11 / 16 * 2**0.5, 100))


def test_landmarks_that_differ_by_a_number_are_ordered_by_it(importer):
    plan = importer("shape,landmark,x,y / a,P1,1,1 / a,P10,2,2 / a,tip,3,3 / a,P3,4,4")
    assert list(importer.study.landmarks) == ["P1", "P3", "tip", "P10"]
    assert "ordered by the numbers" in " ".join(plan.summary)
    importer("shape,landmark,x,y / b,P2,1,1")
    assert [name for name in importer.study.landmarks if name != "tip"] == ["P1", "P2", "P3", "P10"]


@pytest.mark.parametrize("together", [False, True])
def test_counters_of_two_files_ask_and_can_be_new_specimens(importer, together):
    files = [importer.write("lake.tps", LAKE), importer.write("river.tps", RIVER)]
    if not together:
        importer.files(files.pop(0))
    with pytest.raises(ChoiceNeeded, match="--new-specimens"):
        importer.files(*files)
    importer.files(*files, same_specimens=False)
    firsts = {item: points(importer.study, item)[0] for item in importer.study.items}
    assert firsts == {"0": (1, 2), "1": (2, 2), "river 0": (11, 2)}
    assert not importer.files("lake.tps", "river.tps").records


@pytest.mark.parametrize(
    ("first", "second", "options", "replaced"),
    [
        (LAKE, RIVER, {"same_specimens": True}, "3 marks"),
        (LAKE, LAKE.replace("5 7", "5 8"), {}, "1 mark"),
        (LAKE.replace("ID=", "ID=f"), RIVER.replace("ID=", "ID=f"), {}, "3 marks"),
        (LAKE.replace("ID=", "ID=402"), RIVER.replace("ID=", "ID=402"), {}, "3 marks"),
    ],
    ids=["said to be the same", "one correction", "real names", "catalogue numbers"],
)
def test_the_same_specimens_are_replaced_and_reported(importer, first, second, options, replaced):
    importer(first, "lake.tps")
    plan = importer(second, "river.tps", **options)
    assert len(importer.study.items) == 2
    assert f"Replaces {replaced} by 'imported'." in plan.summary


def test_another_annotator_marks_the_same_numbered_specimens(importer):
    importer(LAKE, "lake.tps")
    importer(RIVER, "river.tps", annotator="Bo")
    assert importer.study.data("0").annotators == {"imported", "Bo"}
