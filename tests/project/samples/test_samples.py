import pytest

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data
from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.importing import ImportOptions, import_into
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.samples import catalogue as samples
from gcm_studio.project.samples.catalogue import find_sample, list_samples, sample_project


@pytest.mark.parametrize("sample", list_samples(), ids=lambda sample: sample.name)
def test_a_sample_says_that_it_is_synthetic_and_leaves_items_to_mark(sample):
    assert "synthetic" in sample.about.description
    assert sample.preview.is_file()
    with OpenProject.open(sample_project(sample)) as project:
        study = project.study
        assert not project.warnings
    assert 20 <= len(study.items) <= 24
    is_wings = sample.name == "wings"
    assert sum(not study.data(item).annotators for item in study.items) == (15 if is_wings else 4)
    assert len(study.annotators) == {"sharks": 11, "fruit": 3}.get(sample.name, 1)
    assert all(mark.instruction for mark in study.landmarks.values())
    assert all(bool(mark.curve) != is_wings for mark in study.landmarks.values())
    assert [mark.name for mark in study.landmarks.values()] == list(sample.about.instructions)


@pytest.mark.parametrize("name", ["sharks", "hands", "profiles", "forks", "box-bumps"])
def test_the_true_correspondence_scores_zero_against_the_exact_truth(name, tmp_path):
    files = find_sample(name).folder
    paths = [files / table for table in ("curves.csv", "truth.csv", "correspondence.csv")]
    options = ImportOptions(closed=name != "profiles", run="true")
    study = import_into(tmp_path / "p", paths, options).study
    assert all(len(study.data(item).marks) == len(study.landmarks) for item in study.items)
    assert gcm_summary(study, "true")["geodesic_fraction"] < 1e-8
    assert gcm_summary(study, "arclength")["geodesic_fraction"] > 1e-3


def test_images_are_copied_into_the_project():
    folder = sample_project(find_sample("Fruit"))
    with OpenProject.open(folder) as project:
        links = [item.image for item in project.study.items.values()]
    assert all(link.startswith("images/") and (folder / link).is_file() for link in links)


def test_an_existing_copy_keeps_its_marks():
    sample = find_sample("profiles")
    with OpenProject.open(sample_project(sample), "Ana") as project:
        item, landmark = next(iter(project.study.items)), next(iter(project.study.landmarks))
        project.apply(Change("Mark", put=(LandmarkMark(item, "Ana", landmark, 1.0, 2.0),)))
    with OpenProject.open(sample_project(sample)) as project:
        assert project.study.data(item).marks_by("Ana")[landmark].point == (1.0, 2.0)


def test_a_folder_in_the_way_is_left_alone():
    sample = find_sample("profiles")
    sample.project_folder.mkdir(parents=True)
    (sample.project_folder / "notes.txt").write_text("mine")
    with pytest.raises(StudioError, match="is not a project"):
        sample_project(sample)
    assert [path.name for path in sample.project_folder.iterdir()] == ["notes.txt"]


def test_a_copy_cut_short_leaves_nothing(monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(samples.shutil, "copyfile", full_disk)
    sample = find_sample("fruit")
    with pytest.raises(StudioError, match="No space left"):
        sample_project(sample)
    assert not list(sample.project_folder.parent.iterdir())
    assert not list(app_data().rglob("*.h5"))
