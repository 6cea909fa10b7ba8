"""How long the Outline tab holds up the window, on a photograph of 24 megapixels."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.canvas import HEIGHT, WIDTH
from benchmarks.live_window import FRAME, blank_window, scratch_folder
from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.outlines.outline_view import OutlineView
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.vision.outlines.thresholding import Threshold

CENTRE, RADIUS = np.array([WIDTH, HEIGHT]) / 2, 1500
LEFT = Qt.MouseButton.LeftButton


def make_project(folder: Path) -> Path:
    """A dark disc on a light ground, with grain."""
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    grey = np.where(np.hypot(x - CENTRE[0], y - CENTRE[1]) < RADIUS, 70, 190).astype(np.uint8)
    grey += np.random.default_rng(0).integers(0, 30, grey.shape, dtype=np.uint8)
    Image.fromarray(grey).convert("RGB").save(folder / "disc.jpg")
    with OpenProject.create(folder / "study.gcm") as project:
        project.add_import([Item("disc", "disc", 0, "../disc.jpg", WIDTH, HEIGHT)], [])
    return folder / "study.gcm"


def report(page: ProjectPage, title: str, *steps: Callable[[], object]) -> None:
    """A pause is from one turn of the event loop to the next, so it counts waits for workers."""
    began, pauses = time.perf_counter(), []
    for step in steps:
        last = time.perf_counter()
        step()
        while True:
            busy = any(worker.busy for worker in page.findChildren(Latest))
            QApplication.processEvents()
            pauses.append(time.perf_counter() - last)
            last = time.perf_counter()
            if not busy:
                break
            time.sleep(0.001)
    each = (time.perf_counter() - began) / len(steps)
    print(f"{title:<28}{each / FRAME:7.1f}{max(pauses) / FRAME:7.1f}")


def measure(page: ProjectPage) -> None:
    canvas = page.canvas

    def place(angle: float, radius: float = RADIUS) -> QPoint:
        point = CENTRE + radius * np.array([np.cos(angle), np.sin(angle)])
        return QPoint(*canvas.viewport.to_screen(point).astype(int))

    def click(where: QPoint) -> Callable[[], None]:
        return partial(QTest.mouseClick, canvas, LEFT, pos=where)

    print("In 60 Hz frames: until a step is done, and the window's longest pause")
    report(page, "Open the image", partial(page.show_view, "outline"))
    view = page.view
    assert isinstance(view, OutlineView)
    slide = [partial(view.threshold.level.setValue, level) for level in range(300, 700, 20)]
    report(page, "Move the level", *slide)
    report(page, "Outline all", view.batch.go.click)
    page.show_view("outline")
    view.state.set_threshold(Threshold())
    report(page, "Pick", click(place(0, 0)))
    report(page, "Smooth", view.curves.smooth.click)
    view.use("trace")
    click(place(0))()
    moves = [partial(QTest.mouseMove, canvas, place(step / 20)) for step in range(1, 21)]
    report(page, "Move the wire", *moves)
    view.trace.reset()
    view.use("pull")
    QTest.mousePress(canvas, LEFT, pos=place(0))
    moves = [partial(QTest.mouseMove, canvas, place(0, RADIUS + 20 * k)) for k in range(1, 21)]
    report(page, "Pull", *moves)
    QTest.mouseRelease(canvas, LEFT)
    view.use("pick")
    assert view.state.photo is not None
    ground = float(np.median(view.state.photo.shades.values[:200]))
    view.state.set_threshold(Threshold(level=ground, dark=True))
    report(page, "Refuse a ragged edge", click(place(0, 0)))


def main() -> None:
    with scratch_folder() as folder, blank_window("you") as window:
        window.open_project(make_project(folder))
        assert window.page is not None
        QApplication.processEvents()
        measure(window.page)


if __name__ == "__main__":
    main()
