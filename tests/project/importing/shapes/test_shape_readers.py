"""The readers of shapes other than TPS and CSV."""

import json

import numpy as np
import pytest
from roifile import ROI_TYPE, ImagejRoi, roiwrite
from scipy.io import savemat

from gcm_studio.errors import InputError

A, B = [(1, 2), (3, 4), (5, 6)], [(7, 8), None, (11, 12)]
TRIANGLE = [(0, 0), (3, 0), (3, 4)]
STEREOMORPH = (
    "<shapes type=list > / <scaling type=numeric names=FALSE length=1 >0.5</scaling>"
    " / <scaling.units type=character names=FALSE length=1 >cm</scaling.units>"
    " / <landmarks.pixel type=matrix rownames=TRUE nrow=2 ncol=2 >"
    " / eye front\t1\t2 / tail\tNA\tNA / </landmarks.pixel>"
    " / <curves.pixel type=list > / <back type=matrix rownames=FALSE nrow=2 ncol=2 >"
    " / 0\t0 / 3\t4 / </back> / </curves.pixel> / </shapes>"
)


def marks(study):
    """Each item's points, by annotator and then in the protocol's order."""

    def order(mark):
        return mark.annotator, study.landmarks[mark.landmark].order

    return {id: [m.point for m in sorted(study.data(id).marks, key=order)] for id in study.items}


def lengths(study, item):
    return {name: curve.length for name, curve in study.data(item).curves.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.nts", '" a comment / 1 2L 6 1 -999 dim=2 / a b / 1 2 3 4 / 5 6 7 8 -999 -999 11 12'),
        ("x.nts", "1 2B 6 1 999 / a 1 2 3 4 5 6 / b 7 8 999 999 11 12"),
        ("x.nts", "1 2E 6 1 -9 / 1 2 3 4 5 6 a / 7 8-9-9 11 12 b"),
        ("x.csv", "id,x1,y1,x2,y2,x3,y3 / a,1,2,3,4,5,6 / b,7,8,,,11,12"),
        ("x.csv", "id;x1;x2;x3;y1;y2;y3;sex / a;1,0;3;5;2;4;6;f / b;7;NA;11;8;NA;12;m"),
        ("x.csv", ",1.X,1.Y,2.X,2.Y,3.X,3.Y / a,1,2,3,4,5,6 / b,7,8,NA,NA,11,12"),
        ("x.txt", "ID x1 y1 x2 y2 x3 y3 / a 1 2 3 4 5 6 / b 7 8 9999 9999 11 12"),
        ("x.csv", "id,tip_x,tip_y,eye_x,eye_y,fin_x,fin_y / a,1,2,3,4,5,6 / b,7,8,,,11,12"),
    ],
)
def test_a_row_for_each_specimen(importer, name, text):
    importer(text, name)
    assert marks(importer.study) == {"a": A, "b": B}


def test_a_wide_table_may_name_annotators(importer):
    importer("id,observer,x1,y1,x2,y2,x3,y3 / a,ann,1,2,3,4,5,6 / a,bob,7,8,,,11,12")
    assert marks(importer.study) == {"a": A + B}
    assert list(importer.study.annotators) == ["ann", "bob"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pts", "version: 1 / n_points:  3 / { / 1 2 / 3 4 / 5 6 / }"),
        ("a.txt", "1\t2 / 3\t4 / 5\t6"),
        ("a.xy", "A title / 1,0 2,0 / 3,0 4,0 / 5,0 6,0"),
        ("a.txt", "# from a scanner / 3 / 1 2 / 3 4 / 5 6"),
        ("land_a.csv", "1,2 / 3,4 / 5,6"),
    ],
)
def test_a_file_for_each_specimen(importer, name, text):
    importer(text, name)
    assert marks(importer.study) == {"a": A}


def test_a_spreadsheets_rows_keep_their_places(importer):
    importer("1\xa0234,5\t2 / #N/A\t#N/A / 5\t6", "a.txt")
    assert marks(importer.study) == {"a": [(1234.5, 2), None, (5, 6)]}


def test_a_title_that_holds_a_number_is_pointed_out(importer):
    plan = importer("Leaf 12 / 1,2 / 3,4 / 5,6", "a.csv")
    assert "skipped as a title: 'Leaf 12'" in plan.warnings[0]


def test_close_points_are_a_curve_unless_the_user_says_otherwise(importer):
    line = " / ".join(f"{x} 0" for x in range(40))
    other = importer.fresh()
    importer(line, "a.txt")
    other(line, "a.txt", points="landmarks")
    assert lengths(importer.study, "a") == {"outline": 39}
    assert len(other.study.landmarks) == 40


def test_numbered_landmarks_take_the_names_of_the_protocol(importer):
    importer("shape,landmark,x,y / b,tip,0,0 / b,eye,1,1 / b,fin,2,2")
    importer("1 2 / 3 4 / 5 6", "a.txt")
    found = {mark.landmark: mark.point for mark in importer.study.data("a").marks}
    assert found == dict(zip(("tip", "eye", "fin"), A, strict=True))


def test_stereomorph_has_names_and_a_scale_with_a_unit(importer):
    importer(STEREOMORPH, "a.txt")
    study = importer.study
    assert marks(study) == {"a": [(1, 2), None]}
    assert list(study.landmarks) == ["eye front", "tail"]
    assert lengths(study, "a") == {"back": 5}
    assert (study.items["a"].scale, study.items["a"].y_up) == (5, False)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.nts", "1 2 4 0 / 1 2 3 4 / 5 6", "8 values, but there are 6.*truncated in row 2"),
        ("x.nts", "1 1 6 0 dim=3 / 1 2 3 4 5 6", "3D"),
        ("x.nts", "1 2 1 0 / 1 / 2", "no coordinates"),
        ("x.pts", "n_points: 3 / { / 1 2 / 3 4", "truncated"),
        ("x.txt", "1 2 9 / 3 4 9 / 5 6 9", "3D"),
        ("x.txt", "1 2 / 3 4 / 5 / 7 8", "line 3: expected x and y"),
        ("x.txt", "\t2 / 3\t4 / 5\t6 / 7\t8", "line 1: expected x and y"),
        ("x.txt", "about 1\t2 / 3\t4 / 5\t6 / 7\t8", "line 1: expected x and y"),
        ("x.txt", "#DIV/0!\t2 / 3\t4 / 5\t6 / 7\t8", "line 1: .*not a number"),
        ("x.txt", "1\t2 / #REF!\t4 / 5\t6 / 7\t8", "line 2: .*not a number"),
        ("x.csv", "id,x1,y1,z1,x2,y2,z2,x3,y3,z3 / a,1,2,3,4,5,6,7,8,9", "3D"),
        ("x.csv", "id,x1,y1,x2,y2,x3,y3 / a,1,2,3,,5,6", "line 2: point '2'"),
        ("x.txt", STEREOMORPH[: STEREOMORPH.index(" / </back>")], "'back' is never closed"),
        ("x.txt", STEREOMORPH.replace("ncol=2", "ncol=3"), "3D"),
        ("x.roi", "not a region", "not an ImageJ ROI"),
        ("x.mat", "not a matrix", "not a MATLAB file"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_their_cause(importer, name, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, name)


def region(name, kind, points):
    roi = ImagejRoi.frompoints(np.array(points, dtype=float), name=name)
    roi.roitype = kind
    return roi


def test_an_imagej_set_with_landmarks_is_one_specimen(importer, tmp_path):
    regions = [
        region("rim", ROI_TYPE.POLYGON, TRIANGLE),
        region("vein", ROI_TYPE.POLYLINE, TRIANGLE),
        region("marks", ROI_TYPE.POINT, [(1.5, 2.25), (3, 4)]),
        region("eye", ROI_TYPE.OVAL, TRIANGLE),
    ]
    roiwrite(tmp_path / "leaf_RoiSet.zip", regions)
    plan = importer.files("leaf_RoiSet.zip")
    assert marks(importer.study) == {"leaf": [(1.5, 2.25), (3, 4)]}
    assert lengths(importer.study, "leaf") == {"rim": 12, "vein": 7}
    assert "oval (1)" in plan.warnings[0]


def test_labelme_polygons_lines_and_points(importer):
    drawn = {"polygon": TRIANGLE, "linestrip": TRIANGLE, "point": [(1, 2)]}
    shapes = [{"label": kind, "shape_type": kind, "points": own} for kind, own in drawn.items()]
    image = {"imagePath": "a.png", "imageWidth": 9, "imageHeight": 9}
    importer(json.dumps({"shapes": shapes, **image}), "a.json")
    assert marks(importer.study) == {"a.png": [(1, 2)]}
    assert lengths(importer.study, "a.png") == {"polygon": 12, "linestrip": 7}


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 2, 0), (2, 1, 0), None])
def test_matlab_stacks_and_cells(importer, tmp_path, axes):
    shapes = np.arange(40.0).reshape(4, 5, 2)
    cells = np.empty(4, dtype=object)
    cells[:] = list(shapes)
    savemat(tmp_path / "s.mat", {"X": shapes.transpose(axes) if axes else cells})
    importer.files("s.mat")
    np.testing.assert_array_equal(list(marks(importer.study).values()), shapes)


def test_matlab_points_in_3d_are_refused(importer, tmp_path):
    savemat(tmp_path / "s.mat", {"X": np.ones((5, 3, 2))})
    with pytest.raises(InputError, match="3D"):
        importer.files("s.mat")
