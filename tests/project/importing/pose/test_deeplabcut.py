"""DeepLabCut's HDF5 files, and the guards that all HDF5 files pass."""

import h5py
import pytest
from PIL import Image

from gcm_studio.errors import InputError
from tests.support.pose_files import deeplabcut_hdf5, marks_in, read

LABELS = "scorer,,,Jo,Jo / bodyparts,,,nose,nose / coords,,,x,y / labeled-data,clip,1.png,1,2"


def test_hdf5_gives_the_parts_in_the_order_of_their_columns(tmp_path):
    contents = read(tmp_path / "d.H5", deeplabcut_hdf5())
    assert marks_in(contents) == [("a.png", "nose", (1, 2), None), ("a.png", "ear", (3, 4), None)]
    assert (contents.marks[0].annotator, contents.is_predicted) == ("Jo", False)


def test_likelihoods_are_kept_and_a_miss_is_no_point(tmp_path):
    file = deeplabcut_hdf5([(1, 2, 0.5, 0, 0, 0)], ("x", "y", "likelihood"))
    contents = read(tmp_path / "d.h5", file)
    assert marks_in(contents) == [("a.png", "nose", (1, 2), 0.5), ("a.png", "ear", None, None)]
    assert contents.is_predicted


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (deeplabcut_hdf5(kind="frame_table"), "pickled.*Import its CSV"),
        (deeplabcut_hdf5([(1, 2, 3, 4, 5, 6)], ("x", "y", "z")), "3D"),
        (deeplabcut_hdf5([(1, float("inf"), 3, 4)]), "'nose' of 'a.png' needs a usable x and y"),
        (deeplabcut_hdf5()[:900], "damaged"),
    ],
    ids=["pickled", "3D", "infinite", "cut short"],
)
def test_a_refusal_names_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "d.h5", content)


@pytest.mark.parametrize("way", ["link", "storage"])
def test_values_in_another_file_are_not_followed(tmp_path, way):
    path, other, name = tmp_path / "d.h5", tmp_path / "other", "df_with_missing/block0_values"
    for each in (path, other):
        each.write_bytes(deeplabcut_hdf5())
    with h5py.File(path, "a") as file:
        del file[name]
        if way == "link":
            file[name] = h5py.ExternalLink(str(other), name)
        else:
            file.create_dataset(name, (1, 4), float, external=[(str(other), 0, 32)])
    with pytest.raises(InputError, match="not followed"):
        read(path, path.read_bytes())


@pytest.mark.parametrize("kind", ["frame", "frame_table"])
def test_a_folder_with_both_files_gives_the_csv(importer, kind):
    importer.write("clip/CollectedData_Jo.csv", LABELS)
    (importer.folder / "clip/CollectedData_Jo.h5").write_bytes(deeplabcut_hdf5(kind=kind))
    plan = importer.files("clip")
    assert list(importer.study.items) == ["labeled-data/clip/1.png"]
    assert "CollectedData_Jo.h5" in plan.warnings[0]


def test_images_are_found_in_the_project_above_a_table(importer):
    (folder := importer.folder / "labeled-data/clip").mkdir(parents=True)
    Image.new("L", (9, 7)).save(folder / "1.png")
    importer(LABELS, "training-datasets/iteration-0/set/CollectedData_Jo.csv")
    assert [item.height for item in importer.study.items.values()] == [7]
