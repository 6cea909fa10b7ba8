"""The shape space in the real window, on 2,000 simulated specimens of 100 points.

    python -m benchmarks.shape_space_window

The figures are medians of CPU time, in frames of 1/60 s.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.live_window import FRAME, opened, scratch_folder
from benchmarks.timing import Times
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


class Turns(NamedTuple):
    """CPU seconds, after a step of the user's."""

    first: float  # the window's thread: the step, and the turn of the event loop that draws it
    later: float  # the window's thread: the longest later turn, as the results arrive
    later_all: float  # all threads, during the longest later turn
    total: float  # all threads, until the work has ended


def turns_after(page: ProjectPage, step: Callable[[], object]) -> Turns:
    workers, start, idle = page.findChildren(Latest), time.process_time(), 0
    first, later = Times.of(lambda: (step(), QApplication.processEvents())), []
    while idle < 3:
        time.sleep(0.005)
        later.append(Times.of(QApplication.processEvents))
        idle = 0 if any(worker.busy for worker in workers) else idle + 1
    own, every = max(one.thread for one in later), max(one.cpu for one in later)
    return Turns(first.thread, own, every, time.process_time() - start)


def main() -> None:
    with scratch_folder() as folder, opened(make_project(folder), "you", "mark_landmarks") as page:
        workspace, random = page.workspace, np.random.default_rng(1)
        live = workspace.shared(LiveShapeSpace)
        turns_after(page, partial(workspace.go_to, "s7"))
        began = time.process_time()
        shape_space(workspace.study, live.choices.options)
        afresh = time.process_time() - began
        print(f"{'':<36}    step  results  all threads  all work, over a fresh analysis")

        def report(title: str, step: Callable[[], object]) -> None:
            trials = [turns_after(page, step) for _ in range(EDITS)]
            *turns, total = np.median(trials, axis=0)
            frames = "".join(f"{turn / FRAME:9.1f}" for turn in turns)
            print(f"{title:<35}{frames}{total / afresh:12.2f}")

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
        turns_after(page, partial(view.area.field.chosen.emit, "site"))
        report_edits("An edit, with the PCA open")
        surface = view.area.scatter.plot.viewport()
        report(
            "Moving the pointer over the PCA",
            lambda: QTest.mouseMove(surface, QPoint(*random.integers(250, 450, 2).tolist())),
        )
        turns_after(page, view.area.kinds.buttons["overlay"].click)
        report_edits("An edit, with the overlay open")


if __name__ == "__main__":
    main()
