"""No column of a table is passed over in silence."""

import csv

import pytest

from gcm_studio.project.exporting.writing import export

BOX = "xmin,ymin,xmax,ymax"


def fields(importer):
    study = importer.study
    return {item.name: dict(study.data(id).fields) for id, item in study.items.items()}


def classes(importer):
    return [box.label for id in importer.study.items for box in importer.study.data(id).boxes]


@pytest.mark.parametrize(
    "text",
    [
        "shape,sex,note,landmark,x,y / a,f,p,tip,1,2 / a,f,q,fin,3,4 / b,m,p,tip,5,6",
        "shape,sex,note,x,y,closed / a,f,p,0,0,0 / a,f,q,1,1,0 / b,m,p,0,0,0 / b,m,p,2,1,0",
        f"image,class,sex,note,{BOX} / a,c,f,p,1,2,3,4 / a,c,f,q,5,6,7,8 / b,c,m,p,1,2,3,4",
        "id,rep,sex,note,x1,y1,x2,y2,x3,y3 / a,1,f,p,1,2,3,4,5,6 / a,2,f,q,1,2,3,4,5,7"
        " / b,1,m,p,1,2,3,4,5,6",
    ],
)
def test_a_constant_column_is_a_field_and_any_other_is_named(importer, text):
    plan = importer(text)
    assert fields(importer) == {"a": {"sex": "f"}, "b": {"sex": "m"}}
    assert [line.split(". ")[0] for line in plan.warnings] == [
        "1 column of table.csv was not read: note"
    ]


def test_a_known_header_that_this_kind_of_table_has_no_use_for_is_not_lost(importer):
    plan = importer("shape,label,area,landmark,x,y / a,oak,3,tip,1,2 / a,oak,4,base,3,4")
    assert fields(importer) == {"a": {"label": "oak"}}
    assert "not read: area" in plan.warnings[0]


def test_a_run_gives_no_fields(importer):
    importer(f"image,{BOX} / a,1,2,3,4")
    plan = importer(f"image,model,score,{BOX} / a,small,0.5,1,2,3,4")
    assert fields(importer) == {"a": {}}
    assert "not read: model" in plan.warnings[0]


def test_empty_columns_and_row_numbers_need_no_word(importer):
    plan = importer(",shape,landmark,x,y,notes, / 0,a,tip,1,2,, / 1,a,base,3,4,,")
    assert (plan.warnings, fields(importer)) == ((), {"a": {}})


@pytest.mark.parametrize("name", ["sex", "score", "z", "label", "n", "=sum", "individual", "x3"])
@pytest.mark.parametrize(
    "text", ["shape,landmark,x,y,{} / a,tip,1,2,0.5", f"image,class,{BOX},{{}} / a,7,1,2,3,4,0.5"]
)
def test_fields_follow_the_columns_of_an_export_and_come_back(importer, text, name):
    importer(text.format(f"field:{name}"))
    export(importer.study, importer.folder / "out.csv", "marks")
    with (importer.folder / "out.csv").open(newline="") as file:
        header, row = csv.reader(file)
    assert (header[-2] in ("position", "crowd"), row[-1]) == (True, "0.5")
    again = importer.fresh()
    assert again.files("out.csv").warnings == ()
    assert fields(again) == {"a": {name: "0.5"}}
    assert classes(again) == classes(importer)


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("cell_type", "red", "white", ["red", "white"]),
        ("fruit", "fig", "plum", ["fig", "plum"]),
        ("species", "fox", "fox", ["fox", "fox"]),
        ("pose,defect_type", "left,3", "right,4", ["3", "4"]),
        ("split", "val", "val", ["object", "object"]),
        ("site", "north", "north", ["object", "object"]),
        ("track", "1", "2", ["object", "object"]),
        ("colour,fruit", "red,fig", "blue,plum", ["object", "object"]),
    ],
)
def test_the_class_is_found_under_an_unknown_header(importer, header, first, second, expected):
    plan = importer(f"image,{header},{BOX} / a,{first},1,2,3,4 / a,{second},5,6,7,8")
    assert classes(importer) == expected
    assert header.split(",")[-1] in " ".join([*plan.warnings, *plan.summary])
