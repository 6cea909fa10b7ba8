import csv
import json
from itertools import product

import pytest
from PIL import Image
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.report.figure_style import fallback_fonts
from gcm_studio.report.figures import Chart
from tests.support.landmark_studies import line, mark, shapes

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


@pytest.mark.parametrize("image", ["../a.png", "../lost.png"])
def test_the_report_shows_the_guide_and_counts_only_scored_shapes(tmp_path, image):
    Image.new("L", (100, 20)).save(tmp_path / "a.png")
    curves = [line(100)] * 3
    marks = [mark(curves, k, "ana", 0.2 + 0.1 * k) for k in (0, 1)]
    with OpenProject.create(tmp_path / "p.gcm") as project:
        project.add_import([*shapes(curves), Item("s0", "shape 0", image=image), *marks])
    run("report", tmp_path / "p.gcm", tmp_path / "r.html", "--files", tmp_path)
    assert ("<image" in (tmp_path / "protocol-landmarks.svg").read_text()) == ("lost" not in image)
    (row,) = csv.DictReader((tmp_path / "gcm.csv").read_text("utf-8-sig").splitlines())
    assert (row["Shapes"], row["Terms"]) == ("2", "2")
    assert float(row["gcm (% of outline)"]) == pytest.approx(10)


def test_csv_files_keep_their_released_names_where_the_page_says_specimen(tmp_path):
    rows = [
        f"{k},p{n},m{m},{10 * m + n * k},{m * m * (5 + k)}"
        for k, n, m in product(range(3), repeat=3)
    ]
    (tmp_path / "marks.csv").write_text("\n".join(["shape,annotator,landmark,x,y", *rows]))
    run("import", tmp_path / "p.gcm", tmp_path / "marks.csv")
    run("report", tmp_path / "p.gcm", tmp_path / "r.html", "--files", tmp_path)

    def table(name):
        return list(csv.DictReader((tmp_path / f"{name}.csv").read_text("utf-8-sig").splitlines()))

    released = {"SD between (units)", "SD within (units)", "People alone (units)"}
    assert released < table("landmarks")[0].keys()
    assert "SD within" in table("annotators")[0]
    assert table("team")[0]["Items"] == table("biases")[0]["Items"] == "3"
    assert table("anova")[0]["Effect"] == "Item"
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Inter-observer SD (units)" in page
    assert "<td>Specimen</td>" in page


def test_a_png_draws_chinese_names_and_not_empty_boxes():
    if not fallback_fonts():
        pytest.skip("no font with Chinese letters is installed")

    def picture(name):
        return Chart("", 1.0, lambda axes: axes.set_title(name)).render("png")

    assert picture("魚") != picture("鳥")
