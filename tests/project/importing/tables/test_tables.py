import pytest

from gcm_studio.errors import InputError


def points(importer):
    marks = (mark for item in importer.study.items for mark in importer.study.data(item).marks)
    return [(mark.item, mark.landmark, mark.point) for mark in marks]


@pytest.mark.parametrize(
    "text",
    [
        "shape,landmark,x,y / 007,NA,1234.5,-2 / ",
        "shape;landmark;x;y / 007;NA;1234,5;-2",
        "shape;landmark;x;y / 007;NA;1.234,5;−2",
        "shape;landmark;x;y / 007;NA;1\xa0234,5;-2",
        'shape,landmark,x,y / "007","NA","1,234.5","-2"',
        'shape,landmark,x,y / 007,NA,"1234,5",-2',
        "shape\tlandmark\tx\ty\r\n007\tNA\t1234.5\t-2\r\n",
        "shape,landmark,x,y\r007,NA,1234.5,-2\r",
        "shape landmark x y / 007  NA 1234.5 -2",
        "\ufeffshape,landmark,x,y /  / ,,, / 007,NA,1234.5,-2 / ,,,",
        "sep=; / Landmark x and y of each shape / shape;landmark;x;y / 007;NA;1234,5;-2",
        " Y (px), notes, X ,Land Mark,Specimen,ID / -2, a, 1234.5, NA, 007,1",
        "shape,landmark,x,y / ,,px,(pixels) / 007,NA,1234.5,-2",
        "shape;landmark;x;y / Unit;-;mm;µm / 007;NA;1234,5;-2",
        "id,label,x,y,z / 007,NA,1234.5,-2,0 / 007,b,,,",
        "shape,landmark,x,y / # a note / shape,landmark,x,y / 007,NA,1.2345e3,-2",
    ],
)
def test_a_table_as_users_save_it_reads_as_a_clean_one(importer, text):
    importer(text, "MARKS.CSV")
    assert points(importer)[0] == ("007", "NA", (1234.5, -2.0))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["José", "Müller", "Muñoz", "Søren", "Françoise", "tête"])
def test_names_survive_each_encoding(importer, encoding, name):
    importer(f"shape,landmark,x,y / {name},tip,1,2", encoding=encoding)
    assert list(importer.study.items) == [name]


def test_a_name_that_looks_like_a_number_stays_text(importer):
    importer("shape;landmark;x;y / 1,0X_a;1,50;1,5;2")
    assert points(importer) == [("1,0X_a", "1,50", (1.5, 2.0))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv: the file is empty"),
        ("a,1,2 / a,3,4", "no header names the columns"),
        ("image,class,u,v,w,h / a,cat,5,5,2,2", "no coordinates.*xmin,ymin,xmax,ymax"),
        ("shape,x,y", "line 1: there are no rows"),
        ("shape,landmark,x / a,tip,1", "line 1: the header has no column for y"),
        ("leaf,x,y / a,1,2 / b,3,4", "no column named shape"),
        ("shape,x,y,X / a,1,2,3", "two columns are named"),
        ("title / shape,x,y /  / a,1,2 / a,3,oops", "line 5: y is 'oops', which is not a number"),
        ("shape,x,y / a,1_0,2", "line 2: x is '1_0'"),
        ("shape,x,y / a,1,5,2,5", "line 2: the row has 5 cells"),
        ('shape,x,y / a,"1,234",2', "line 2: .*decimal comma or thousands"),
        ("shape,x,y / a,1,2 / a,nan,4", "line 3: x is 'nan'.*'a'"),
        ("shape,x,y / a,1,2 / a,3,inf", "line 3: y is 'inf'.*'a'"),
        ("shape,x,y / a,1,2 / ,3,4", "line 3: shape is empty"),
        ("shape,landmark,x,y / a,tip,1,", "line 2: y is empty"),
        ("shape,landmark,x,y / a,tip,1,2 / a,base", "line 3: the row has 2 cells"),
        ('shape,landmark,x,y / a,"tip,1,2 / a,base,3,4', "line 2: a quote"),
        ("shape,landmark,x,y,z / a,tip,1,2,3", "line 2: the points are 3D"),
        ("shape,landmark,repeat,x,y / a,tip,1.5,1,2", "line 2: repeat must count"),
        ("id,x1,y1,x2,y2,x3 / a,1,2,3,4,5", "point '3' needs one x and one y column"),
        ("shape;x;y / a;1.200;2 / a;3;4", "line 2: x is '1.200'.*decimal point or thousands"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, closed=False)


@pytest.mark.parametrize("name", ["Mië Gümö-Veçnôvä", "吵贾岗捶", "Иванов", "fish 🐟", "é"])
def test_good_utf8_is_never_taken_for_a_code_page(importer, name):
    plan = importer("shape,landmark,x,y" + "".join(f" / {name},{n},1,2" for n in range(3)))
    assert (list(importer.study.items), plan.warnings) == ([name], ())


def test_names_that_may_be_slips_are_pointed_out(importer):
    plan = importer("shape,landmark,x,y / leaf\xa0a,tip,1,2 / leaf a,Tip,3,4")
    assert list(importer.study.items) == ["leaf a"]
    assert plan.warnings == ("These names look alike, but are kept apart: 'tip', 'Tip'.",)


@pytest.mark.parametrize(
    "text",
    [
        "id,x1,y1,x2,y2,x3,y3 / a,1,2,3,4,5,6 / b,1,2,3,4,5,6 / Total,2,4,6,8,10,12",
        "id,x1,y1,x2,y2,x3,y3 / a,1,2,3,4,5,6 / b,1,2,3,4,5,6 / Sum:,2,4,,,, / Total,2,4,,,,",
        "shape,landmark,x,y / a,tip,1,2 / b,tip,3,4 / Total,,4,6",
        "shape,x,y,closed / a,0,0,0 / a,1,1,0 / b,0,0,0 / b,2,2,0 / Total,3,3,0",
        "image,class,xmin,ymin,xmax,ymax / a,cat,1,2,3,4 / b,cat,1,2,3,4 / Total,,2,4,6,8",
        "ImageID,LabelName,XMin,XMax,YMin,YMax / a,cat,0,1,0,1 / b,cat,0,1,0,1 / Total,,0,2,0,2",
    ],
)
def test_a_last_row_of_totals_is_skipped_with_a_warning(importer, text):
    plan = importer(text, size=(10, 10))
    assert list(importer.study.items) == ["a", "b"]
    assert "'Total', was skipped as a summary" in plan.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "shape,landmark,x,y / a,tip,1,2 / mean,tip,3,4",
        "shape,landmark,x,y / a,1,1,2 / mean,1,3,4 / mean,2,5,6",
        "image,class,xmin,ymin,xmax,ymax / a,cat,1,2,3,4 / mean,cat,1,2,3,4",
    ],
)
def test_an_item_that_is_only_named_like_a_summary_is_kept(importer, text):
    importer(text)
    assert list(importer.study.items) == ["a", "mean"]


@pytest.mark.parametrize(
    "text",
    [
        "image;xmin;ymin;xmax;ymax;score / a;1;2;1.200;4;0,5",
        "image\txmin\tymin\txmax\tymax\tscore / a\t1\t2\t1.200\t4\t0,5",
        'image,xmin,ymin,xmax,ymax,score / a,1,2,"1,200",4,0.5',
    ],
)
def test_any_column_can_show_what_separates_the_thousands(importer, text):
    (run,) = importer(text).runs
    assert (run.corners.tolist(), run.scores.tolist()) == ([[1, 2, 1200, 4]], [0.5])


def test_three_fixed_decimals_between_semicolons_are_not_thousands(importer):
    importer("shape;landmark;x;y;repeat / a;tip;1.200;12.000;1")
    assert points(importer) == [("a", "tip", (1.2, 12))]


def test_an_accent_has_one_spelling_however_it_was_typed(importer):
    importer("shape,annotator,landmark,x,y / a,Jose\u0301,te\u0302te,1,2 / b,José,tête,3,4")
    assert list(importer.study.annotators) == ["José"]
    assert list(importer.study.landmarks) == ["tête"]


def test_a_name_in_full_width_letters_is_pointed_out(importer):
    plan = importer("shape,landmark,x,y / a,tip,1,2 / b,\uff54\uff49\uff50,3,4")
    assert "look alike" in plan.warnings[0]
