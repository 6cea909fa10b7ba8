"""VOC, CVAT, labelme, Label Studio and Open Images, on small files of our own."""

import json

import pytest
from PIL import Image

from gcm_studio.errors import InputError
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.runs import Detections

OPEN_IMAGES = "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf"


def boxes(importer):
    study = importer.study
    return [box for item in study.items for box in study.data(item).boxes]


def drawn(importer):
    return [(box.item, box.label, *corners_of(box)) for box in boxes(importer)]


def bndbox(xmin="48.5"):
    return f"<bndbox><xmax>90</xmax><xmin>{xmin}</xmin><ymin>2</ymin><ymax>40</ymax></bndbox>"


def voc(body, filename="a.jpg"):
    size = "<size><width>100</width><height>50</height></size>"
    return f"<annotation><filename>{filename}</filename>{size}{body}</annotation>"


def test_voc_keeps_fractions_of_a_pixel_and_a_part_is_no_object(importer):
    part = f"<part><name>head</name>{bndbox('60')}</part>"
    importer(
        voc(f"<object>{part}<name>cat</name><difficult>1</difficult>{bndbox()}</object>"), "a.xml"
    )
    assert drawn(importer) == [("a.jpg", "cat", 48.5, 2, 90, 40)]
    assert boxes(importer)[0].difficult
    assert importer.study.items["a.jpg"].width == 100


def test_renamed_voc_files_go_by_their_own_names(importer):
    for name in ("set/b.xml", "set/c.XML"):
        importer.write(name, voc("", filename="a.jpg"))
    assert "Finished with no objects: 2 images." in importer.files("set").summary
    assert list(importer.study.items) == ["b", "c"]


def test_voc_files_of_one_name_go_with_the_images_beside_them(importer):
    for split, xmin in (("train", "1"), ("val", "2")):
        text = voc(f"<object><name>cat</name>{bndbox(xmin)}</object>")
        Image.new("L", (100, 50)).save(
            importer.write(f"set/{split}/a.xml", text).with_name("a.jpg")
        )
    importer.files("set")
    assert [box[:3] for box in drawn(importer)] == [
        ("train/a.jpg", "cat", 1),
        ("val/a.jpg", "cat", 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (voc("<object>")[:-20], "cut short"),
        (voc("\n<object><name>a & b</name></object>"), "line 2.*damaged"),
        (voc(f"<object><name>a</name>{bndbox('')}</object>"), "xmin of object 1 is missing"),
        (voc(f"<object><name>a</name>{bndbox('nan')}</object>"), "not a usable number"),
        (voc(f"<object><name>a</name>{bndbox('95')}</object>"), "negative width"),
        (voc(f"<object>{bndbox()}</object>"), "no class"),
        (voc("<a>" * 99 + "</a>" * 99), "32 levels of nesting"),
        ('<!DOCTYPE annotation [<!ENTITY e "x">]>' + voc("&e;"), "entities"),
        ("<svg/>", "root is 'svg'"),
        ("<annotations><version>1.1</version></annotations>", "no images"),
    ],
)
def test_bad_xml_is_refused_with_its_cause(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, "a.xml")


def test_cvat_boxes_rotate_about_their_centres_and_other_shapes_are_counted(importer):
    plan = importer(
        """<annotations><image name="a.png" width="99" height="99">
        <box label="cat" xtl="10" ytl="20" xbr="50" ybr="40" rotation="90">
        <attribute name="difficult">true</attribute></box><polygon label="cat" points="1,2"/>
        </image><image name="b.png" width="9" height="9"/></annotations>""",
        "annotations.xml",
    )
    assert drawn(importer) == [("a.png", "cat", 20, 10, 40, 50)]
    assert boxes(importer)[0].difficult
    assert "1 box rotated" in plan.warnings[0]
    assert "polygon (1)" in plan.warnings[1]
    assert importer.study.data("b.png").finished


def test_cvat_tracks_give_a_box_in_each_frame_that_they_are_inside(importer):
    track = "".join(
        f'<box frame="{frame}" outside="{outside}" xtl="1" ytl="2" xbr="3" ybr="4"/>'
        for frame, outside in ((7, 0), (8, 1))
    )
    importer(f'<annotations><track label="car">{track}</track></annotations>', "video.xml")
    assert drawn(importer) == [("frame_000007", "car", 1, 2, 3, 4)]


def test_labelme_rectangles_may_be_dragged_from_any_corner(importer):
    shapes = [
        {"label": "cat", "shape_type": "rectangle", "points": [[30, 2.5], [10, 40]]},
        {"label": "sun", "shape_type": "circle", "points": [[1, 1], [2, 2]]},
    ]
    plan = importer(json.dumps({"shapes": shapes, "imagePath": "..\\photos\\a.JPG"}), "a.json")
    assert drawn(importer) == [("a.JPG", "cat", 10, 2.5, 30, 40)]
    assert any("circle (1)" in warning for warning in plan.warnings)


SIZE = {"original_width": 1000, "original_height": 500}
VALUE = {"x": 20, "y": 20, "width": 30, "height": 20, "rectanglelabels": ["cat"]}


def region(**value):
    return {"type": "rectanglelabels", **SIZE, "value": VALUE | value}


def test_label_studio_rotates_a_box_in_pixels_about_its_corner(importer):
    task = {"data": {"image": "a.jpg"}, "annotations": [{"result": [region(rotation=90)]}]}
    plan = importer(json.dumps([task]), "tasks.json")
    assert drawn(importer) == [("a.jpg", "cat", 100, 100, 200, 400)]
    assert "1 box rotated" in plan.warnings[0]


def test_label_studio_keeps_annotators_repeats_and_models_apart(importer):
    task = {
        "data": {"note": "x", "photo": "/data/upload/3/0a1b2c3d-my%20cat.jpg"},
        "annotations": [
            {"completed_by": 1, "result": [region() | {"score": 0.3}]},
            {"completed_by": 1, "result": [region(x=21)]},
            {"completed_by": {"id": 2, "email": "b@example.org"}, "result": []},
            {"completed_by": 3, "result": [], "was_cancelled": True},
        ],
        "predictions": [{"model_version": "v2", "score": 0.8, "result": [region()]}],
    }
    plan = importer(json.dumps([task, {"data": {"image": "/x/undone.jpg"}}]), "tasks.json")
    done = {(each.annotator, each.repeat) for each in importer.study.data("my cat.jpg").finished}
    assert done == {("1", 1), ("1", 2), ("b@example.org", 1)}
    assert not importer.study.data("undone.jpg").finished
    assert "cancelled annotation (1)" in plan.warnings[0]
    run = importer.study.runs(Detections)["v2"]
    assert (run.corners.tolist(), run.scores.tolist()) == ([[200, 100, 500, 200]], [0.8])


def test_label_studio_in_its_short_form(importer):
    row = {"image": "/data/local-files/?d=set/a.jpg", "annotator": 4, "label": [VALUE | SIZE]}
    importer(json.dumps([row]), "min.json")
    assert drawn(importer) == [("a.jpg", "cat", 200, 100, 500, 200)]
    assert boxes(importer)[0].annotator == "4"


def test_open_images_needs_a_size_and_takes_names_from_the_class_table(importer):
    importer.write("set/boxes.csv", f'{OPEN_IMAGES} / a,/m/01,1,"0,1","0,5","0,2",1,1')
    importer.write("set/classes.csv", '/m/00,Owl / /m/01,"Cat, wild"')
    with pytest.raises(InputError, match=r"no image size.*--size"):
        importer.files("set")
    importer.files("set", size=(200, 100))
    assert drawn(importer) == [("a", "Cat, wild", 20, 20, 100, 100)]
    assert boxes(importer)[0].crowd


def test_open_images_with_confidences_is_a_run_sized_by_the_truth(importer):
    importer(voc(f"<object><name>cat</name>{bndbox()}</object>"), "a.xml")
    plan = importer(f"{OPEN_IMAGES} / z,cat,0.9,0,1,0,1, / a,cat,0.5,0.485,0.9,0.04,0.8,")
    assert importer.study.runs(Detections)["table"].corners.tolist() == [[48.5, 2, 90, 40]]
    assert plan.warnings == ("table.csv: skipped 1 box on 1 image with no known size: z.",)


@pytest.mark.parametrize("name", ["café\xa0table", "cafe\u0301 table", "café  table\u200b"])
def test_a_class_has_one_spelling_whatever_file_names_it(importer, name):
    plain = f"<object><name>café table</name>{bndbox()}</object>"
    importer(voc(f"<object><name>{name}</name>{bndbox('5')}</object>{plain}"), "a.xml")
    assert [label.name for label in importer.study.classes.values()] == ["café table"]
    assert len(boxes(importer)) == 2
    for file, text in (("obj.names", name), ("data.yaml", f"names: / \xa0\xa00:\xa0{name}")):
        other = importer.fresh()
        labels = other.write("set/a.txt", "0 0.5 0.5 0.2 0.2")
        other.files(labels, other.write(file, text), size=(10, 10))
        assert [label.name for label in other.study.classes.values()] == ["café table"]


@pytest.mark.parametrize("row", ["/m/01;Cat, wild", "/m/01\tCat, wild", ' /m/01 , "Cat, wild"'])
def test_open_images_class_names_survive_a_spreadsheet(importer, row):
    boxes = importer.write("boxes.csv", f"{OPEN_IMAGES} / a,/m/01,1,0,1,0,1,0")
    importer.files(boxes, importer.write("classes.csv", row), size=(20, 10))
    assert drawn(importer) == [("a", "Cat, wild", 0, 0, 20, 10)]


def test_a_table_may_prefix_the_columns_of_a_box(importer):
    importer("label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name / cat,1,2,10,20,a")
    assert drawn(importer) == [("a", "cat", 1, 2, 11, 22)]


def test_a_coco_image_with_a_null_file_name_goes_by_its_id(importer):
    box = {"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4]}
    data = {"images": [{"id": 7, "file_name": None}], "annotations": [box]}
    importer(json.dumps(data), "a.json")
    assert drawn(importer) == [("7", "1", 1, 2, 4, 6)]


@pytest.mark.parametrize(
    ("source", "name", "text"),
    [
        ("file", "{}.csv", "image,xmin,ymin,xmax,ymax / a,48.5,2,90,40"),
        ("ending", "boxes_{}.csv", "image,xmin,ymin,xmax,ymax / a,48.5,2,90,40"),
        ("folder", "{}/Annotations/a.xml", voc(f"<object><name>cat</name>{bndbox()}</object>")),
        ("folder", "{}/labels/val/a.txt", "0 0.5 0.5 0.2 0.2"),
    ],
)
def test_boxes_may_come_as_a_file_or_folder_for_each_annotator(importer, source, name, text):
    paths = [importer.write(name.format(annotator), text) for annotator in ("ann", "bob")]
    plan = importer.files(*paths, annotator_from=source, size=(100, 50))
    (item,) = importer.study.items
    assert [box.annotator for box in boxes(importer)] == ["ann", "bob"]
    assert [done.annotator for done in importer.study.data(item).finished] == ["ann", "bob"]
    assert "annotator_from" in plan.relevant


def declared(encoding, label):
    body = voc(f"<object><name>{label}</name>{bndbox()}</object>")
    return f"<?xml version='1.0' encoding='{encoding}'?>\n{body}"


@pytest.mark.parametrize(
    ("stated", "actual", "label"),
    [
        ("GBK", "gbk", "猫"),  # these two bytes are also UTF-8, for è
        ("gb2312", "gb2312", "安全帽"),
        ("Shift_JIS", "shift_jis", "ねこ"),
        ("Big5", "big5", "貓"),
        ("EUC-KR", "euc_kr", "고양이"),
        ("windows-1251", "cp1251", "кот"),
        ("ISO-8859-2", "iso8859_2", "żółw"),
        ("UTF-16", "utf_16", "猫"),
        ("UTF-16", "utf_8", "猫"),  # as .NET writes it
        ("GBK", "utf_8_sig", "猫"),  # saved again by an editor
    ],
)
def test_xml_is_read_in_its_declared_encoding(importer, stated, actual, label):
    plan = importer(declared(stated, label), name="a.xml", encoding=actual)
    assert ([box.label for box in boxes(importer)], plan.warnings) == ([label], ())


def test_xml_that_is_not_in_its_declared_encoding_is_refused(importer):
    with pytest.raises(InputError, match="not in gbk, the encoding that it declares"):
        importer(declared("GBK", "猫"), name="a.xml")
