import csv
import shutil

import pytest
import yaml
from PIL import Image

from gcm_studio.locations import projects_folder
from tests.ui.tutorials.reader import Reader

pytestmark = pytest.mark.slow


def simulate_yolo_predict(data_set, table, out):
    """Write a table's detections on the validation images as `yolo predict` lays them out."""
    names = yaml.safe_load((data_set / "data.yaml").read_text())["names"]
    numbers = {name: number for number, name in names.items()}
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    shutil.copytree(data_set / "images" / "val", out)
    (out / "labels").mkdir()
    for path in out.glob("*.jpg"):
        with Image.open(path) as image:
            w, h = image.size
        with (out / "labels" / f"{path.stem}.txt").open("w") as file:
            for row in (row for row in rows if row["image"] == path.name):
                x0, y0, x1, y1 = (float(row[edge]) for edge in ("xmin", "ymin", "xmax", "ymax"))
                box = (x0 + x1) / 2 / w, (y0 + y1) / 2 / h, (x1 - x0) / w, (y1 - y0) / h
                print(numbers[row["class"]], *box, row["score"], file=file)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_labels_go_out_for_training_and_predictions_are_scored(launch, tmp_path, monkeypatch):
    user, home = launch(), projects_folder()
    reader = Reader(user, "detection")
    reader.copy_samples()
    reader.drop_samples("fruit/images", "fruit/truth.csv")
    reader.finds("210 boxes of 5 classes on 24 images")
    reader.click("Create project")

    reader.click("Analyse")
    reader.click("Crops")
    reader.sees("Relabel as")
    reader.click("Counts")
    reader.click("Make a split")
    reader.fill("Train/val/test", "75/25")
    reader.finds("train 18, val 6")
    reader.click("Assign")
    reader.reads(f"val has only {reader.row('orange')[-1]} oranges")

    reader.choose("File > Export")
    reader.click("Box consensus")
    reader.pick("Format", "YOLO labels")
    reader.pick("Images", "Copy them into the export")
    reader.fill("Save as", "fruit_yolo")
    reader.click("Export")
    reader.finds("YOLO files have no difficult flag")
    assert not reader.button("Export").isEnabled()
    reader.click("Export anyway")
    reader.click("Close")
    for kind in ("images", "labels"):
        for split, count in {"train": 18, "val": 6}.items():
            reader.reads(f"`{kind}/{split}`")
            assert len(files(home / "fruit_yolo" / kind / split)) == count
    given = dict(word.split("=") for word in reader.block("text").split() if "=" in word)
    assert (home / given["data"]).is_file()
    assert (home / given["source"]).is_dir()

    reader.drop_samples("fruit/colour_regions.csv")
    reader.click("Import")
    assert user.page.entry.tab == "Compare"
    reader.sees("Compare")
    for label in ("Choose a subset", "val", "Done"):
        reader.click(label)
    reader.finds("0.5002", "0.6665 at IoU 0.50")
    aps = {each.name: reader.row(each.name)[1] for each in user.study.classes.values()}
    worst = min(aps, key=aps.get)
    reader.reads(f"The worst class is {worst}, with an AP of {aps[worst]}")

    reader.click("Errors")
    _, count, gain = reader.row("Background")
    reader.reads(f"with {count}, but fixing those would gain only {gain.lstrip('+')}")
    _, count, gain = reader.row("Localisation")
    reader.reads(f"the {count} errors of **Localisation** would gain {gain.lstrip('+')}")
    reader.click("Localisation", column=1)
    before = user.view.prompt()
    reader.press("Space")
    assert user.view.prompt() != before
    assert not reader.unvisited

    reader.reads("`runs/detect/predict`")
    table = home / "sample_projects" / "fruit" / "colour_regions.csv"
    simulate_yolo_predict(home / "fruit_yolo", table, home / "runs/detect/predict")
    reader.drop(home / "runs/detect/predict")
    assert "taken as the project's: 0 is plum" in " ".join(reader.texts())
    reader.click("Import")
    assert user.view.live.scores.joined.run.name == "predict"
    reader.finds("0.6665 at IoU 0.50")

    monkeypatch.chdir(tmp_path)
    *_, scores, errors = reader.run_commands()
    assert "0.5002" in scores
    assert "0.1347" in errors
    assert files(tmp_path / "fruit_yolo") == files(home / "fruit_yolo")
