"""The user says which column is which."""

import pytest
from typer.testing import CliRunner

from gcm_studio.api import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.formats.tables.roles import ColumnRole
from gcm_studio.project.open_project import OpenProject


def roles(text):
    return tuple(ColumnRole.named(*pair.split("=")) for pair in text.split())


def boxes(study):
    every = (box for id in study.items for box in study.data(id).boxes)
    return [(b.item, b.label, b.xmin, b.ymin, b.xmax, b.ymax) for b in every]


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Foto;Tier;L;O;R;U / a;cat;1,5;2;3;4", "image=foto class=Tier x1=L y1=O x2=R y2=U"),
        ("a,1.5,2,3,4,cat", "item=#1 xmin=#2 ymin=#3 xmax=#4 ymax=#5 class=#6"),
        ("p q r s t u / a 1.5 2 3 4 cat", "item=#1 xmin=#2 ymin=#3 xmax=#4 ymax=#5 class=#6"),
        ("image,class,xmin,ymin,xmax,ymax / a,cat,1.5,2,1.5,2", "width=xmax height=ymax"),
        ("image,label,breed,xmin,ymin,xmax,ymax / a,pet,cat,1.5,2,3,4", "class=breed"),
        ("image,class,score,xmin,ymin,xmax,ymax / a,cat,3,1.5,2,3,4", "ignore=score"),
        ("image,class,v,v,xmax,ymax / a,cat,1.5,2,3,4", "xmin=#3 ymin=#4"),
    ],
)
def test_stated_roles_come_before_headers(importer, text, stated):
    importer(text, columns=roles(stated))
    assert boxes(importer.study) == [("a", "cat", 1.5, 2, 3, 4)]


def test_one_pair_of_a_wide_table_can_be_the_point(importer):
    importer(
        "id,part,x1,y1,x2,y2,x3,y3 / a,tip,1,2,3,4,5,6", columns=roles("landmark=part x=x2 y=y2")
    )
    assert [(mark.landmark, mark.point) for mark in importer.study.data("a").marks] == [
        ("tip", (3, 4))
    ]


def test_roles_reach_wide_tables_with_and_without_a_header(importer):
    importer("n,who,tag,x1,y1,x2,y2,x3,y3 / 1,ann,a,1,2,3,4,5,6", columns=roles("id=tag rater=who"))
    importer("b,2019,1,2,3,4,5,6,7,8", columns=roles("field=#2"))
    assert [mark.annotator for mark in importer.study.data("a").marks] == ["ann"] * 3
    assert importer.study.data("b").fields == {"column 2": "2019"}


def test_roles_reach_a_table_of_fields(importer):
    importer("shape,landmark,x,y / a,tip,1,2")
    importer("fish,sex,secret / a,f,s", columns=roles("item=fish ignore=secret"))
    assert importer.study.data("a").fields == {"sex": "f"}


@pytest.mark.parametrize(
    ("stated", "message"),
    [("class=kind", "no column 'kind'.*shape, landmark, x, y"), ("colour=x", "no role.*landmark")],
)
def test_a_mistyped_role_or_header_is_refused(importer, stated, message):
    with pytest.raises(StudioError, match=message):
        importer("shape,landmark,x,y / a,tip,1,2", columns=roles(stated))


def test_a_role_with_no_effect_is_reported(importer):
    plan = importer("shape,landmark,x,y,k / a,tip,1,2,p / a,fin,3,4,q", columns=roles("field=k"))
    assert "'k' was not read as field" in plan.warnings[0]


def test_the_command_line_and_the_api_take_roles(importer):
    table = importer.write("t.csv", "pic,l,t,r,b,u,v / a,1,2,3,4,p,q")
    stated = {"image": "pic", "xmin": "l", "ymin": "t", "xmax": "r", "ymax": "#5", "class": "v"}
    flags = [f"--column={role}={header}" for role, header in stated.items()]
    first, second = importer.folder / "1.gcm", importer.folder / "2.gcm"
    CliRunner().invoke(app, ["import", str(first), str(table), *flags, "--column", "ignore=u"])
    Project(second).import_files(table, columns={**stated, "ignore": ["u"]})
    for folder in (first, second):
        with OpenProject.open(folder) as project:
            assert (boxes(project.study), list(project.study.field_names)) == (
                [("a", "q", 1, 2, 3, 4)],
                [],
            )
