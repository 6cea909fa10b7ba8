"""The extras of VOC, CVAT and labelme files, in VOC and COCO exports."""

import json
from dataclasses import replace
from xml.etree.ElementTree import canonicalize

from gcm_studio.project.boxes.box_changes import BoxState, edit_box
from gcm_studio.project.exporting import export

BNDBOX = "<bndbox><xmax>90</xmax><xmin>48.50</xmin><ymin>2</ymin><ymax>40</ymax></bndbox>"
VOC = f"""<annotation verified="yes"><folder>VOC2012</folder><filename>a.jpg</filename>
<object><name>person</name><pose>Left</pose><truncated>1</truncated>{BNDBOX}
<part><name>head</name><bndbox><xmin>50</xmin></bndbox></part>
<actions><jumping>1</jumping></actions></object>
<object><name>only a name</name></object><segmented>1</segmented>
<size><depth>1</depth><width>100</width><height>50</height></size>
<source><database>Ours &amp; theirs</database></source></annotation>"""


def as_voc(importer, tmp_path, **options):
    said = " ".join(export(importer.study, tmp_path / "out", format="voc", **options))
    return canonicalize(from_file=tmp_path / "out" / "a.xml", strip_text=True), said


def as_coco(importer, tmp_path):
    said = " ".join(export(importer.study, tmp_path / "out.json"))
    return json.loads((tmp_path / "out.json").read_bytes()), said


def test_a_voc_file_comes_back_whole_and_its_decimals_are_noted(importer, tmp_path):
    importer(VOC, "a.xml")
    text, said = as_voc(importer, tmp_path)
    assert text == canonicalize(VOC, strip_text=True)
    assert "corners of 1 box have decimals" in said
    text, said = as_voc(importer, tmp_path, whole_pixels=True)
    assert text == canonicalize(VOC.replace("48.50", "49"), strip_text=True)
    assert said.startswith("Rounded the corners of 1 box to whole pixels.")


def test_a_moved_voc_box_keeps_its_parts_which_are_named(importer, tmp_path):
    importer(VOC, "a.xml")
    (box,) = importer.study.data("a.jpg").boxes
    (moved,) = edit_box(box, replace(BoxState.of(box), corners=(7, 2, 90, 40))).put
    importer.study = importer.study.with_records({moved.key: moved})
    text, said = as_voc(importer, tmp_path)
    assert text == canonicalize(VOC.replace("48.50", "7"), strip_text=True)
    assert "The parts of 1 box may no longer fit" in said


def test_coco_takes_the_plain_elements_of_voc_as_attributes(importer, tmp_path):
    importer(VOC, "a.xml")
    data, said = as_coco(importer, tmp_path)
    assert data["annotations"][0]["attributes"] == {"pose": "Left", "truncated": True}
    assert "part, actions of 1 box; folder, segmented, object, source of 1 image" in said


def test_cvat_shapes_that_enclose_an_object_give_boxes_and_others_no_empty_image(
    importer, tmp_path
):
    plan = importer(
        """<annotations><image name="a" subset="val"><tag label="night"/>
        <polygon label="cat" occluded="1" points="5,6;20,7.5;9,30" z_order="0"/>
        <ellipse label="cat" cx="50" cy="50" rx="20" ry="5" rotation="90"/>
        <mask label="cat" left="1" top="2" width="3" height="4" rle="0, 12"/></image>
        <image name="b"><points label="cat" points="1,2"/></image></annotations>""",
        "annotations.xml",
    )
    data, _ = as_coco(importer, tmp_path)
    boxes = [box["bbox"] for box in data["annotations"]]
    assert boxes == [[5, 6, 15, 24], [45, 30, 10, 40], [1, 2, 3, 4]]
    assert data["annotations"][0]["segmentation"] == [[5, 6, 20, 7.5, 9, 30]]
    assert data["annotations"][0]["attributes"] == {"occluded": True}
    assert [(image["file_name"], image["tags"]) for image in data["images"]] == [("a", ["night"])]
    assert importer.study.data("a").fields == {"split": "val"}
    assert "1 image unmarked and unscored, with shapes but no box: b." in plan.warnings[-1]
