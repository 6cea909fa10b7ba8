"""Landmarks and their images, as DeepLabCut, SLEAP and ML-morph train on them."""

from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image

from gcm_studio.errors import StudioError
from gcm_studio.project.exporting import export
from gcm_studio.project.importing import ImportOptions, import_into
from gcm_studio.project.open_project import OpenProject
from tests.support.pose_files import marks_in, read, slp

TPS = "LM=2 / 1 2 / 3 4 / IMAGE=a.png / LM=2 / 5 6 / -1 -1 / IMAGE=b.png"
MICE = (
    "scorer,,,J,J,J,J / individuals,,,m,m,n,n / bodyparts,,,=ear,=ear,=ear,=ear"
    " / coords,,,x,y,x,y / labeled-data,clip,a.png,1.5,2,3,4 / labeled-data,clip,b.png,,,5,6"
)


def study_of(folder, files, **options):
    for name in "ab":
        Image.new("L", (40, 30), ord(name)).save(folder / f"{name}.png")
    for name, content in files.items():
        is_text = isinstance(content, str)
        (folder / name).write_bytes(content.replace(" / ", "\n").encode() if is_text else content)
    import_into(folder / "p.gcm", [folder / name for name in files], ImportOptions(**options))
    with OpenProject.open(folder / "p.gcm") as project:
        return project.study


@pytest.fixture(scope="module")
def wings(tmp_path_factory):
    splits = "item,split / a.png,train / b.png,test"
    return study_of(tmp_path_factory.mktemp("wings"), {"w.tps": TPS, "splits.csv": splits})


@pytest.fixture(scope="module")
def mice(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("mice"), {"labels.csv": MICE})


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.csv", "deeplabcut"), ("a.h5", "deeplabcut"), ("a.slp", None), ("a.xml", None)],
)
def test_y_runs_downward_and_the_copied_images_are_found_again(wings, tmp_path, name, format):
    export(wings, tmp_path / name, format=format, images="copy")
    study = import_into(tmp_path / "again.gcm", [tmp_path / name]).study
    points = [[mark.point for mark in study.data(item).marks] for item in study.items]
    assert points == [[(1, 28), (3, 26)], [(5, 24), None]]
    assert [item.image for item in study.items.values()] == ["../images/a.png", "../images/b.png"]


def test_dlib_gets_a_file_for_each_split_with_ml_morphs_box(wings, tmp_path):
    export(wings, tmp_path / "w.xml", images="copy")
    (image,) = ElementTree.parse(tmp_path / "w.test.xml").iterfind("images/image")
    assert image.get("file") == "images/b.png"
    assert image[0].attrib == {"top": "1", "left": "1", "width": "38", "height": "28"}
    assert [part.attrib for part in image[0]] == [{"name": "0", "x": "5", "y": "24"}]


def test_ml_morph_trains_on_whole_specimens_with_y_upward(wings, mice, tmp_path):
    warnings = export(wings, tmp_path / "w.csv", format="mlmorph")
    assert (tmp_path / "w.csv").read_text().split() == ["id,X0,Y0,X1,Y1", "a.png,1.0,2.0,3.0,4.0"]
    assert any("needs every landmark" in warning for warning in warnings)
    export(mice, tmp_path / "m.csv", format="mlmorph")
    rows = (tmp_path / "m.csv").read_text().split()
    assert rows[1:] == ["a.png,1.5,28.0", "a.png,3.0,26.0", "b.png,5.0,24.0"]


def test_a_deeplabcut_project_keeps_its_folders_scorer_and_individuals(mice, tmp_path):
    export(mice, tmp_path, format="deeplabcut-project", images="copy")
    folder = tmp_path / "labeled-data/clip"
    assert {"a.png", "b.png"} < {path.name for path in folder.iterdir()}
    for path in (folder / "CollectedData_J.csv", folder / "CollectedData_J.h5"):
        assert marks_in(read(path, path.read_bytes())) == [
            (f"labeled-data/clip/{name}", "=ear", point, None)
            for name, point in (("a.png m", (1.5, 2)), ("a.png n", (3, 4)), ("b.png n", (5, 6)))
        ]
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    assert (config["individuals"], [*config["video_sets"]]) == (["m", "n"], ["videos/clip.mp4"])
    (tmp_path / "config.yaml").write_text("mine")
    export(mice, tmp_path, format="deeplabcut-project", images="copy")
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_a_run_keeps_its_frame_confidences_and_skeleton_in_sleap(tmp_path):
    study_of(tmp_path, {"a.slp": slp(predicted=True)})
    study = study_of(tmp_path, {"a.slp": slp(predicted=True)}, run="net")
    export(study, out := tmp_path / "run.slp", run="net")
    contents, frame = read(out, out.read_bytes()), "clip frame 7"
    assert marks_in(contents) == [(frame, "head", (5, 6), 0.75), (frame, "tail", (7, 8), 0.25)]
    assert contents.links == [("head", "tail")]


def test_several_annotators_and_millimetres_are_refused(wings, tmp_path):
    marks = "shape,annotator,landmark,x,y / a,A,tip,1,2 / a,B,tip,3,4"
    with pytest.raises(StudioError, match="cannot tell annotators"):
        export(study_of(tmp_path, {"m.csv": marks}), tmp_path / "a.slp", "marks")
    with pytest.raises(StudioError, match="holds pixels"):
        export(wings, tmp_path / "a.slp", units="mm")
