"""Peak memory of the real window on an image of 100 megapixels.

    python -m benchmarks.large_images [FILE...]

Each file gets a process of its own. With none given, synthetic ones are made.
"""

import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from benchmarks.live_window import blank_window, longest_pause, scratch_folder
from benchmarks.timing import peak_megabytes
from gcm_studio.formats.images.reading import image_size
from gcm_studio.model.records import DEFAULT_CURVE, Item
from gcm_studio.project.open_project import OpenProject

WIDTH, HEIGHT, RADIUS = 12_000, 8_400, 3_000


def make_images(folder: Path) -> None:
    """A dark disc on a light ground, with grain."""
    y, x = np.ogrid[-HEIGHT // 2 : HEIGHT // 2, -WIDTH // 2 : WIDTH // 2]
    grey = np.where(x**2 < RADIUS**2 - y**2, np.uint8(70), np.uint8(190))
    grey += np.random.default_rng(0).integers(0, 30, grey.shape, dtype=np.uint8)
    colour = Image.fromarray(np.dstack([grey, grey - 20, grey - 50]))
    colour.save(folder / "colour.jpg")
    colour.save(folder / "colour.tif")
    Image.fromarray(grey * np.uint16(16)).save(folder / "grey-16-bit.tif")


def measure(image: Path) -> None:
    """Open it, go to the Outline tab, and pick what is in the middle."""
    size = image_size(image)
    with scratch_folder() as folder, blank_window("you") as window:
        with OpenProject.create(folder / "study.gcm") as project:
            project.add_import([Item("image", "image", 0, str(image), *size)])
        window.open_project(project.folder)
        page = window.page
        assert page is not None
        page.show_view("mark_landmarks")
        longest_pause(page)
        peaks = [peak_megabytes()]
        longest_pause(page, lambda: page.show_view("outline"))
        peaks.append(peak_megabytes())
        middle = QPoint(*page.canvas.viewport.to_screen(np.array(size) / 2).astype(int))
        QTest.mouseClick(page.canvas, Qt.MouseButton.LeftButton, pos=middle)
        longest_pause(page)
        peaks.append(peak_megabytes())
        length = page.workspace.data.curves[DEFAULT_CURVE].length
        figures = "".join(f"{peak:9.0f}" for peak in peaks)
        print(f"{image.name:<20}{figures}{length:14.3f}", flush=True)


def in_own_process(work: Callable[[Path], None], path: Path) -> None:
    process = multiprocessing.get_context("spawn").Process(target=work, args=(path,))
    process.start()
    process.join()


def main() -> None:
    with scratch_folder() as folder:
        if not sys.argv[1:]:
            in_own_process(make_images, folder)
        print(f"{'Peak MB so far':<20}{'opened':>9}{'Outline':>9}{'picked':>9}{'its length':>14}")
        for image in [Path(name).resolve() for name in sys.argv[1:]] or sorted(folder.iterdir()):
            in_own_process(measure, image)


if __name__ == "__main__":
    main()
