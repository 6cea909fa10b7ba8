"""TPS, MorphoJ and .mat exports, as other programs and this one read them."""

import csv

import numpy as np
import pytest
from ktch.io import read_tps
from msgspec.structs import replace
from PIL import Image
from scipy.io import loadmat

from gcm_studio.errors import StudioError
from gcm_studio.project.exporting import export, export_choices
from gcm_studio.project.landmarks.truth import landmark_truth

SQUARES = (
    "shape,x,y / a,0,0 / a,10,0 / a,10,10 / a,0,10 / "
    "é b,0.1,0 / é b,20,0 / é b,20,20.000000000000004 / é b,0.1,20"
)
MARKS = (
    "shape,annotator,landmark,x,y / a,Al,tip,4,0 / a,Bo,tip,6,0 / a,Al,base,5,10 / a,Bo,base,5,10 "
    "/ é b,Al,tip,10,0 / é b,Al,base,10,20"
)
FREE = (
    "shape,landmark,x,y / a,tip,4,1.5e-7 / a,eye,3,2 / a,fin,8,9 / b,tip,5,1 / b,eye,, / b,fin,7,7"
)


@pytest.fixture
def squares(importer):
    importer(SQUARES, closed=True)
    importer(MARKS)
    return importer


@pytest.fixture
def free(importer):
    importer(FREE)
    return importer


def places(study):
    truth = landmark_truth(study)
    return np.dstack([truth.x, truth.y])


def names(study):
    return [item.name for item in study.items.values()]


def test_ktch_reads_the_consensus(squares, tmp_path):
    export(squares.study, tmp_path / "means.tps", "consensus", with_curves=False)
    first, second = read_tps(tmp_path / "means.tps")
    assert (first.specimen_name, second.specimen_name) == ("a", "é b")
    assert first.to_numpy().tolist() == [[5, 0], [5, 10]]
    assert not (tmp_path / "means.sliders.csv").exists()


def test_each_annotators_marks_are_a_specimen_of_their_own(squares, tmp_path):
    export(squares.study, tmp_path / "marks.tps", "marks", with_curves=False)
    read = {each.specimen_name: each.to_numpy()[0, 0] for each in read_tps(tmp_path / "marks.tps")}
    assert read == {"a_Al": 4, "a_Bo": 6, "é b_Al": 10}


def test_tps_counts_y_from_the_images_bottom_edge_and_keeps_its_scale(importer, tmp_path):
    Image.new("L", (40, 30)).save(tmp_path / "a.png")
    importer.write("marks.csv", "shape,landmark,x,y / a,tip,4,1 / a,eye,3,20")
    importer.files("a.png", "marks.csv")
    (item,) = importer.study.items.values()
    study = importer.study.with_records({item.key: replace(item, scale=0.25)})
    export(study, tmp_path / "a.tps", "consensus")
    read = read_tps(tmp_path / "a.tps")
    assert read.to_numpy().tolist() == [[4, 29], [3, 10]]
    assert (read.image_path, read.scale) == ("a.png", 0.25)

    other = importer.fresh()
    other.files("a.tps")
    export(other.study, tmp_path / "again.tps", "consensus")
    assert (tmp_path / "again.tps").read_bytes() == (tmp_path / "a.tps").read_bytes()


def test_a_file_dropped_on_the_project_that_wrote_it_marks_the_same_places(importer, tmp_path):
    Image.new("L", (40, 30)).save(tmp_path / "a.png")
    importer.write("marks.csv", "shape,landmark,x,y / a,tip,4,1 / a,eye,3,20")
    importer.files("a.png", "marks.csv")
    export(importer.study, tmp_path / "a.tps", "consensus")
    importer.files("a.tps", annotator="Bo")
    assert places(importer.study).tolist() == [[[4, 1], [3, 20]]]
    assert landmark_truth(importer.study).n.tolist() == [[2, 2]]


def test_sliders_name_every_semilandmark_and_no_landmark(squares, tmp_path):
    export(squares.study, tmp_path / "dense.tps", "semilandmarks", points=8)
    square = read_tps(tmp_path / "dense.tps")[0].to_numpy()
    with (tmp_path / "dense.sliders.csv").open(newline="") as file:
        rows = [[int(cell) for cell in row.values()] for row in csv.DictReader(file)]
    fixed = sorted(set(range(1, 9)) - {slide for _, slide, _ in rows})
    assert sorted(square[np.array(fixed) - 1].tolist()) == [[5, 0], [5, 10]]
    assert all(row == [(row[1] - 2) % 8 + 1, row[1], row[1] % 8 + 1] for row in rows)


def test_morphoj_text_is_a_row_a_specimen(free, tmp_path):
    warning, order = export(free.study, tmp_path / "m.txt", "consensus")
    assert (tmp_path / "m.txt").read_text().splitlines() == [
        "ID\tx1\ty1\tx2\ty2\tx3\ty3",
        "a\t4\t0.00000015\t3\t2\t8\t9",
        "b\t5\t1\t9999\t9999\t7\t7",
    ]
    assert "9999" in warning
    assert "tip, eye, fin" in order


def test_a_mat_file_is_landmarks_by_axes_by_specimens(free, tmp_path):
    export(free.study, tmp_path / "m.mat", "consensus")
    read = loadmat(tmp_path / "m.mat", simplify_cells=True)
    np.testing.assert_array_equal(read["landmarks"][:, :, 1], [[5, 1], [np.nan] * 2, [7, 7]])
    assert list(read["landmark_names"]) == ["tip", "eye", "fin"]


@pytest.mark.parametrize("name", ["out.tps", "out.txt", "out.mat"])
def test_landmarks_come_back_unchanged(free, tmp_path, name):
    export(free.study, tmp_path / name, "consensus")
    other = free.fresh()
    other.files(name)
    assert names(other.study) == ["a", "b"]
    np.testing.assert_array_equal(places(other.study), places(free.study))


@pytest.mark.parametrize("name", ["out.tps", "out.mat"])
def test_curves_come_back_unchanged(squares, tmp_path, name):
    export(squares.study, tmp_path / name, "curves")
    other = squares.fresh()
    other.files(name)
    assert names(other.study) == ["a", "é b"]
    for before, after in zip(squares.study.items, other.study.items, strict=True):
        assert other.study.data(after).curves == squares.study.data(before).curves


@pytest.mark.parametrize("what", ["curves", "consensus"])
def test_a_mat_file_keeps_the_scale_and_the_direction_of_y(squares, tmp_path, what):
    first = next(iter(squares.study.items.values()))
    study = squares.study.with_records({first.key: replace(first, scale=0.25, y_up=True)})
    export(study, tmp_path / "out.mat", what)
    other = squares.fresh()
    other.files("out.mat")
    read = [(item.scale, item.y_up) for item in other.study.items.values()]
    assert read == [(0.25, True), (None, True)]  # one direction for the whole file


def test_minus_one_is_not_used_for_absent_among_negative_coordinates(importer, tmp_path):
    importer("shape,landmark,x,y / a,tip,-1,-1 / a,eye,, / a,fin,-2,3")
    export(importer.study, tmp_path / "out.tps", "consensus")
    other = importer.fresh()
    other.files("out.tps")
    np.testing.assert_array_equal(places(other.study), [[[-1, -1], [np.nan] * 2, [-2, 3]]])


def test_a_name_cannot_add_a_field_or_a_formula(importer, tmp_path):
    importer('shape,landmark,x,y / "=a,SCALE=2",tip,1,1')
    warning, *_ = export(importer.study, tmp_path / "out.tps", "consensus")
    read = read_tps(tmp_path / "out.tps")
    assert (read.specimen_name, read.scale) == ("_a,SCALE_2", None)
    assert "=a,SCALE=2" in warning
    export(importer.study, tmp_path / "out.txt", "consensus")
    assert (tmp_path / "out.txt").read_text().splitlines()[1] == "'=a_SCALE=2\t1\t1"


def test_only_formats_that_can_hold_a_part_are_offered(squares, tmp_path):
    offered = {c.what: [each.name for each in c.formats] for c in export_choices(squares.study)}
    assert sorted(offered["curves"]) == ["csv", "mat", "tps"]
    for_training = {"deeplabcut", "dlib", "mlmorph", "sleap"}
    assert set(offered["run"]) == {"csv", "mat", "morphoj", "nts", "tps", *for_training}
    with pytest.raises(StudioError, match="cannot be written as"):
        export(squares.study, tmp_path / "c.txt", "curves", format="morphoj")
