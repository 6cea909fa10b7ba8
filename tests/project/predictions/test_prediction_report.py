import numpy as np
import pytest

from gcm_studio.report.document import save_report
from tests.support.shape_studies import marks_of, scattered, study_of
from tests.support.simulated_verdicts import run_of


@pytest.mark.slow
def test_each_run_has_a_section_and_files_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr("gcm_studio.report.figures.Figure.savefig", lambda *_, **__: None)
    shapes = scattered(12)
    runs = [run_of(shapes + 9, "<b>far"), run_of(np.full_like(shapes, np.nan), "blind")]
    study = study_of(shapes, *marks_of(shapes + 1, "ben")).with_runs(runs)
    save_report(study, tmp_path, tmp_path / "report.html", files=tmp_path / "files")
    page = (tmp_path / "report.html").read_text()
    assert "Predictions: &lt;b&gt;far" in page
    assert "is worse than the annotators: 12.0 against 1.4 units" in page
    assert "Predictions: blind" in page
    figures = {path.stem.split("-", 2)[2] for path in tmp_path.glob("files/predictions-*.svg")}
    assert figures == {"landmarks-within", "verdict", "bias"}
