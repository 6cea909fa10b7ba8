"""Makes the manual's screenshots, from the real window on the samples.

python -m scripts.make_screenshots [NAME ...]
"""

import contextlib
import csv
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gcm_studio import Project
from gcm_studio.locations import HOME_VARIABLE, projects_folder
from gcm_studio.model.change import Change
from gcm_studio.model.settings import setting
from gcm_studio.project.importing import import_into
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.samples.catalogue import find_sample, sample_project
from gcm_studio.project.team.assigning import AssignmentPlan, assign_items
from gcm_studio.project.team.assignments import team_of
from gcm_studio.project.team.members import add_annotators
from gcm_studio.ui.compare.correspondences.compare_view import CompareCorrespondences
from gcm_studio.ui.compare.correspondences.grid_page import SpecimensPage
from gcm_studio.ui.compare.detections.compare_view import CompareDetections
from gcm_studio.ui.core.memory import start_collector
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.importing.import_dialog import ImportDialog
from gcm_studio.ui.outlines.outline_view import OutlineView
from gcm_studio.ui.proposals.propose_view import ProposeView
from gcm_studio.ui.shape_space.shape_space_view import ShapeSpaceView
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.window import MainWindow

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "images"


def settle(window: MainWindow) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.8:  # scores pause 0.7 s; polls come each second
        QTest.qWait(1)
        time.sleep(0.02)
        if any(worker.busy for worker in window.findChildren(Latest)):
            quiet_since = time.monotonic()


def show(window: MainWindow, sample: str, view: str) -> ProjectPage:
    return show_project(window, sample_project(find_sample(sample)), view)


def show_project(window: MainWindow, folder: Path, view: str) -> ProjectPage:
    window.open_project(folder)
    assert window.page is not None
    window.page.show_view(view)
    settle(window)
    return window.page


def mark(window: MainWindow) -> None:
    page = show(window, "sharks", "mark_landmarks")
    truth = landmark_truth(page.workspace.study)
    points = zip(truth.x[0, :8], truth.y[0, :8], strict=True)
    *clicks, aim = (QPoint(*page.canvas.viewport.to_screen(p).astype(int)) for p in points)
    for click in clicks:
        QTest.mouseClick(page.canvas, Qt.MouseButton.LeftButton, pos=click)
    QTest.mouseMove(page.canvas, aim + QPoint(4, 5))


def protocol(window: MainWindow) -> None:
    """Names five landmarks in a new project. The sample's marks say where to click."""
    truth = landmark_truth(show(window, "hands", "mark_landmarks").workspace.study)
    folder = projects_folder() / "hands.gcm"
    import_into(folder, [find_sample("hands").folder / "curves.csv"])
    window.open_project(folder)
    settle(window)
    assert window.page is not None
    canvas = window.page.canvas
    for name, column in {"thumb": 9, "index": 7, "middle": 5, "ring": 3, "little": 1}.items():
        place = canvas.viewport.to_screen((truth.x[0, column], truth.y[0, column]))
        QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(*place.astype(int)))
        QTest.keyClicks(window.focusWidget(), name)
    canvas.setFocus()


def propose(window: MainWindow, *, review: bool) -> None:
    page = show(window, "profiles", "propose")
    if review:
        page.handlers()["propose"]()


def photograph_proposals(window: MainWindow) -> None:
    """The first wing in the review that is no mirror image."""
    page = show(window, "wings", "propose")
    assert isinstance(page.view, ProposeView)
    queue = page.view.live.queue()
    page.workspace.go_to(next(item for item, own in queue.items() if not own.mirrored))


def crops(window: MainWindow) -> None:
    page = show(window, "wings", "propose")
    assert isinstance(page.view, ProposeView)
    page.workspace.choose_landmark(list(page.workspace.study.landmarks)[9])
    assert page.view.sheet is not None
    page.view.sheet.set_open(True)


def compare(window: MainWindow, page: str) -> None:
    view = show(window, "hands", "compare").view
    assert isinstance(view, CompareCorrespondences)
    view.method.go.click()
    settle(window)
    view.comparison.put_beside("arclength")
    view.open_page(page)
    settle(window)
    if isinstance(view.page, SpecimensPage):
        QTest.mouseMove(
            view.page.grid.viewport(), view.page.grid.area(0, 0).topLeft() + QPoint(60, 25)
        )


def review(window: MainWindow) -> None:
    """The sample's marks are clean, so some are moved along the outline to fill the queue."""
    page = show(window, "sharks", "review_landmarks")
    study, strays = page.workspace.study, []
    for n, item in enumerate(list(study.items)[:6]):
        made, curve = study.data(item).marks[37 + 13 * n], study.data(item).curves["outline"]
        x, y = curve.at((made.position_on(curve) or 0) + 0.05 - 0.004 * n).tolist()
        strays.append(replace(made, x=x, y=y, position=None))
    page.workspace.project.add_import(strays)
    settle(window)
    page.handlers()["next_flagged"]()
    page.handlers()["fit"]()


def team(window: MainWindow) -> None:
    """The sample's simulated annotators, with repeats still to do, and two who have just joined."""
    workspace = show(window, "sharks", "team").workspace
    workspace.apply(add_annotators(workspace.study, "new 1, new 2"))
    plan = AssignmentPlan(team_of(workspace.study), list(workspace.study.items), repeat_share=0.2)
    workspace.apply(assign_items(workspace.study, plan))
    workspace.apply(Change("start blind marking", (setting("blind", True),)))


def open_errors(window: MainWindow, page: ProjectPage, kind: int) -> None:
    """The first case of the kind of error in a row of the table."""
    assert isinstance(page.view, CompareDetections)
    panel = page.view.panel
    panel.pages.setCurrentWidget(panel.errors)
    settle(window)
    kinds = panel.errors.kinds
    count = kinds.visualRect(kinds.model().index(kind, 1)).center()
    QTest.mouseClick(kinds.viewport(), Qt.MouseButton.LeftButton, pos=count)
    settle(window)
    page.handlers()["next_flagged"]()


def outline(window: MainWindow) -> None:
    """The topmost fruit of an image, picked by its colour."""
    page = show(window, "fruit", "outline")
    assert isinstance(page.view, OutlineView)
    page.view.threshold.channel.buttons["colour"].click()
    settle(window)
    page.view.threshold.level.setValue(470)
    box = min(page.workspace.data.boxes, key=lambda box: box.ymin)
    middle = page.canvas.viewport.to_screen(((box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2))
    QTest.mouseClick(page.canvas, Qt.MouseButton.LeftButton, pos=QPoint(*middle.astype(int)))


def shape_space(window: MainWindow) -> None:
    view = show(window, "sharks", "shape_space").view
    assert isinstance(view, ShapeSpaceView)
    scatter = view.area.scatter
    rightmost = max(scatter.targets[:, 0], key=lambda place: float(place[0]))
    view.deformation.magnify.setValue(2)
    QTest.mouseMove(scatter.plot.viewport(), scatter.pixel_of(rightmost).toPoint())


def importing(window: MainWindow) -> None:
    fruit = find_sample("fruit").folder
    window.import_files([fruit / name for name in ("images", "truth.csv", "colour_regions.csv")])
    settle(window)
    (dialog,) = window.findChildren(ImportDialog)
    dialog.resize(1100, 700)
    dialog.place.place.setText("~/Documents/GCM Studio")


def tutorial_wings(window: MainWindow, view: str) -> None:
    """The tutorial's six landmarks, at their true places."""
    names = {
        "radial fork": "fork",
        "L2 tip": "front tip",
        "L3 tip": "apex",
        "L4 tip": "rear tip",
        "L5 tip": "hind tip",
        "outer crossvein front": "crossvein",
    }
    wings, folder = find_sample("wings").folder, projects_folder() / "wings.gcm"
    with (wings / "truth.csv").open(encoding="utf-8-sig", newline="") as file:
        true = {(r["shape"], r["landmark"]): (r["x"], r["y"]) for r in csv.DictReader(file)}
    marked = sorted({wing for wing, _ in true})[: 1 if view == "edit_protocol" else None]
    points = [[[float(value) for value in true[wing, name]] for name in names] for wing in marked]
    project = Project(folder)
    project.import_files(wings / "images")
    project.import_arrays(
        marked, landmarks=points, names=list(names.values()), scales=0.004, annotator="you"
    )
    show_project(window, folder, view)


def tutorial_errors(window: MainWindow) -> None:
    fruit, folder = find_sample("fruit").folder, projects_folder() / "fruit.gcm"
    import_into(folder, [fruit / name for name in ("images", "truth.csv", "colour_regions.csv")])
    Project(folder).split("75/25")
    page = show_project(window, folder, "evaluate")
    page.workspace.choose_subset([("split", "val")])
    open_errors(window, page, kind=1)


def tutorial_bends(window: MainWindow) -> None:
    """The method is the one that the tutorial prints."""
    hands, folder = find_sample("hands").folder, projects_folder() / "hands.gcm"
    tutorial = (FOLDER.parent / "tutorial-correspondence.md").read_text("utf-8")
    project = Project(folder)
    project.import_files(hands / "curves.csv", hands / "truth.csv")
    with contextlib.chdir(folder.parent):
        project.export("start.csv", "run", run="arclength")
        Path("method.py").write_text(tutorial.split("```python")[1].split("```")[0], "utf-8")
        runpy.run_path("method.py")
        project.import_files("bends.csv")
    view = show_project(window, folder, "compare").view
    assert isinstance(view, CompareCorrespondences)
    view.show_run("bends")
    view.open_page("Errors")


SCENES: dict[str, Callable[[MainWindow], object]] = {
    "import": importing,
    "protocol": protocol,
    "mark": mark,
    "outline": outline,
    "seeds": lambda window: propose(window, review=False),
    "proposals": lambda window: propose(window, review=True),
    "photograph-proposals": photograph_proposals,
    "crops": crops,
    "review": review,
    "compare": lambda window: compare(window, "Specimens"),
    "compare-errors": lambda window: compare(window, "Errors"),
    "landmark-error": lambda window: show(window, "sharks", "compare_predictions"),
    "team": team,
    "shape-space": shape_space,
    "statistics": lambda window: show(window, "sharks", "statistics"),
    "boxes": lambda window: show(window, "fruit", "review_boxes"),
    "compare-detections": lambda window: show(window, "fruit", "evaluate"),
    "audit": lambda window: open_errors(window, show(window, "fruit", "evaluate"), kind=0),
    "tutorial-protocol": lambda window: tutorial_wings(window, "edit_protocol"),
    "tutorial-pca": lambda window: tutorial_wings(window, "shape_space"),
    "tutorial-errors": tutorial_errors,
    "tutorial-bends": tutorial_bends,
}


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    collector = start_collector()
    collector.timer.setParent(app)
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as home:
            os.environ[HOME_VARIABLE] = home
            window = MainWindow()
            window.preferences.set("annotator", "you")
            window.resize(1366, 768)
            window.show()
            SCENES[name](window)
            settle(window)
            path = FOLDER / f"{name}.png"
            front = app.activeModalWidget() or window
            front.grab().save(str(path))
            Image.open(path).convert("RGB").save(path, optimize=True)
            front.close()
            window.close()
            del window.preferences


if __name__ == "__main__":
    main()
