from gcm_studio.model.runs import Detections
from tests.support.data_sets import coco_file, coco_results, image, values_of
from tests.ui.dropping import drop
from tests.ui.importing.test_import_dialog import read, retype


def test_a_pattern_gives_fields_and_a_bad_one_a_message(launch, tmp_path):
    image(tmp_path / "photos" / "perch_1.png")
    user = launch()
    drop(user.window, tmp_path / "photos")
    dialog = read(user)
    retype(user, dialog.fields.name_fields, "{species")
    assert not read(user).go.isEnabled()
    retype(user, dialog.fields.name_fields, "{species}_*")
    assert "New field 'species'" in read(user).outcome.summary.toPlainText()
    user.push(dialog.go)
    user.qtbot.waitUntil(lambda: user.window.project is not None)
    assert values_of(user.study, "species") == {"perch_1.png": "perch"}


def test_results_that_fit_two_splits_join_the_one_that_the_user_picks(launch, tmp_path):
    for split in ("train", "val"):
        coco_file(tmp_path / "set" / f"{split}.json", 0)
    coco_results(tmp_path / "set" / "results.json", 0)
    user = launch()
    drop(user.window, tmp_path / "set")
    dialog = read(user)
    user.push(dialog.outcome.answers[1])
    assert read(user).fields.where.text() == "split=val"
    user.push(dialog.go)
    user.qtbot.waitUntil(lambda: user.window.project is not None)
    assert user.study.runs(Detections)["results"].items == ("val/1.jpg", "val/2.jpg")
