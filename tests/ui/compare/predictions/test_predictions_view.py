import json

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from gcm_studio.model.change import Change
from gcm_studio.model.settings import setting
from gcm_studio.project.importing import ImportOptions, import_into
from gcm_studio.project.team.assigning import assign_again
from gcm_studio.project.team.assignments import assignments_of
from tests.ui.user import LEFT

SHAPE = {"nose": (0, 0), "ear": (300, 0), "tail": (300, 200), "paw": (0, 200)}
COUNT = 12


def write(path, offset, annotator=None):
    """`offset(specimen, landmark)` is from the shape, or None to leave the point out."""
    lines = ["shape,landmark,x,y" + ",annotator" * bool(annotator)]
    for n in range(COUNT):
        for name, (x, y) in SHAPE.items():
            if (by := offset(n, name)) is not None:
                whose = f",{annotator}" if annotator else ""
                lines.append(f"s{n:02},{name},{x + by[0] + n},{y + by[1]}{whose}")
    path.write_text("\n".join(lines))
    return path


def net(n, name):
    """5 off, but for one point that is 100 off and one that is missing."""
    return {(3, "ear"): (-60, 80), (7, "paw"): None}.get((n, name), (3, 4))


@pytest.fixture
def make(tmp_path, launch):
    def project(*, annotators=1, runs=("net",)):
        folder, signs = tmp_path / "p.gcm", {"ann": 1, "bob": -1} if annotators > 1 else {"ann": 0}
        marks = [
            write(tmp_path / f"{who}.csv", lambda n, _, s=sign: (s * (n % 2), s * (1 - n % 2)), who)
            for who, sign in signs.items()
        ]
        fields = tmp_path / "fields.csv"
        fields.write_text(
            "shape,sex\n" + "".join(f"s{n:02},{'fm'[n // 6]}\n" for n in range(COUNT))
        )
        import_into(folder, [*marks, fields])
        for name in runs:
            offset = net if name == "net" else lambda *_: (0, 1)
            import_into(folder, [write(tmp_path / "run.csv", offset)], ImportOptions(run=name))
        user = launch(folder)
        user.open_tab("Compare")
        settle(user)
        return user

    return project


def settle(user):
    user.settle()
    user.settle()


def open_part(user, title):
    user.push(user.view.tabs.buttons[title])
    settle(user)
    return user.view.part


def figures(user, *keys):
    settle(user)
    return [user.view.panel.cards[key].figure.text() for key in keys]


def cells(table, row):
    model = table.model()
    return [model.index(row, column).data() for column in range(model.columnCount())]


def place(user):
    workspace, study = user.workspace, user.study
    landmark = study.landmarks.get(workspace.landmark)
    return study.items[workspace.item].name, landmark and landmark.name


def test_figures_follow_corrections_and_the_subset_and_lead_to_their_marks(make):
    user = make()
    panel = user.view.panel
    assert user.view.tabs.choice == "Errors"
    mean = f"{(46 * 5 + 100) / 47:.2f}"
    assert figures(user, "mean", "median", "missing", "gross", "sd") == [
        mean,
        "5.00",
        "1",
        "1",
        "–",
    ]
    assert cells(user.view.part.table, 3) == ["paw", "5.0", "5.0", "11", "1"]

    user.push(panel.cards["missing"])
    assert user.page.centre is user.page.canvas
    assert place(user)[0] == "s07"
    user.push(panel.cards["mean"])
    assert place(user)[0] == "s03"
    user.drag((303, 0), (243, 75))
    assert figures(user, "mean", "gross") == ["5.00", "0"]
    user.press("Ctrl+Z")
    assert figures(user, "mean") == [mean]

    user.push(panel.units.buttons["percent_of_size"])
    assert figures(user, "median") == [f"{500 / np.hypot(300, 200):.2f}"]
    user.push(panel.units.buttons["coordinates"])
    errors = open_part(user, "Errors")
    user.push(errors.by.buttons["field"])
    user.qtbot.waitUntil(errors.by_field.table.isEnabled)
    assert cells(errors.by_field.table, 1) == ["m", "5.00", "5.00", "23", "1"]
    user.click_row(errors.by_field.table, 1)
    assert figures(user, "mean", "gross") == ["5.00", "0"]


def test_a_wrong_truth_is_dragged_right_among_the_gross_errors(make):
    user = make()
    part = open_part(user, "Gross errors")
    grid, tile = part.grid, part.grid.tile_at(0)
    assert (tile.title, tile.remark) == ("ear · s03", "100 units off")
    start, end = (
        grid.crop_rect(0).topLeft()
        + QPoint(*tile.crop.viewport.to_screen(point).round().astype(int))
        for point in ((303, 0), (243, 80))
    )
    QTest.mousePress(grid.viewport(), LEFT, pos=start)
    QTest.mouseRelease(grid.viewport(), LEFT, pos=end)
    assert figures(user, "gross") == ["0"]
    assert grid.tile_at(0).remark == "✓ Corrected"
    (correction,) = user.study.data(part.rows[0].item).landmark_corrections
    assert correction.point == pytest.approx((243, 80), abs=1)

    user.click_row(open_part(user, "Errors").table, 3)
    settle(user)
    sheet = user.page.sheet
    assert sheet.grid.tile_at(COUNT - 1).remark == "Not predicted"
    sheet.grid.doubleClicked.emit(sheet.grid.model().index(COUNT - 1))
    assert user.page.centre is user.page.canvas
    assert place(user) == ("s07", "paw")


@pytest.mark.slow
def test_the_verdict_the_bias_and_a_second_run(make, tmp_path, monkeypatch):
    user = make(annotators=2, runs=("steady", "net"))
    verdict = user.view.part
    assert "'net' is worse than the annotators" in verdict.sentence.text()
    assert cells(verdict.table, 1)[::2][:2] == ["nose", "2.0"]

    bias = open_part(user, "Bias")
    assert np.hypot(*bias.bias.offsets[0]) == pytest.approx(5, rel=0.01)
    two = open_part(user, "Two runs")
    assert cells(two.table, 1)[:4] == ["nose", "5.0", "1.0", "+4.0"]
    assert cells(two.table, 1)[-1] == "worse"
    user.push(user.view.panel.units.buttons["percent_of_size"])
    settle(user)
    assert float(cells(two.table, 1)[1]) == pytest.approx(500 / np.hypot(300, 200), abs=0.05)
    user.push(user.view.panel.units.buttons["coordinates"])

    sigmas, out = user.view.panel.sigmas, tmp_path / "sigmas.json"
    sigmas.source.chosen.emit("given")
    user.dialog.text.setText("2")
    user.push(user.dialog.go)
    assert "at most 1" in user.dialog.problem.text()
    user.dialog.text.setText("0.125")
    user.push(user.dialog.go)
    settle(user)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    user.push(sigmas.export)
    assert json.dumps(json.loads(out.read_text())).count("0.125") == len(SHAPE)

    user.push(user.view.panel.remove)
    assert figures(user, "mean") == ["1.00"]
    assert "Import a second run" in two.sentence.text()


@pytest.mark.slow
def test_one_annotator_is_assigned_repeats_and_blind_marking_closes_the_view(make, tmp_path):
    user = make()
    verdict = open_part(user, "Verdict")
    assert not verdict.assign.isVisible()
    assert "no images" in verdict.advice.text()
    Image.new("L", (400, 300)).save(image := tmp_path / "specimen.png")
    shown = (replace(item, image=str(image)) for item in user.study.items.values())
    user.workspace.apply(Change("link the images", tuple(shown)))
    settle(user)
    user.push(verdict.assign)
    assert sum(one.repeat == 2 for one in assignments_of(user.study, "ann")) == COUNT
    first = list(user.study.items)[:3]
    assert [one.item for one in assign_again(user.study, first, "cy").put] == first
    user.workspace.apply(Change("start blind marking", (setting("blind", True),)))
    user.settle()
    assert user.page.entry.tab == "Mark"


def test_with_no_run_it_offers_the_import(make):
    user = make(runs=())
    assert not user.view.side.isVisible()
    user.push(user.view.to_import)
    assert user.dialog.windowTitle() == "Import"
    user.dialog.reject()
