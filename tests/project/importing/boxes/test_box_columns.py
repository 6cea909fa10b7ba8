"""The ways in which tables give a box's place and class."""

import pytest
from PIL import Image

from gcm_studio.errors import InputError
from gcm_studio.model.runs import Detections

BOX = "xmin,ymin,xmax,ymax"


def truth(importer):
    study = importer.study
    return [
        (item, box.label, box.xmin, box.ymin, box.xmax, box.ymax)
        for item in study.items
        for box in study.data(item).boxes
    ]


def only_run(importer):
    (run,) = importer.study.runs(Detections).values()
    return run


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("image,class,name", "a,0,cat", "a,16,dog", "a cat a dog"),
        ("image,name,class_id", "a,cat,0.0", "a,dog,16.0", "a cat a dog"),
        ("image,class,class_name", "a,0,cat", "a,16,dog", "a cat a dog"),
        ("image,label,category", "a,0,cat", "a,16,dog", "a cat a dog"),
        ("name,class,label", "a,0,cat", "b,16,dog", "a cat b dog"),
        ("image,class,name", "a,cat,Tom", "a,dog,Rex", "a cat a dog"),
        ("image,class,name", "a,0,Ann", "a,16,Ann", "a 0 a 16"),
        ("image,class_name,name", "a,7,p", "a,9,q", "a 7 a 9"),
        ("name,class", "a,0", "b,16", "a 0 b 16"),
        ("class,name", "0,a", "0,b", "a 0 b 0"),
        ("class,name", "0,a.png", "16,b.png", "a.png 0 b.png 16"),
        ("class,name", "0,cat", "16,dog", "table cat table dog"),
        ("id,class,name", "a,0,cat", "b,16,dog", "a cat b dog"),
    ],
)
def test_a_name_beside_a_number_names_the_class(importer, header, first, second, expected):
    importer(f"{BOX},{header} / 1,2,4,6,{first} / 11,12,14,16,{second}")
    assert [word for box in truth(importer) for word in box[:2]] == expected.split()


def test_a_table_that_yolov5_saved_is_a_run_on_the_image_of_its_name(importer):
    importer(f"image,class,{BOX} / bus.jpg,person,1,2,4,6 / bus.jpg,tie,7,7,9,9")
    rows = "0,1,2,4,6,0.9,0,person / 1,7,7,9,9,0.8,27,tie"
    plan = importer(f",{BOX},confidence,class,name / {rows}", name="bus.csv")
    assert (only_run(importer).items, only_run(importer).labels) == (
        ("bus.jpg",),
        ("person", "tie"),
    )
    assert "'name' was read as the class's name" in plan.warnings[0]


def test_a_name_that_may_be_either_is_reported(importer):
    plan = importer(f"name,class,{BOX} / a,0,1,2,4,6 / b,1,1,2,4,6")
    assert "'name' was read as the image's name" in plan.warnings[0]


@pytest.mark.parametrize(
    ("header", "cell", "label"), [(",name_pred", ",cat", "cat"), ("", "", "3")]
)
def test_truth_and_prediction_are_both_named_or_both_numbered(importer, header, cell, label):
    predicted = "xmin_pred,ymin_pred,xmax_pred,ymax_pred,class_pred"
    importer(f"image,class,name,{BOX},{predicted}{header} / a,3,cat,1,2,4,6,1,2,4,7,3{cell}")
    assert (truth(importer)[0][1], *only_run(importer).labels) == (label, label)


@pytest.mark.parametrize(
    "text",
    [
        "image,class,cx,cy,w,h / a,cat,50,20,20,10",
        "image,class,xcenter,ycenter,width,height / a,cat,50,20,20,10",
        "Image;Class;X_Center;Y_Center;Width;Height / a;cat;0,25;0,2;0,1;0,1",
        "image,class,center_x,center_y,w,h,angle / a,cat,50,20,20,10,0",
        "image,width,height,class,xc,yc,w,h / a,200,100,cat,50,20,20,10",
        "image,width,height,class,x,y,w,h / a,200,100,cat,40,15,20,10",
        f"image,class,cx,cy,w,h,{BOX} / a,cat,0,0,1,1,40,15,60,25",
    ],
)
def test_a_box_may_be_a_centre_and_a_size(importer, text):
    importer(text, size=(200, 100))
    assert truth(importer) == [("a", "cat", 40, 15, 60, 25)]


def test_fractions_take_their_size_from_the_image_the_project_or_the_table(importer):
    Image.new("L", (200, 100)).save(importer.folder / "a.png")
    table = importer.write("t.csv", "image,cx,cy,w,h / a.png,0.25,0.2,0.1,0.1 / b.png,,,,")
    importer.files(table, "a.png")
    importer("image,cx,cy,w,h,score / a.png,0.5,0.5,1.02,1,0.9")
    importer("image,cx,cy,w,h,img_w,img_h / c,0.5,0.5,0.5,0.5,40,20")
    assert [box[2:] for box in truth(importer)] == [(40, 15, 60, 25), (10, 5, 30, 15)]
    assert only_run(importer).corners.tolist() == [[-2, 0, 202, 100]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,cx,cy,w,h / a,0.5,0.5,0.2,0.2", "fractions of the image, and no image size"),
        ("image,cx,cy,w,h / a,50,50,-2,9", "line 2: the box has a negative width"),
        ("image,cx,cy,w,h / a,50,50,,9", "line 2: w is empty"),
        ("image,cx,cy,w,h,angle / a,50,50,2,9,30", "line 2: the box is rotated"),
        ("image,cx,cy,w,h,cx_pred / a,50,50,2,9,51", "need corners"),
    ],
)
def test_unusable_centred_boxes_are_refused(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text)


@pytest.mark.parametrize(
    "text",
    [
        "id,centre_x,centre_y,tip_x,tip_y,width,height / a,1,2,3,4,90,90",
        "shape,landmark,x,y,cx,cy,w,h / a,centre,1,2,0,0,9,9 / a,tip,3,4,0,0,9,9",
    ],
)
def test_landmarks_beside_a_centre_are_still_landmarks(importer, text):
    plan = importer(text)
    assert [(each.x, each.y) for each in plan.records if hasattr(each, "x")] == [(1, 2), (3, 4)]
