"""Frames of the real window among 2,000 boxes, on 24 megapixels and on 16,000 vertices.

    python -m benchmarks.canvas [boxes] [images] [curve]

Set QT_SCALE_FACTOR=2 for a screen of twice the density. All marks are simulated.
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from benchmarks.frames import Mouse, aftermath
from benchmarks.live_window import blank_window, scratch_folder
from benchmarks.timing import peak_megabytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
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
from gcm_studio.model.runs import Detections, Run
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.boxes.box_view import BoxView
from gcm_studio.ui.images.contrast import Contrast
from gcm_studio.ui.images.loader import ImageLoader
from gcm_studio.ui.outlines.outline_view import OutlineView
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.window import MainWindow

WIDTH, HEIGHT = 6000, 4000
BOXES, VERTICES, LANDMARKS, IMAGES = 2000, 16_000, 20, 14
YOU = "you"
ROUNDS = 5

random = np.random.default_rng(0)


class Tally(defaultdict[str, list[float]]):
    def __init__(self) -> None:
        super().__init__(list)

    def report(self, title: str) -> None:
        print(title)
        for gesture, frames in self.items():
            print(f"  {gesture:<28}{statistics.median(frames):6.2f}{max(frames):6.2f}", flush=True)


def photograph(name: str, order: int = 0) -> Item:
    return Item(name, name, order, f"../{name}", WIDTH, HEIGHT, scale=0.01)


def open_new(
    window: MainWindow, folder: Path, records: Sequence[Record], runs: Sequence[Run] = ()
) -> ProjectPage:
    with OpenProject.create(folder) as project:
        project.add_import(records, runs)
    window.open_project(folder)
    assert window.page is not None
    aftermath(window)
    return window.page


def hover(page: ProjectPage, tally: Tally) -> None:
    mouse, size = Mouse(page.canvas), page.canvas.size().toTuple()
    tally["hover"] += [mouse.move(pixel) for pixel in random.uniform(0.1, 0.9, (60, 2)) * size]


def drag(page: ProjectPage, tally: Tally, name: str, points: Floats) -> None:
    """Through points (n, 2) of the item. It must make an edit."""
    mouse, before = Mouse(page.canvas), page.workspace.data
    first, *others = page.canvas.viewport.to_screen(points)
    mouse.move(first)
    tally["press"].append(mouse.press())
    tally[name] += [mouse.move(pixel) for pixel in others]
    tally["release, with its edit"].append(mouse.release())
    tally["as fresh figures arrive"].append(aftermath(page))
    for question in page.window().findChildren(QDialog):  # the first pull asks about the marks
        if question.isVisible():
            question.accept()
            aftermath(page)
    assert page.workspace.data is not before


def pan_and_zoom(page: ProjectPage, tally: Tally, notches: int) -> None:
    """Closer by notches of the wheel, with a pan there and back at each."""
    mouse, start = Mouse(page.canvas), np.array(page.canvas.rect().center().toTuple())
    for _ in range(notches):
        mouse.press(Qt.MouseButton.RightButton)
        tally["pan"] += [mouse.move(start + k * np.array([23, 11])) for k in (1, 2, 3, 2, 1, 0)]
        tally["pan"].append(mouse.release())
        tally["zoom"].append(mouse.turn_wheel(1))
    page.canvas.fit()
    aftermath(page)


def boxes(window: MainWindow, folder: Path) -> None:
    """Two annotators have each drawn every box, and a detector has found as many."""
    cells = np.stack(np.divmod(np.arange(BOXES), 40), axis=1) * (WIDTH / 50, HEIGHT / 40)
    true = np.hstack([cells + 10, cells + random.uniform(60, 95, cells.shape)])
    item, labels = photograph("colour.jpg"), tuple("abcde")
    records: list[Record] = [item, *(BoxClass(label, label) for label in labels)]
    for annotator in (YOU, "other"):
        drawn = enumerate(random.normal(true, 2).tolist())
        records += [Box(item.id, annotator, f"{annotator}{n}", labels[n % 5], *c) for n, c in drawn]
        records.append(Finished(item.id, annotator))
    run = Detections(
        name="detector",
        items=(item.id,),
        labels=labels,
        item_index=np.zeros(BOXES, np.int64),
        label_index=np.arange(BOXES) % 5,
        corners=random.normal(true, 8),
        scores=random.random(BOXES),
    )
    page = open_new(window, folder / "boxes.gcm", records, [run])
    for view in ("mark_boxes", "review_boxes", "evaluate"):
        page.show_view(view)
        aftermath(page)
        assert isinstance(page.view, BoxView)
        mouse, tally = Mouse(page.canvas), Tally()
        hover(page, tally)
        for _ in range(ROUNDS):
            corners = random.choice(page.view.corners).reshape(2, 2)
            way = np.linspace((0, 0), (90, 60), 12)
            mouse.move(page.canvas.viewport.to_screen(corners.mean(axis=0)))
            tally["click to select"].append(mouse.press() + mouse.release())
            drag(page, tally, "drag a box", corners.mean(axis=0) + way)
            page.view.select("")
            drag(page, tally, "draw a box, with the loupe", corners[0] + 2 * way)
        pan_and_zoom(page, tally, 12)
        tally.report(f"{BOXES:,} boxes in {page.entry.tab}")


def curve(window: MainWindow, folder: Path) -> None:
    """A lobed and toothed outline on the photograph."""
    angle = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    radius = 1500 + 300 * np.sin(7 * angle) + 25 * np.sin(150 * angle)
    around = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    outline = Curve(around + np.array([WIDTH, HEIGHT]) / 2, closed=True)
    item = photograph("colour.jpg")
    records: list[Record] = [item, ItemCurve(item.id, DEFAULT_CURVE, outline)]
    for n in range(LANDMARKS):
        records.append(Landmark(str(n), f"landmark {n}", n, DEFAULT_CURVE))
        for annotator in (YOU, "other", "third"):
            position = random.normal((n + 0.5) / LANDMARKS, 0.001)
            x, y = outline.at(position).tolist()
            records.append(
                LandmarkMark(item.id, annotator, str(n), x, y, position, outline.version)
            )
    page = open_new(window, folder / "curve.gcm", records)
    for view in ("mark_landmarks", "review_landmarks", "outline"):
        page.show_view(view)
        aftermath(page)
        if isinstance(page.view, OutlineView):
            page.view.use("pull")
        tally = Tally()
        hover(page, tally)
        for n in range(ROUNDS):
            now = page.workspace.data.curves[DEFAULT_CURVE]
            start = ItemMarking(page.workspace.study, item.id, YOU).points()[str(3 * n)]
            if view == "outline":
                drag(page, tally, "pull, with the loupe", np.linspace(start, start + 200, 20))
            elif view == "mark_landmarks":
                along = now.at(now.project(start) + np.linspace(0, 0.02, 20))
                drag(page, tally, "drag, with the loupe", along)
        pan_and_zoom(page, tally, 12)
        tally.report(f"{VERTICES:,} vertices in {page.entry.tab}")


def images(window: MainWindow, folder: Path) -> None:
    """From the whole image to 250 times closer."""
    deep = random.integers(0, 4096, (HEIGHT, WIDTH), dtype=np.uint16)
    Image.fromarray(deep).save(folder / "deep.tif")
    del deep
    names = ["colour.jpg", "deep.tif", *(f"{number}.jpg" for number in range(IMAGES - 2))]
    for name in names[2:]:
        (folder / name).write_bytes((folder / "colour.jpg").read_bytes())
    items = [photograph(name, order) for order, name in enumerate(names)]
    page = open_new(window, folder / "images.gcm", items)
    page.show_view("mark_boxes")
    for name, kind in (("colour.jpg", "colour"), ("deep.tif", "16-bit grey")):
        page.workspace.go_to(name)
        aftermath(page)
        for title, display_contrast in (
            ("", Contrast()),
            (", with contrast set", Contrast(0.1, 0.2)),
        ):
            page.canvas.set_contrast(display_contrast)
            aftermath(page)
            tally = Tally()
            pan_and_zoom(page, tally, 25)
            tally.report(f"24 megapixels in {kind}{title}")
        page.canvas.set_contrast(Contrast())
    kept = []
    for name in names:
        page.workspace.go_to(name)
        aftermath(page)
        kept.append(page.workspace.shared(ImageLoader).bytes / 1e6)
    print(f"Through {IMAGES} images: {max(kept):.0f} MB kept, peak {peak_megabytes():.0f} MB")


def main() -> None:
    scenes = {scene.__name__: scene for scene in (images, boxes, curve)}
    with scratch_folder() as folder, blank_window(YOU) as window:
        colour = Image.fromarray(random.integers(0, 256, (400, 600, 3), dtype=np.uint8))
        colour.resize((WIDTH, HEIGHT)).save(folder / "colour.jpg")
        print(f"Shares of a 60 Hz frame at {window.devicePixelRatioF():g}x: median and worst")
        for scene in sys.argv[1:] or scenes:
            scenes[scene](window, folder)


if __name__ == "__main__":
    main()
