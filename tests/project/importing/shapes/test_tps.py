import pytest
from PIL import Image

from gcm_studio.errors import InputError
from gcm_studio.model.records import LandmarkCorrection
from gcm_studio.project.importing import ChoiceNeeded
from tests.fuzzing.seeds import STEREOMORPH

PTS = "version: 1 / n_points: 1 / { / 10 90 / }"


def points(study, item):
    return [mark.point for mark in study.data(item).marks]


def places(study, item):
    return {mark.annotator: mark.point for mark in study.data(item).marks}


def test_skipped_points_are_absent_and_the_scale_moves_nothing(importer):
    plan = importer("LM=4 / 10 20 / -1 -1 / -1 -1 / 30 40 / ID=a / SCALE=0.5", "x.tps")
    assert points(importer.study, "a") == [(10, 20), None, None, (30, 40)]
    assert importer.study.items["a"].scale == 0.5
    assert "(2 absent)" in " ".join(plan.summary)


def test_negative_coordinates_are_real(importer):
    plan = importer("LM=3 / -0.4 -0.2 / -1 -1 / -0.1 0.3", "a.tps")
    assert points(importer.study, "a") == [(-0.4, -0.2), (-1, -1), (-0.1, 0.3)]
    assert "-1 -1 was read as a place" in plan.warnings[0]


@pytest.mark.parametrize(("text", "scale"), [("0,25", 0.25), ("", None), ("0", None)])
def test_decimal_commas_and_empty_scales(importer, text, scale):
    importer(f"lm=1 / 1,500 2,250 / id=1,0X / scale={text}", "x.TPS")
    assert points(importer.study, "1,0X") == [(1.5, 2.25)]
    assert importer.study.items["1,0X"].scale == scale


@pytest.mark.parametrize("written", ["a.png", r"C:\my photos\a.png"])
def test_y_runs_upward_on_the_image_beside_the_file(importer, tmp_path, written):
    Image.new("L", (50, 100)).save(tmp_path / "a.png")
    importer(f"LM=1 / 10 5 / IMAGE={written} / ID=0", "x.tps")
    (item,) = importer.study.items.values()
    assert (item.name, item.image, item.height, item.y_up) == ("a.png", "../a.png", 100, True)
    assert points(importer.study, item.id) == [(10, 5)]


def test_an_image_may_come_later(importer, tmp_path):
    plan = importer("LM=1 / 10 5 / IMAGE=photo.png / ID=a", "x.tps")
    assert "not found: photo.png" in plan.warnings[0]
    (tmp_path / "later").mkdir()
    Image.new("L", (50, 100)).save(tmp_path / "later/photo.png")
    importer.files("later")
    (item,) = importer.study.items.values()
    assert (item.name, item.image, item.height) == ("a", "../later/photo.png", 100)


def test_a_file_that_counts_y_the_other_way_is_flipped(importer):
    importer("LM=1 / 10 5 / ID=a", "x.tps", annotator="ann")
    with pytest.raises(InputError, match="no image size"):
        importer(PTS, "a.pts", annotator="bob")
    importer(PTS, "a.pts", annotator="bob", size=(50, 100))
    assert places(importer.study, "a") == {"ann": (10, 5), "bob": (10, 10)}


def test_the_direction_can_be_overridden(importer):
    importer("LM=1 / 10 5 / ID=a", "x.tps", y_up=False)
    assert importer.study.items["a"].y_up is False


@pytest.mark.parametrize(("declared", "warnings"), [(2, 0), (4, 1)])
def test_curves_are_open_and_their_declared_number_is_only_checked(importer, declared, warnings):
    blocks = "POINTS=2 / 0 0 / 1 0 / POINTS=3 / 0 1 / 1 1 / 2 1"
    plan = importer(f"LM=0 / CURVES={declared} / {blocks}", "a.tps")
    data = importer.study.data("a")
    found = {name: (curve.length, curve.closed) for name, curve in data.curves.items()}
    assert found == {"curve 1": (1, False), "curve 2": (2, False)}
    assert (len(data.marks), len(plan.warnings)) == (0, warnings)


def test_outlines_are_closed(importer):
    importer("LM=0 / OUTLINES=1 / POINTS=3 / 0 0 / 3 0 / 3 4", "a.tps")
    assert importer.study.data("a").curves["outline"].length == 12


def test_a_specimen_with_too_few_landmarks_is_named_and_excluded(importer):
    whole = "LM=3 / 1 1 / 2 2 / 3 3"
    plan = importer(f"{whole} / ID=a / {whole} / ID=b / LM=2 / 1 1 / 3 3 / ID=c", "x.tps")
    assert "but not c (2)" in plan.warnings[0]
    assert points(importer.study, "c") == [(1, 1), (3, 3)]
    assert [each.item for each in plan.records if isinstance(each, LandmarkCorrection)] == [
        "c",
        "c",
    ]


def test_a_repeated_id_gives_two_specimens(importer):
    plan = importer("LM=1 / 1 1 / ID=a / LM=1 / 2 2 / ID=a", "x.tps")
    assert points(importer.study, "a (2)") == [(2, 2)]
    assert "a (2)" in plan.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LM=0 / CURVES=1 / POINTS=500" + " / 1 2" * 499, "line 3: POINTS=500 .* 499 rows"),
        ("LM=1 / 1 2 / 3 4", "line 1: LM=1 is followed by 2 rows"),
        ("LM3=1 / 1 2 3", "3D"),
        ("LM=2 / 1 2 3 / 4 5 6", "3D"),
        ("LM=2 / 1 2 / 3 x", "line 3: .*not a number"),
        ("LM=1 / 1 inf / ID=far", "line 2: .*'far'"),
        ("LM=1 / 1 NA", "line 2: .*not a usable point"),
        ("LM=0 / CURVES=1 / POINTS=1 / 1 2 / ID=dot", "'dot' has fewer than two points"),
        ("LM=0 / CURVES=1 / POINTS=3 / 1 2 / NA NA / 3 4 / ID=gap", "'gap'"),
        ("LM=1 / 1 2 / SCALE=-2", "line 3: SCALE"),
        ("LM=many", "needs a count"),
        ("some notes", "no coordinates"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_their_cause(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, "x.tps")


@pytest.mark.parametrize(
    ("names", "source"),
    [
        (("ann.tps", "bob.tps"), "file"),
        (("wings_ann.tps", "wings_bob.tps"), "ending"),
        (("ann/wings.tps", "bob/wings.tps"), "folder"),
    ],
)
def test_a_file_for_each_annotator(importer, names, source):
    for x, name in enumerate(names):
        importer.write(name, f"LM=1 / {x} 5 / ID=a")
    with pytest.raises(ChoiceNeeded) as asked:
        importer.files(*names)
    assert source in [choice.value for choice in asked.value.choices]
    importer.files(*names, annotator_from=source)
    assert places(importer.study, "a") == {"ann": (0, 5), "bob": (1, 5)}


def test_annotators_who_took_the_images_in_another_order_meet_by_image(importer):
    importer.write("ann.tps", "LM=1 / 1 1 / IMAGE=a.jpg / ID=0 / LM=1 / 2 2 / IMAGE=b.jpg / ID=1")
    importer.write("bob.tps", "LM=1 / 2 3 / IMAGE=b.jpg / ID=0 / LM=1 / 1 2 / IMAGE=a.jpg / ID=1")
    importer.files("ann.tps", "bob.tps", annotator_from="file")
    assert places(importer.study, "a.jpg") == {"ann": (1, 1), "bob": (1, 2)}


def test_a_second_annotators_trace_is_kept_beside_the_first(importer):
    for y, name in enumerate(("ann.tps", "bob.tps")):
        importer.write(name, f"LM=1 / 5 {y} / CURVES=1 / POINTS=2 / 0 {y} / 99 {y} / ID=a")
    importer.files("ann.tps", "bob.tps", annotator_from="file")
    assert list(importer.study.data("a").curves) == ["outline", "outline (bob)"]
    assert importer.study.landmarks["LM1"].curve == "outline"


def test_naming_the_unit_corrects_the_scale_of_an_earlier_import(importer):
    text = "LM=1 / 10 20 / ID=a / SCALE=0.002"
    assert "--scale-unit" in " ".join(importer(text, "a.tps").summary)
    assert importer.study.items["a"].scale == 0.002
    assert "Replaces the scale of 1 specimen." in importer(text, "a.tps", scale_unit="cm").summary
    assert importer.study.items["a"].scale == 0.02
    assert importer(text, "a.tps").warnings == (
        "Scales differ; the first is kept: a (0.02, not 0.002).",
    )


def test_the_scale_unit_leaves_a_file_that_names_its_own(importer):
    importer.write("a.txt", STEREOMORPH.decode())
    importer.files("a.txt", scale_unit="in")
    assert importer.study.items["a"].scale == 5
