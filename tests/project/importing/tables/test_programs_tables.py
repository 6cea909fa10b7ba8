"""Tables of landmarks as MorphoJ, ImageJ and DeepLabCut save them."""

import pytest
from PIL import Image

from gcm_studio.errors import InputError
from gcm_studio.formats.format import ChoiceNeeded

FOUR = [(1, 2), (3, 4), (5, 6), (7, 8)]
ROW = "1\t2\t3\t4\t5\t6\t7\t8"


def points(importer):
    study = importer.study
    return {i.name: [mark.point for mark in study.data(id).marks] for id, i in study.items.items()}


def raw(count):
    return "\t".join(f"RawCoord{number + 1}" for number in range(count))


@pytest.mark.parametrize("classifier", ["individual", "Specimen", "image", "name"])
@pytest.mark.parametrize("second", ["07", "08"])
def test_morphojs_identifier_names_the_specimen_whatever_its_classifiers(
    importer, classifier, second
):
    importer(f"Id\t{classifier}\t{raw(8)} / U1\t07\t{ROW} / L1\t{second}\t{ROW}", "m.txt")
    assert points(importer) == {"U1": FOUR, "L1": FOUR}
    assert importer.study.data("U1").fields == {classifier: "07"}


def test_a_specimen_with_repeats_comes_before_an_identifier_of_each_repeat(importer):
    importer(f"Id\tspecimen\trep\t{raw(8)} / a1\ta\t1\t{ROW} / a2\ta\t2\t{ROW}", "m.txt")
    assert list(importer.study.items) == ["a"]
    assert sorted(mark.repeat for mark in importer.study.data("a").marks) == [1] * 4 + [2] * 4


@pytest.mark.parametrize(
    ("names", "numbers"),
    [("B A", [2, 1]), ("rep3 rep1", [3, 1]), ("II I", [2, 1]), ("before after", [1, 2])],
)
def test_repeats_may_be_letters_or_words(importer, names, numbers):
    first, second = names.split()
    importer(f"shape,replicate,landmark,x,y / a,{first},tip,1,1 / a,{second},tip,2,2")
    marks = sorted(importer.study.data("a").marks, key=lambda mark: mark.x)
    assert [mark.repeat for mark in marks] == numbers


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"vole 01\t{ROW} / vole 02\t{ROW}", ["vole 01", "vole 02"]),
        (f"Title / a\tfemale\t{ROW}\t", ["a"]),
        (f"007\t{ROW} / 008\t{ROW}", ["007", "008"]),
        ("a;1,0;2;3;4;5;6;7;8,0 / b;1;2;3;4;5;6;7;8", ["a", "b"]),
        ("a 1 2 3 4 5 6 7 8 / b 1 2 3 4 5 6 7 8", ["a", "b"]),
    ],
)
def test_morphojs_rows_need_no_header(importer, text, names):
    plan = importer(text, "m.txt")
    assert points(importer) == dict.fromkeys(names, FOUR)
    assert "has no header" in plan.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"a\t{ROW}\t9", "3D"),
        (f"a\t{ROW} / b\t{ROW[:-4]} / c\t{ROW}", "line 2"),
        (f"a\t{ROW}x / b\t{ROW} / c\t{ROW}", "line 1: .*not a number"),
    ],
)
def test_bad_rows_with_no_header_are_refused(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, "m.txt")


@pytest.mark.parametrize("header", [f"Id\t{raw(12)} / ", ""])
def test_a_count_that_may_be_3d_is_2d_where_the_user_says_so(importer, header):
    text = f"{header}a\t{ROW}\t9\t10\t11\t12"
    with pytest.raises(ChoiceNeeded, match="--dimensions 2"):
        importer(text, "m.txt")
    importer(text, "m.txt", dimensions=2)
    assert points(importer) == {"a": [*FOUR, (9, 10), (11, 12)]}


@pytest.mark.parametrize("code", [-1, -999, 9999])
def test_a_missing_value_code_in_a_wide_table_is_absent_and_reported(importer, code):
    plan = importer(f"id,x1,y1,x2,y2,x3,y3 / a,1,2,{code},{code},5,6")
    assert points(importer) == {"a": [(1, 2), None, (5, 6)]}
    assert f"{code} {code} was read as absent" in plan.warnings[0]


def test_codes_are_told_from_negative_coordinates(importer):
    importer("id,x1,y1,x2,y2,x3,y3 / a,-2,2,-1,-1,5,-3")
    importer("shape,landmark,x,y / b,LM1,1,2 / b,LM2,-999,-999")
    assert points(importer) == {"a": [(-2, 2), (-1, -1), (5, -3)], "b": [(1, 2), None]}


@pytest.mark.parametrize(
    ("header", "first", "second", "names"),
    [
        ("Label,Area", "a.jpg,0", "b.jpg,0", ["a.jpg", "b.jpg"]),
        ("Label", "a.jpg:0002-0001", "all:0002-0006-0005:b.tif", ["a.jpg", "b.tif"]),
        ("Label,Slice", "s.tif,1", "s.tif,2", ["s.tif slice 1", "s.tif slice 2"]),
        ("Label,Slice", "s.tif:ant,1", "s.tif:bee,2", ["s.tif:ant", "s.tif:bee"]),
        ("LABEL,AREA", "a,0", "b,0", ["a", "b"]),
        ("Mean,Slice", "9,1", "9,2", ["Results slice 1", "Results slice 2"]),
    ],
)
def test_imagejs_results_give_a_specimen_for_each_image(importer, header, first, second, names):
    rows = f"1,{first},1,2 / 2,{first},3,4 / 3,{second},5,6 / 4,{second},7,8"
    importer(f" ,{header},X,Y / {rows}", "Results.csv")
    assert points(importer) == dict(zip(names, (FOUR[:2], FOUR[2:]), strict=True))
    assert not importer.study.field_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X,Y / 1,2 / NA,NA / 5,6", {"table": [(1, 2), None, (5, 6)]}),
        ("shape,x,y / a,1,2 / b,5,6 / a,3,4 / b,7,8", {"a": FOUR[:2], "b": FOUR[2:]}),
        ("shape,point,x,y / a,0,1,2 / a,1,3,4", {"a": FOUR[:2]}),
        ("shape,observer,x,y / a,ann,1,2 / a,ann,3,4 / a,bo,5,6 / a,bo,7,8", {"a": FOUR}),
        ("label,x,y / a,1,2 / a,3,4 / b,5,6 / b,7,8", {"a": FOUR[:2], "b": FOUR[2:]}),
    ],
)
def test_x_and_y_under_a_header_are_landmarks_where_the_user_says_so(importer, text, expected):
    assert "points" in importer(text, points="landmarks").relevant
    assert points(importer) == expected


@pytest.mark.parametrize(
    ("gap", "frame"), [("", "labeled-data\\clip\\1.png"), (",,", "labeled-data,clip,1.png")]
)
def test_deeplabcuts_labels_are_their_scorers_marks_on_the_images_beside_them(importer, gap, frame):
    Image.new("L", (9, 9)).save(importer.folder / "1.png")
    header = f"scorer{gap},Jo,Jo,Jo,Jo / bodyparts{gap},nose,nose,ear,ear / coords{gap},x,y,x,y"
    importer(f"{header} / {frame},1,2,,")
    (item,) = importer.study.items.values()
    marks = {(m.annotator, m.landmark): m.point for m in importer.study.data(item.id).marks}
    assert (item.name, item.image) == ("labeled-data/clip/1.png", "../1.png")
    assert marks == {("Jo", "nose"): (1, 2), ("Jo", "ear"): None}


def test_each_of_deeplabcuts_individuals_is_a_specimen(importer):
    Image.new("L", (9, 9)).save(importer.folder / "1.png")
    header = "scorer,J,J,J,J / individuals,m,m,n,n / bodyparts,ear,ear,ear,ear / coords,x,y,x,y"
    plan = importer(f"{header} / 1.png,1,2,3,4 / 2.png,,,5,6 / 3.png,,,,")
    marked = {name: own for name, own in points(importer).items() if own}
    assert marked == {"1.png m": [(1, 2)], "1.png n": [(3, 4)], "2.png n": [(5, 6)]}
    specimens = importer.study.for_task("landmarks").items.values()
    assert [item.width for item in specimens] == [9, 9, None]
    assert "skipped 1 frame with no point: 3.png" in plan.warnings[0]


def test_an_added_column_of_deeplabcuts_table_is_named(importer):
    plan = importer("scorer,J,J,checked / bodyparts,ear,ear, / coords,x,y, / 1.png,1,2,yes")
    assert points(importer) == {"1.png": [(1, 2)]}
    assert "not read: checked" in plan.warnings[0]


def test_labels_that_name_points_are_not_taken_for_imagejs(importer):
    importer("Frame,Label,X,Y,Area / a,tip,1,2,0 / a,fin,3,4,0 / b,tip,5,6,0")
    assert list(importer.study.landmarks) == ["tip", "fin"]
    assert list(importer.study.items) == ["a", "b"]
