import pytest

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.class_lists import ListedClass, read_class_list
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.project.boxes.class_numbers import yolo_numbers
from gcm_studio.project.classes.guide import instruction_of
from gcm_studio.project.classes.loading import load_classes
from tests.support.box_studies import A, applied, box, study_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("my list.TXT", "red cell \r\nGrün\r\n\r\n"),
        ("classes.txt", "0: red\xa0cell\n1: Grün"),
        ("data.yaml", "nc: 2\nnames: [red cell, Grün]"),
        ("data.yml", "names:\n  1: Grün\n  0: red cell"),
        ("coco.json", '{"categories": [{"id": 1, "name": "red cell"}, {"id": 2, "name": "Grün"}]}'),
        ("names.json", '["red cell", "Grün"]'),
        ("excel.csv", "sep=;\r\nID;Class name;\r\n1;red cell;\r\n2;Grün;\r\n;;\r\n"),
        ("pandas.csv", ",label\n0,red cell\n1,Grün"),
        ("retinanet.csv", "red cell,0\nGrün,1"),
        ("column.csv", '"red cell"\nGrün'),
        ("row.csv", "red cell, Grün"),
        ("boxes.csv", "image,class,xmin\na,red cell,1\na,Grün,2\nb,Grün,3"),
    ],
)
def test_lists_as_users_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert [one.name for one in read_class_list(tmp_path / name)] == ["red cell", "Grün"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "0 0.5 0.5 0.2 0.2", "holds boxes"),
        ("a.csv", "a,b\nc,d", "which column"),
        ("a.csv", "class\n", "no classes"),
        ("a.json", '{"images": []}', "categories"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_class_list(tmp_path / name)


@pytest.mark.parametrize(
    ("boxes", "numbers"),
    [((), {"fox": 0, "dog": 1, "cat": 2}), ((box(A),), {"cat": 0, "dog": 1, "fox": 2})],
)
def test_a_list_gives_its_order_and_its_numbers_unless_there_are_boxes(boxes, numbers):
    study, entries = study_of(*boxes), [ListedClass("fox", "0"), ListedClass("DOG", "1", "Barks")]
    loaded = load_classes(study, entries, retire_others=True)
    study = applied(study, loaded.change)
    assert [one.name for one in offered_classes(study)] == ["fox", "dog"]
    assert {study.classes[id].name: n for id, n in yolo_numbers(study).items()} == numbers
    assert instruction_of(study, "dog") == "Barks"
    assert any("fox is 2" in line for line in loaded.lines) == bool(boxes)
    assert load_classes(study, entries).change.put == ()
