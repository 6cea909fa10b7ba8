import json
from dataclasses import replace

import pytest

from gcm_studio import Project
from gcm_studio.errors import StudioError
from gcm_studio.project.boxes.attributes import ImageAttributes, typed_attribute
from gcm_studio.project.boxes.box_changes import BoxState, edit_box
from gcm_studio.project.open_project import OpenProject

FILES = {
    "coco.json": json.dumps(
        {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 90, "height": 90}],
            "categories": [{"id": 1, "name": "cat"}],
            "annotations": [
                {"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 30, 40], "area": 7}
                | {"attributes": {"occluded": False, "fur": "red", "tail": "long", "eye": "blue"}}
            ],
        }
    ),
    "voc.xml": """<annotation><filename>a.jpg</filename><object><name>cat</name>
        <occluded>0</occluded><fur>red</fur><eye>blue</eye><attributes><attribute><name>tail</name>
        <value>long</value></attribute></attributes><bndbox><xmin>1</xmin><ymin>2</ymin>
        <xmax>31</xmax><ymax>42</ymax></bndbox></object></annotation>""",
    "cvat.xml": """<annotations><image name="a.jpg" width="90" height="90">
        <box label="cat" occluded="0" xtl="1" ytl="2" xbr="31" ybr="42">
        <attribute name="fur">red</attribute><attribute name="tail">long</attribute>
        <attribute name="eye">blue</attribute></box></image></annotations>""",
}


def imported(folder, path):
    Project(folder).import_files(path)
    return folder


def only_box(study):
    (item,) = study.items
    (box,) = study.data(item).boxes
    return box, ImageAttributes(study, item)


@pytest.mark.filterwarnings("ignore::UserWarning")  # of ids, sizes and settings
@pytest.mark.parametrize("name", FILES)
def test_edited_attributes_go_out_and_come_back_in_every_format(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    folder = imported(tmp_path / "p.gcm", tmp_path / name)
    with OpenProject.open(folder, "ann") as project:
        box, attributes = only_box(project.study)
        text = attributes.edited(box, {"occluded": True, "fur": "<é>", "tail": None, "n": "x"})
        project.apply(edit_box(box, replace(BoxState.of(box), attributes=text)))
        assert only_box(project.study)[0].area == box.area
    for format, out in (("coco", "out.json"), ("voc", "out"), ("cvat", "out.xml")):
        Project(folder).export(tmp_path / out, what="consensus", format=format)
        with OpenProject.open(imported(tmp_path / f"{format}.gcm", tmp_path / out), "ann") as back:
            box, attributes = only_box(back.study)
        found = attributes.of(box)
        assert BoxState.of(box).corners == (1, 2, 31, 42)
        assert {n: v for n, v in found.items() if n not in ("pose", "truncated")} == {
            "occluded": True,
            "fur": "<é>",
            "eye": "blue",
            "n": "x",
        }


def test_a_name_that_files_use_themselves_is_refused():
    with pytest.raises(StudioError, match="Choose another name"):
        typed_attribute("Difficult", "true")
