"""The real window on 10,000 items against 1,000: with landmarks, with boxes, and with proposals.

    python -m benchmarks.many_items [shapes] [images] [proposals]

Each project is opened in a process of its own. All marks are simulated.
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from benchmarks.frames import Mouse, aftermath, frame
from benchmarks.live_window import blank_window
from benchmarks.timing import peak_megabytes
from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.model.records import (
    DEFAULT_CURVE,
    Box,
    BoxClass,
    Finished,
    Item,
    ItemCurve,
    Landmark,
    LandmarkMark,
    Record,
)
from gcm_studio.model.runs import Correspondence, Detections, Proposals
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.team.members import add_annotators
from gcm_studio.ui.proposals.propose_view import ProposeView
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.views import tabs_of
from gcm_studio.ui.team.assign_dialog import AssignDialog

FEW, MANY = 1000, 10_000
ANNOTATORS = ("you", "other")
VERTICES, LANDMARKS, POINTS = 200, 8, 64
BOXES, DETECTIONS, CLASSES = 5, 10, 5  # the first two on each image
SEEDS, ROUNDS = 5, 7

Figures = dict[str, float]

random = np.random.default_rng(0)


def shapes(project: OpenProject, count: int, marked: int = MANY) -> None:
    angle = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    records: list[Record] = [
        Landmark(str(k), f"landmark {k}", k, DEFAULT_CURVE) for k in range(LANDMARKS)
    ]
    items, versions = tuple(f"specimen {n}" for n in range(count)), []
    for order, item in enumerate(items):
        radius = 100 + random.normal((20, 10), 2) @ np.sin(np.outer((2, 5), angle))
        curve = Curve(radius[:, None] * circle, closed=True)
        versions.append(curve.version)
        records += [Item(item, item, order), ItemCurve(item, DEFAULT_CURVE, curve)]
        for annotator in ANNOTATORS if order < marked else ():
            positions = random.normal((np.arange(LANDMARKS) + 0.5) / LANDMARKS, 0.004)
            places = enumerate(np.column_stack([curve.at(positions), positions]).tolist())
            records += [
                LandmarkMark(item, annotator, str(k), *at, curve.version) for k, at in places
            ]
    even = np.tile(np.arange(POINTS) / POINTS, (count, 1))
    run = Correspondence(name="even", items=items, curve_versions=tuple(versions), positions=even)
    project.add_import(records, [run])


def proposals(project: OpenProject, count: int) -> None:
    shapes(project, count, marked=SEEDS)
    project.add_import((), propagate(project.study, list(project.study.items)[:SEEDS])[1])


def images(project: OpenProject, count: int) -> None:
    """Each item has its own file, though all show one image."""
    folder, labels = project.folder.parent, tuple(f"class {k}" for k in range(CLASSES))
    noise = Image.fromarray(random.integers(0, 256, (12, 16, 3), dtype=np.uint8))
    noise.resize((640, 480)).save(folder / "image.jpg")
    records: list[Record] = [BoxClass(label, label, k) for k, label in enumerate(labels)]
    items = tuple(f"image {n}" for n in range(count))
    starts = random.uniform(0, 350, (count, BOXES, 2))
    true = np.concatenate([starts, starts + random.uniform(60, 120, starts.shape)], axis=2)
    for order, item in enumerate(items):
        (folder / f"{item}.jpg").write_bytes((folder / "image.jpg").read_bytes())
        records.append(Item(item, item, order, f"../{item}.jpg", 640, 480))
        for annotator in ANNOTATORS:
            drawn = enumerate(random.normal(true[order], 2).tolist())
            records += [
                Box(item, annotator, f"{item}{annotator}{k}", labels[k], *c) for k, c in drawn
            ]
            records.append(Finished(item, annotator))
    image, box = np.divmod(np.arange(count * DETECTIONS), DETECTIONS)
    run = Detections(
        name="detector",
        items=items,
        labels=labels,
        item_index=image,
        label_index=box % BOXES,
        corners=random.normal(true[image, box % BOXES], 7),
        scores=random.random(len(image)),
    )
    project.add_import(records, [run])


def make(fill: Callable[[OpenProject, int], None], count: int, folder: Path) -> None:
    with OpenProject.create(folder / "study.gcm") as project:
        fill(project, count)


def mark(page: ProjectPage) -> float:
    """Place a landmark again, or draw a box."""
    mouse, before = Mouse(page.canvas), page.workspace.data
    start = random.uniform(0.4, 0.5, 2) * page.canvas.size().toTuple()
    page.workspace.choose_landmark("0")
    mouse.move(start)
    mouse.press()
    mouse.move(start + 40)
    frames = mouse.release()
    assert page.workspace.data is not before
    return frames


def use_list(page: ProjectPage) -> Figures:
    items = page.items
    mouse = Mouse(items.list.viewport())
    scrolls = [mouse.turn_wheel(-1) for _ in range(40)]
    typed = [frame(partial(QTest.keyClick, items.search, key)) for key in "e 12"]
    erase = partial(QTest.keyClick, items.search, Qt.Key.Key_Backspace)
    typed += [frame(erase) for _ in range(4)]
    return {"a scroll frame": statistics.median(scrolls), "a key in Find, at worst": max(typed)}


def use_tab(page: ProjectPage, title: str, view: str) -> Figures:
    """From the middle of the list."""
    page.workspace.go_to_work_item(page.workspace.worklist[len(page.workspace.worklist) // 2])
    figures = {"enter": frame(partial(page.show_view, view)), "as figures arrive": aftermath(page)}
    if page.view.shows_items and page.view.steps_items:
        steps = [frame(page.handlers()["next_item"]) for _ in range(ROUNDS)]
        figures["next item"] = statistics.median(steps)
        figures["list what is to do"] = frame(page.items.state.buttons["to do"].click)
        page.items.state.buttons["all"].click()
        aftermath(page)
    if view in ("mark_landmarks", "propose", "mark_boxes", "review_boxes", "evaluate"):
        clicks, later = zip(*((mark(page), aftermath(page)) for _ in range(ROUNDS)), strict=True)
        figures["place a mark"] = statistics.median(clicks)
        figures["as its figures arrive"] = statistics.median(later)
    return {f"{title}: {name}": frames for name, frames in figures.items()}


def review_proposals(page: ProjectPage) -> Figures:
    figures = use_tab(page, "Propose", "propose")
    assert isinstance(page.view, ProposeView)
    handlers, queue = page.handlers(), page.view.live.queue
    accepts = [frame(handlers["confirm"]) for _ in range(ROUNDS)]
    figures["Propose: accept a specimen"] = statistics.median(accepts)
    figures["Propose: as it is learnt from"] = aftermath(page)
    page.view.panel.queue.limit_box.setValue(10)
    before = len(queue())
    figures["Propose: accept all"] = max(frame(handlers["accept_confident"]), aftermath(page))
    assert len(queue()) < before / 2
    return figures


def assign_items(page: ProjectPage) -> Figures:
    """Every item to nine annotators, with a tenth of them twice."""
    page.workspace.apply(add_annotators(page.workspace.study, "a, b, c, d, e, f, g"))
    aftermath(page)
    dialog = AssignDialog(page.workspace, page, "specimen")
    dialog.open()
    aftermath(page)
    figures = {"Team: give out every item to nine": max(frame(dialog.go.click), aftermath(page))}
    page.show_view(tabs_of(page.entry.task)["Mark"])
    aftermath(page)
    assert page.workspace.has_repeats
    clicks = [mark(page) for _ in range(ROUNDS)]
    return figures | {"Mark: place a mark on one's own list": statistics.median(clicks)}


def measure(folder: Path) -> Figures:
    os.environ[HOME_VARIABLE] = str(folder)
    with blank_window(ANNOTATORS[0]) as window:
        bare, began = peak_megabytes(), time.process_time()
        frame(partial(window.open_project, folder / "study.gcm"))
        figures = {"open to a usable window, s": time.process_time() - began}
        aftermath(window)
        figures["memory once scored, MB"] = peak_megabytes() - bare
        page = window.page
        assert page is not None
        if page.workspace.study.runs(Proposals):
            return review_proposals(page)
        figures |= use_list(page)
        for title, view in tabs_of(page.entry.task, page.workspace).items():
            figures |= use_tab(page, title, view)
        figures["memory after every tab, MB"] = peak_megabytes() - bare
        figures |= assign_items(page)
    return figures


def measure_apart(fill: Callable[[OpenProject, int], None], count: int) -> Figures:
    fresh = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as name, fresh.Pool(1, maxtasksperchild=1) as pool:
        pool.apply(make, (fill, count, Path(name)))
        return pool.apply(measure, (Path(name),))


def main() -> None:
    kinds = {fill.__name__: fill for fill in (shapes, images, proposals)}
    print("CPU time of the window's thread in 60 Hz frames, unless a unit is given")
    for kind in sys.argv[1:] or kinds:
        few, many = (measure_apart(kinds[kind], count) for count in (FEW, MANY))
        print(f"{kind:<38}{FEW:>8,}{MANY:>8,}   ratio")
        for name, small in few.items():
            print(f"  {name:<36}{small:8.1f}{many[name]:8.1f}{many[name] / small:8.1f}", flush=True)


if __name__ == "__main__":
    main()
