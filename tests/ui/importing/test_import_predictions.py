from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.importing import import_into
from tests.ui.importing.test_import_dialog import read


def test_predictions_are_joined_by_a_confirmed_order_and_open_compare(launch, tmp_path):
    (tmp_path / "truth.csv").write_text("shape,landmark,x,y\na,tip,1,1\na,fin,5,2\na,eye,3,8\n")
    (tmp_path / "model.csv").write_text("id,x1,y1,x2,y2,x3,y3\na,2,1,6,2,4,8\n")
    import_into(tmp_path / "study.gcm", [tmp_path / "truth.csv"])
    user = launch(tmp_path / "study.gcm")
    user.window.import_files([tmp_path / "model.csv"], as_predictions=True)
    dialog = read(user)
    assert "LM1 as tip" in dialog.outcome.question.text()
    assert not dialog.go.isEnabled()
    dialog.outcome.answers[0].click()
    read(user)
    assert "3 predicted landmarks on 1 specimen" in dialog.outcome.summary.toPlainText()
    dialog.go.click()
    user.qtbot.waitUntil(lambda: user.dialog is None)
    study = user.window.project.study
    assert (list(study.runs(LandmarkPredictions)), study.annotators) == (["model"], ["imported"])
    assert user.window.page.entry.id == "compare_predictions"
