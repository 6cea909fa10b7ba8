import warnings

import pytest
from PIL import Image

from gcm_studio import Project, StudioError

BOXES = "image,class,xmin,ymin,xmax,ymax\na.png,cat,1,2,3,4\n"


def exported(project, out, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        project.export(out, **options)
    return [str(each.message) for each in caught if "Replaced" in str(each.message)]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "boxes.csv").write_text(BOXES)
    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    made = Project(tmp_path / "p.gcm")
    made.import_files(tmp_path / "boxes.csv", tmp_path / "a.png")
    return made


@pytest.mark.parametrize(
    ("out", "format", "file"),
    [
        ("boxes.csv", None, "boxes.csv"),
        ("truth.json", None, "truth.json"),
        ("flat.h5", None, "flat.h5"),
        ("set", "yolo", "set/labels/a.txt"),
        ("set", "voc", "set/a.xml"),
    ],
)
def test_a_copy_of_a_replaced_file_is_kept_and_named(project, tmp_path, out, format, file):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("the original")
    (note,) = exported(project, tmp_path / out, format=format)
    (copy,) = (project.folder / "replaced").rglob("*.*")
    assert (copy.read_text(), str(copy) in note) == ("the original", True)
    assert (tmp_path / file).read_bytes() != b"the original"
    assert project.info()["boxes"] == 1


def test_an_export_that_changes_nothing_keeps_no_copy(project, tmp_path):
    assert exported(project, tmp_path / "new.csv") + exported(project, tmp_path / "new.csv") == []


def test_nothing_is_replaced_if_no_copy_can_be_kept(project, tmp_path):
    (project.folder / "replaced").write_text("in the way")
    with pytest.raises(StudioError, match="no copy of it can be kept"):
        project.export(tmp_path / "boxes.csv")
    assert (tmp_path / "boxes.csv").read_text() == BOXES


@pytest.mark.parametrize("format", ["csv", "h5"])
def test_an_export_is_never_written_onto_an_image(project, tmp_path, format):
    with pytest.raises(StudioError, match="never replaces an image"):
        project.export(tmp_path / "a.png", format=format)


def test_a_copied_image_never_replaces_another(project, tmp_path):
    other = tmp_path / "set" / "images" / "a.png"
    other.parent.mkdir(parents=True)
    other.write_bytes(b"another image")
    with pytest.raises(StudioError, match="never replaces an image"):
        project.export(tmp_path / "set", format="yolo", images="copy")
    assert other.read_bytes() == b"another image"
    assert not (tmp_path / "set" / "labels").exists()
