"""Proposal methods can load each specimen's image."""

import pytest
from typer.testing import CliRunner

import gcm_studio
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import load_image
from tests.support.pixel_method import EXPECTED, project_with_images, register_pixel_method


def test_a_method_reads_pixels_through_the_api(tmp_path, monkeypatch):
    values, _ = register_pixel_method(monkeypatch)
    gcm_studio.Project(project_with_images(tmp_path)).propagate(method="pixel")
    assert values == EXPECTED


def test_a_method_reads_pixels_from_the_command_line(tmp_path, monkeypatch):
    values, _ = register_pixel_method(monkeypatch)
    arguments = ["propagate", str(project_with_images(tmp_path)), "--method", "pixel"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert values == EXPECTED


def test_a_missing_file_matters_only_to_a_method_that_loads_it(tmp_path, monkeypatch):
    register_pixel_method(monkeypatch)
    project = gcm_studio.Project(project_with_images(tmp_path))
    (tmp_path / "4.png").unlink()
    assert len(project.propagate()) == 8
    with pytest.raises(StudioError, match=r"4\.png"):
        project.propagate(method="pixel")


def test_an_item_with_no_image_is_named():
    with pytest.raises(StudioError, match=r"wing.* has no image file"):
        load_image(Study.of([Item("a", "wing")]), "a")
