import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.project.open_project import OpenProject
from tests.support.discs import disc, off_circle, photograph, save


@pytest.fixture
def outlines(tmp_path):
    for name in "abc":
        save(tmp_path / "photos" / f"{name}.png", photograph(disc()))

    def run(*words):
        words = ["outlines", tmp_path / "p.gcm", *words]
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        with OpenProject.open(tmp_path / "p.gcm") as project:
            study = project.study
        curves = {item.name: study.data(item.id).curves for item in study.items.values()}
        return result, {name: own["outline"] for name, own in curves.items() if own}

    return run


def test_a_folder_gives_outlines_and_a_sheet_and_a_second_run_keeps_them(outlines, tmp_path):
    _, curves = outlines(tmp_path / "photos", "--sheet", tmp_path / "sheet.png")
    assert len(curves) == 3
    assert off_circle(curves["a.png"].vertices).max() < 0.25
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.format == "PNG"
    result, again = outlines("--threshold", "0.3")
    assert "Kept 3" in result.stdout
    assert again == curves
    assert outlines("--threshold", "0.3", "--replace")[1]["a.png"].length < curves["a.png"].length


def test_masks_go_by_name_at_any_size_and_those_that_do_not_fit_are_named(outlines, tmp_path):
    twice = (disc((100, 120), 60, size=(320, 240)) > 0.5).astype(np.uint8)
    save(tmp_path / "masks" / "A_mask.png", twice)
    save(tmp_path / "masks" / "b.png", twice.T)
    result, curves = outlines(tmp_path / "photos", "--masks", tmp_path / "masks")
    assert list(curves) == ["a.png"]
    assert off_circle(curves["a.png"].vertices, (50, 60), 30).max() < 0.25
    assert "b.png: Its mask is 240×320, and its image 160×120." in result.stderr
    assert "c.png: No mask has its name." in result.stderr
