"""What an export of landmarks says of the details that go with them."""

import pytest

from gcm_studio.project.exporting import export
from gcm_studio.text import Note

TABLE = "specimen,landmark,x,y,sex\n" + "".join(
    f"{name},L0{k},{x},{y},{sex}\n"
    for name, sex in (("a", "f"), ("b", "m"))
    for k, (x, y) in enumerate([(1, 2), (30, 4), (5, 60)], 1)
)


def imported(importer, tmp_path, text, name="in.csv"):
    (tmp_path / name).write_text(text)
    importer.files(name)
    return importer.study


def test_fields_come_back_from_a_consensus_table(importer, tmp_path):
    assert export(imported(importer, tmp_path, TABLE), tmp_path / "out.csv") == []
    again = importer.fresh()
    again.files(tmp_path / "out.csv")
    fields = [again.study.data(item).fields for item in again.study.items]
    assert fields == [{"sex": "f"}, {"sex": "m"}]


@pytest.mark.parametrize("suffix", ["tps", "txt", "mat", "h5"])
def test_a_format_with_no_fields_names_them(importer, tmp_path, suffix):
    said = export(imported(importer, tmp_path, TABLE), tmp_path / f"out.{suffix}")
    (warning,) = (line for line in said if not isinstance(line, Note))
    assert "no fields: sex" in warning


@pytest.mark.parametrize("suffix", ["tps", "txt"])
def test_absent_landmarks_and_names_that_only_count_are_no_loss(importer, tmp_path, suffix):
    text = "specimen,landmark,x,y\na,L01,1,2\na,L02,30,4\na,L03,,\n"
    said = export(imported(importer, tmp_path, text), tmp_path / f"out.{suffix}")
    assert [type(line) for line in said] == [Note, Note]


def test_marks_that_the_import_excluded_are_named_with_the_reason(importer, tmp_path):
    whole = "LM=3\n1 2\n30 4\n5 60\nID={}\n"
    text = whole.format("a") + whole.format("b") + "LM=2\n1 2\n30 4\nID=c\n"
    said = export(imported(importer, tmp_path, text, "in.tps"), tmp_path / "out.tps")
    assert "c (2). Reason: Its file numbers 2 landmarks here, and 3 elsewhere." in said[0]
