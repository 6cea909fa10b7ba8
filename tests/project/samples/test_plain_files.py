import pytest

from gcm_studio.errors import StudioError
from gcm_studio.locations import bundled
from gcm_studio.project.samples.plain_files import copy_sample_files


def test_a_second_copy_restores_what_is_missing_and_keeps_what_was_edited(tmp_path):
    folder = copy_sample_files(tmp_path).folder
    image = "wings/images/wing_02.jpg"
    (folder / image).unlink()
    (folder / "fruit" / "truth.csv").write_text("mine")
    again = copy_sample_files(tmp_path)
    assert (folder / image).read_bytes() == (bundled("sample_projects") / image).read_bytes()
    assert (folder / "fruit" / "truth.csv").read_text() == "mine"
    assert again.warnings == ["fruit/truth.csv differs from the sample's, and was kept."]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(StudioError, match=r"cannot be copied to .*taken"):
        copy_sample_files(tmp_path / "taken")
