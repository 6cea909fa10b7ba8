import pytest
from PIL import Image

from gcm_studio import Project, StudioError
from gcm_studio.model.splits import splits_of
from gcm_studio.project.exporting.data_sets.splits import read_shares
from gcm_studio.project.importing import import_into
from gcm_studio.project.open_project import OpenProject


def add(project, shades):
    folder = project.folder.parent / "photos"
    folder.mkdir(exist_ok=True)
    for name, shade in shades.items():
        Image.new("L", (4, 4), shade).save(folder / f"{name}.png")
    import_into(project.folder, [folder / f"{name}.png" for name in shades])


def splits(project):
    with OpenProject.open(project.folder) as opened:
        return splits_of(opened.study)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "p.gcm")
    add(made, {f"n{n}": n for n in range(20)})
    return made


def test_the_shares_are_met_and_the_seed_decides(project):
    assert project.split("70/20/10", seed=1) == {"train": 14, "val": 4, "test": 2}
    first = splits(project)
    for seed, is_same in ((2, False), (1, True)):
        with pytest.warns(UserWarning, match="another split than before"):
            project.split("70/20/10", seed=seed, reassign=True)
        assert (splits(project) == first) == is_same


def test_identical_images_stay_together(project):
    add(project, {f"copy{n}": n for n in range(10)})
    assert project.split("50/50") == {"train": 15, "val": 15}
    found = splits(project)
    assert all(found[f"copy{n}.png"] == found[f"n{n}.png"] for n in range(10))


def test_a_split_stays_when_images_are_added(project):
    project.split("80/20")
    before = splits(project)
    with pytest.raises(StudioError, match="has a split already"):
        project.split("50/50")
    held_out = next(name for name, split in before.items() if split == "val")
    add(project, {"copy": int(held_out[1:-4]), **{f"new{n}": 100 + n for n in range(5)}})
    assert project.split("80/20", seed=9) == {"train": 20, "val": 6}
    assert (before | {"copy.png": "val"}).items() <= splits(project).items()


def test_a_small_share_still_gets_an_image(project):
    assert project.split("98/1/1") == {"train": 18, "val": 1, "test": 1}


@pytest.mark.parametrize("text", ["80/20", "80,20", "0,8/0,2", "80% 20% 0%", "train = 8, val = 2"])
def test_shares_may_be_typed_in_the_usual_ways(text):
    assert read_shares(text) == {"train": 0.8, "val": 0.2}


@pytest.mark.parametrize("text", ["", "80/30", "a/b", "110/-10", "25/25/25/25", "a=50,50", "nan/1"])
def test_bad_shares_are_refused(text):
    with pytest.raises(StudioError, match="80/10/10"):
        read_shares(text)
