"""dlib's XML and ML-morph's CSV."""

import pytest

from gcm_studio.errors import InputError
from tests.support.pose_files import DLIB_XML, ML_MORPH_CSV, read


def test_parts_are_in_the_order_of_their_numbers(tmp_path):
    contents = read(tmp_path / "a.xml", DLIB_XML)
    assert [(m.item, m.landmark, m.point) for m in contents.marks] == [
        ("a.jpg", "LM1", (1, 2)),
        ("a.jpg", "LM2", (3, 4)),
        ("a.jpg", "LM3", (5, 6)),
    ]


def test_a_part_that_no_box_has_keeps_its_place(tmp_path):
    contents = read(tmp_path / "a.xml", DLIB_XML.replace('<part name="1" x="3" y="4"/>', ""))
    assert [mark.point for mark in contents.marks] == [(1, 2), None, (5, 6)]


def test_a_box_within_the_image_is_a_specimen(tmp_path):
    image, specimen = read(tmp_path / "a.xml", DLIB_XML.replace('top="1"', 'top="2"')).items
    assert (image.name, specimen.name) == ("a.jpg", "a.jpg #1")
    assert specimen.instance.corners == (1, 2, 39, 30)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('name="2"', 'name="1"', "twice"), ('x="5"', "", "x of part '2'"), ("<part", "<p", "parts")],
)
def test_a_refusal_names_its_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.xml", DLIB_XML.replace(old, new))


def test_the_table_of_predictions_counts_y_downward(tmp_path):
    contents = read(tmp_path / "output.csv", ML_MORPH_CSV, "mlmorph")
    assert [(item.name, item.y_up) for item in contents.items] == [("a.jpg", False)]
    assert [mark.point for mark in contents.marks] == [(1.5, 2), (3, 4)]


@pytest.mark.parametrize(
    "text", ["id,X0,Y0,X1,Y1,X2,Y2 / a,1,2,3,4,5,6", "id,X0,X1,X2,Y0,Y1,Y2 / a,1,3,5,2,4,6"]
)
def test_both_orders_of_columns_give_the_same_points(importer, text):
    importer(text)
    assert [mark.point for mark in importer.study.data("a").marks] == [(1, 2), (3, 4), (5, 6)]
