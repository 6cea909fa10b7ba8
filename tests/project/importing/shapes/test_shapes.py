import numpy as np
import pytest

from gcm_studio.errors import InputError
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.importing import ChoiceNeeded, ImportOptions

SQUARE = "shape,x,y / a,0,0 / a,10,0 / a,10,10 / a,0,10"
MARKS = "shape,landmark,x,y / a,edge,5,0.4 / a,near,5,0.45 / a,gone,NA,NA"


def arc(turns):
    angles = np.linspace(0, 2 * np.pi * turns, 100, endpoint=False)
    return "shape,x,y" + "".join(f" / a,{np.cos(angle)},{np.sin(angle)}" for angle in angles)


@pytest.mark.parametrize(
    ("text", "closed"), [(arc(1), True), (arc(0.5), False), (f"{SQUARE} / a,0,0", True)]
)
def test_open_or_closed_is_decided_where_the_ends_make_it_clear(importer, text, closed):
    importer(text)
    assert importer.study.data("a").curves["outline"].closed is closed


@pytest.mark.parametrize("text", [SQUARE, arc(0.95)])
def test_otherwise_the_user_is_asked(importer, text):
    with pytest.raises(ChoiceNeeded, match=r"--closed.*--open") as asked:
        importer(text)
    assert "--" not in asked.value.question
    assert ImportOptions().answered(asked.value, asked.value.choices[1]).closed is False


def test_repeated_vertices_change_no_length(importer):
    importer("shape,x,y / a,0,0 / a,10,0 / a,10,0 / a,10,10 / a,0,10 / a,0,0", closed=True)
    assert importer.study.data("a").curves["outline"].length == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SQUARE} / dot,1,1", "line 6: the curve of 'dot' has fewer than two points"),
        ("shape,x,y / dot,1,1 / dot,1,1", "'dot' has no length"),
        ("shape,annotator,x,y / a,A,0,0 / a,A,1,0 / a,B,0,1", "line 4: several annotators"),
        ("shape,landmark,x,y / a,tip,0,0 / a,tip,1,0", "line 3: .*elsewhere in line 2"),
    ],
)
def test_unusable_curves_are_refused_by_name(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, closed=True)


def test_a_name_used_twice_gives_two_specimens(importer):
    plan = importer(f"{SQUARE} / b,0,0 / b,1,0 / b,1,1 / a,0,0 / a,2,0 / a,2,2", closed=True)
    assert list(importer.study.items) == ["a", "b", "a (2)"]
    assert "a (2)" in plan.warnings[0]


@pytest.mark.parametrize("steps", [[["c.csv"], ["m.csv"]], [["m.csv"], ["c.csv"]], [["."]]])
def test_a_landmark_within_three_percent_lies_on_the_curve_whichever_came_first(importer, steps):
    importer.write("c.csv", SQUARE)  # 3% of the diagonal is 0.424
    importer.write("m.csv", MARKS)
    plan = [importer.files(*names, closed=True) for names in steps][-1]
    study = importer.study
    assert [each.curve for each in study.landmarks.values()] == ["outline", "", ""]
    assert "1 landmark on the curve 'outline': edge." in plan.summary
    marks = study.data("a").marks_by("imported")
    assert marks["edge"].point == (5, 0.4)
    assert marks["edge"].position_on(study.data("a").curves["outline"]) == 0.125
    assert marks["gone"].point is None


def test_the_same_files_again_add_nothing(importer):
    importer.write("c.csv", SQUARE)
    importer.write("m.csv", MARKS)
    importer.write("r.csv", "shape,point,position / a,0,0 / a,1,0.25 / a,2,0.5")
    importer.files(".", closed=True)
    again = importer.files(".")
    assert (again.records, again.runs, again.summary[-1]) == ((), (), "Nothing is new.")


def test_replacing_marks_or_a_marked_curve_is_stated(importer):
    importer(SQUARE, closed=True)
    importer(MARKS, annotator="Ana")
    plan = importer(MARKS.replace("5,0.4 ", "6,0 "), annotator="Ana")
    assert "Replaces 1 mark by 'Ana'." in plan.summary
    plan = importer(SQUARE.replace("10,10", "12,12"), closed=True)
    assert "Replaces 1 curve, so runs on them are out of date: a." in plan.summary
    assert "move" not in " ".join(plan.summary)


def test_two_nameless_annotators_are_not_merged(importer):
    importer.write("ana.csv", "shape,landmark,x,y / a,tip,1,1")
    importer.write("ben.csv", "shape,landmark,x,y / a,tip,2,2")
    with pytest.raises(InputError, match=r"ben\.csv, line 2: .*ana\.csv.*--annotator"):
        importer.files(".")


def test_the_protocol_takes_its_order_from_the_fullest_specimen(importer):
    importer("shape,landmark,x,y / a,1st,0,0 / a,3rd,0,0 / b,1st,0,0 / b,2nd,0,0 / b,3rd,0,0")
    assert list(importer.study.landmarks) == ["1st", "2nd", "3rd"]
    assert importer.study.settings.guide_item == "b"


@pytest.mark.parametrize(
    "text",
    [
        "shape,point,position / a,10,0.75 / a,1,0.125 / a,2,0.25",
        "shape,point,x,y / a,0,5,0 / a,1,10,0 / a,2,0,10",
        "shape,point,x,y / a,0,5,0 / a,1,10,0 / a,2,0,10 / a,3,5,0",
    ],
)
def test_a_correspondence_comes_as_positions_or_points(importer, text):
    importer(SQUARE, closed=True)
    importer(text, "mdl.csv")
    assert importer.study.runs(Correspondence)["mdl"].positions.tolist() == [[0.125, 0.25, 0.75]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,0,0 / a,1,0.5 / a,2,0.25 / a,3,1", "on 'a' doubles back"),
        ("a,0,0 / a,1,1 / b,0,0 / b,1,0.5 / b,2,1", "line 4: .*'b' has 3 points, but 'a' has 2"),
        ("a,0,0 / a,1,50", "line 3: position must lie between 0 and 1"),
        ("a,0,0 / a,0,1", "line 3: point 0 is given twice"),
        ("z,0,0 / z,1,1", "no curve for z"),
    ],
)
def test_an_unusable_correspondence_is_refused(importer, rows, message):
    importer(f"{SQUARE} / b,0,0 / b,1,1", closed=False)
    with pytest.raises(InputError, match=message):
        importer(f"shape,point,position / {rows}")


def test_numbered_points_with_no_curve_to_lie_on_are_curves(importer):
    plan = importer("shape,point,x,y / a,1,0,0 / a,2,3,4", closed=False)
    assert (importer.study.data("a").curves["outline"].length, plan.runs) == (5, ())


def test_marks_that_miss_their_curve_are_pointed_out(importer):
    importer(SQUARE, closed=True)
    importer(MARKS)
    plan = importer("shape,landmark,x,y / a,edge,5,-80 / typo,edge,5,0", annotator="Ben")
    assert plan.warnings == (
        "These specimens have marks, but no curve for them yet: typo.",
        "Most marks lie far from the curve on a.",
    )
