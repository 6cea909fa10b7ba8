"""The CPU time of one frame of the real canvas, panning and zooming on 24 megapixels."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from benchmarks.timing import cpu_seconds, peak_megabytes
from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.pictures import Pictures
from gcm_studio.ui.canvas.tone import Tone
from gcm_studio.ui.preferences import Preferences
from gcm_studio.ui.workers import Latest
from gcm_studio.ui.workspace import Workspace

WIDTH, HEIGHT = 6000, 4000
FRAME = 1 / 60
PAGED = 12


def make_items(folder: Path) -> list[Item]:
    random = np.random.default_rng(0)
    colour = Image.fromarray(random.integers(0, 256, (400, 600, 3), dtype=np.uint8))
    colour.resize((WIDTH, HEIGHT)).save(folder / "colour.jpg")
    deep = random.integers(0, 4096, (HEIGHT, WIDTH), dtype=np.uint16)
    Image.fromarray(deep).save(folder / "deep.tif")
    names = ["colour.jpg", "deep.tif", *(f"{number}.jpg" for number in range(PAGED))]
    for name in names[2:]:
        (folder / name).write_bytes((folder / "colour.jpg").read_bytes())
    return [Item(n, n, k, f"../{n}", WIDTH, HEIGHT, scale=0.01) for k, n in enumerate(names)]


def settle(workspace: Workspace) -> None:
    QApplication.processEvents()
    while any(worker.busy for worker in workspace.findChildren(Latest)):
        time.sleep(0.01)
        QApplication.processEvents()


def drag(canvas: Canvas, kind: QEvent.Type, step: int) -> None:
    place, right = QPointF(300 + 23 * step, 300 + 11 * step), Qt.MouseButton.RightButton
    event = QMouseEvent(kind, place, place, right, right, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(canvas, event)


def frames(canvas: Canvas) -> Iterator[float]:
    """From the whole image to 250 times closer by notches of the wheel, with a pan at each."""
    canvas.fit()
    canvas.repaint()
    for notch in range(25):
        yield cpu_seconds(partial(canvas.zoom, 1.25)) + cpu_seconds(canvas.repaint)
        drag(canvas, QEvent.Type.MouseButtonPress, 0)
        for step in range(1, 9):
            move = partial(drag, canvas, QEvent.Type.MouseMove, step * (-1) ** notch)
            yield cpu_seconds(move) + cpu_seconds(canvas.repaint)


def measure(project: OpenProject) -> None:
    owner = QObject()
    workspace = Workspace(project, Preferences(), owner)
    canvas = Canvas(workspace)
    canvas.resize(1400, 900)
    canvas.show()
    print("Shares of a 60 Hz frame: median, 95th percentile, slowest")
    for name in ("colour.jpg", "deep.tif"):
        workspace.go_to(name)
        settle(workspace)
        for title, tone in (("as it is", Tone()), ("with contrast", Tone(0.1, 0.2))):
            canvas.set_tone(tone)
            shares = np.percentile(list(frames(canvas)), [50, 95, 100]) / FRAME
            print(f"{name:<11}{title:<14}", *(f"{share:5.2f}" for share in shares))
    canvas.set_tone(Tone())
    kept = []
    for item in project.study.items:
        workspace.go_to(item)
        settle(workspace)
        kept.append(workspace.shared(Pictures).bytes / 1e6)
    print(f"Through {len(kept)} images: {max(kept):.0f} MB kept, peak {peak_megabytes():.0f} MB")
    workspace.detach()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["GCM_STUDIO_HOME"] = folder
        application = QApplication([])
        with OpenProject.create(Path(folder) / "study.gcm") as project:
            project.add_import(make_items(Path(folder)), [])
            measure(project)
        application.quit()


if __name__ == "__main__":
    main()
