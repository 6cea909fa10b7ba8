"""Published truths and predictions give the figures that were measured on them independently."""

import json

import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "truth", "predictions", "key", "figure"),
    [
        ("dlc_single", "CollectedData_Ikee.csv", "DLC_*.h5", "mean", "2.6996"),
        ("dlc_single", "CollectedData_Ikee.h5", "DLC_*.h5", "mean", "2.6996"),
        ("sleap", "labels_gt.val.slp", "labels_pr.val.slp", "mean", "1.1817"),
        ("mlmorph_jaws", "test.xml", "output.xml", "mean", "132.971"),
        ("mlmorph_jaws", "test.tps", "output.tps", "mean", "132.971"),
        ("mlmorph_jaws", "test.xml", "output.tps", "mean", "132.971"),
        ("mlmorph_jaws", "test.tps", "output.xml", "mean", "132.971"),
        ("mlmorph_stickleback", "manual.csv", "mlmorph.csv", "mean", "18.730"),
        ("coco", "example_coco_val.json", "example_coco_preds.json", "oks_map", "0.860890"),
    ],
)
def test_three_commands_give_the_figure(
    real_data, tmp_path, folder, truth, predictions, key, figure
):
    files, project = real_data / "formats/predictions" / folder, tmp_path / "study.gcm"

    def run(*words):
        result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    run("import", project, files / truth)
    run("import", project, next(files.glob(predictions)), "--run", "model")
    scores = json.loads(run("landmark-error", project, "--run", "model", "--json"))
    assert f"{scores[key]:.{len(figure.partition('.')[2])}f}" == figure
    if folder != "mlmorph_stickleback" and not truth.endswith(".tps"):  # these name no unit
        assert scores["unit"] == scores["verdict"]["unit"] == "px"
