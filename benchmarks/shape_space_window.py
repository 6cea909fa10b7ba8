"""The shape space in the real window, on 2,000 simulated specimens of 100 points.

    python -m benchmarks.shape_space_window

The figures are the CPU time of the window's own thread, in frames of 1/60 s.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.live_window import FRAME, opened, scratch_folder
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, ItemField, Landmark, LandmarkMark, Record
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.shape_space.space import shape_space
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.shape_space.shape_space_view import ShapeSpaceView
from gcm_studio.ui.shell.project_page import ProjectPage

SPECIMENS, POINTS, EDITS = 2000, 100, 7


def make_project(folder: Path) -> Path:
    random, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
    records: list[Record] = [Landmark(f"p{n}", f"point {n}", n) for n in range(POINTS)]
    for k in range(SPECIMENS):
        width, lobes = random.normal((300 + 25 * (k % 4), 20), (12, 6))
        radii = 200 + lobes * np.cos(3 * turns)
        shape = np.column_stack([width / 200 * radii * np.cos(turns), radii * np.sin(turns)])
        records += [Item(f"s{k}", f"leaf {k}", k), ItemField(f"s{k}", "site", "ABCD"[k % 4])]
        for n, (x, y) in enumerate(random.normal(shape + 500, 1).tolist()):
            records.append(LandmarkMark(f"s{k}", "you", f"p{n}", x, y))
    with OpenProject.create(folder / "study.gcm") as project:
        project.add_import(records, [])
    return folder / "study.gcm"


def longest_turn(page: ProjectPage, step: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds: of the event loop's longest turn, and of all threads until the work ends."""
    start, began, longest, idle = time.process_time(), time.thread_time(), 0.0, 0
    step()
    workers = page.findChildren(Latest)
    while idle < 3:
        QApplication.processEvents()
        longest = max(longest, time.thread_time() - began)
        idle = 0 if any(worker.busy for worker in workers) else idle + 1
        time.sleep(0.005)
        began = time.thread_time()
    return longest, time.process_time() - start


def main() -> None:
    with scratch_folder() as folder, opened(make_project(folder), "you", "mark_landmarks") as page:
        workspace, random = page.workspace, np.random.default_rng(1)
        live = workspace.shared(LiveShapeSpace)
        longest_turn(page, lambda: None)
        began = time.process_time()
        shape_space(workspace.study, live.choices.options)
        afresh = time.process_time() - began
        print(f"{'':<36}{'median':>8}{'longest':>9}   all work, over a fresh analysis")

        def report(title: str, step: Callable[[], object]) -> None:
            turns, totals = zip(*(longest_turn(page, step) for _ in range(EDITS)), strict=True)
            middle, total = statistics.median(turns), statistics.median(totals)
            print(f"{title:<36}{middle / FRAME:8.1f}{max(turns) / FRAME:9.1f}{total / afresh:9.2f}")

        def edit() -> None:
            x, y = random.normal((820, 500), 8).tolist()
            mark = LandmarkMark(workspace.item, "you", "p0", x, y)
            workspace.apply(Change("move a landmark", put=(mark,)))

        def report_edits(title: str) -> None:
            before = live.result
            report(title, edit)
            assert before is not None, live.problem
            assert live.result is not None, live.problem
            assert not np.array_equal(before.space.scores, live.result.space.scores)

        report_edits("An edit in Mark, with its scatter")
        page.show_view("shape_space")
        view = page.view
        assert isinstance(view, ShapeSpaceView)
        view.area.field.choose("site")
        longest_turn(page, partial(view.area.field.chosen.emit, "site"))
        report_edits("An edit, with the PCA open")
        surface = view.area.scatter.plot.viewport()
        report(
            "Moving the pointer over the PCA",
            lambda: QTest.mouseMove(surface, QPoint(*random.integers(250, 450, 2).tolist())),
        )
        longest_turn(page, view.area.kinds.buttons["overlay"].click)
        report_edits("An edit, with the overlay open")


if __name__ == "__main__":
    main()
