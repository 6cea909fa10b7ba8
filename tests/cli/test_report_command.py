import csv
import json

from typer.testing import CliRunner

from gcm_studio.cli.main import app

NAMES = ["=1+1", "'@a", '<i>"b", $c$ 鮫']


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_awkward_names_come_back_unchanged_and_stay_text(tmp_path):
    written = [f"'{name}" if name[0] in "='" else name for name in NAMES]
    with (tmp_path / "marks.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["shape", "annotator", "landmark", "x", "y"])
        for k, n, m in ((k, n, m) for k in range(2) for n in range(3) for m in range(3)):
            table.writerow([k, written[n], written[m], 10 * m + n, m * m * (5 + k)])
    run("import", tmp_path / "a.gcm", tmp_path / "marks.csv")
    run("export", tmp_path / "a.gcm", tmp_path / "out.csv", "--what", "marks")
    run("import", tmp_path / "b.gcm", tmp_path / "out.csv")
    found = json.loads(run("statistics", tmp_path / "b.gcm", "--json"))
    assert {member["annotator"] for member in found["team"]} == set(NAMES)
    rows = found["landmarks"]["by_landmark"]
    assert {(r["landmark"], r["sd_between"], r["sd_within"]) for r in rows} == {
        (name, 1.0, None) for name in NAMES
    }
    run("report", tmp_path / "b.gcm", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
