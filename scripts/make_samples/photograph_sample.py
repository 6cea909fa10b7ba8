"""Writes the sample of wings: photographs, truth, and simulated marks on five seeds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.samples.about import About, ImportStep

from . import files
from .wings import LANDMARKS, wing_photograph

_COUNT, _SEEDS = 20, 5
_SIZE = (720, 480)
_MIRRORED = (8, 13, 17)
_SCATTER = 0.5  # the SD of a simulated click, in pixels
_BAR = (40, 450, 289, 453)  # the first and last pixels of a scale bar, on the first photograph
_MARK_COLUMNS = "shape,annotator,landmark,x,y"


def write_photograph_sample(folder: Path, order: int, rng: np.random.Generator) -> None:
    wings = {
        f"wing_{number + 1:02}.jpg": wing_photograph(seed, _SIZE, mirrored=number in _MIRRORED)
        for number, seed in enumerate(rng.integers(2**32, size=_COUNT).tolist())
    }
    (folder / "images").mkdir(exist_ok=True)
    truth: list[Sequence[object]] = []
    marks: list[Sequence[object]] = []
    for number, (name, wing) in enumerate(wings.items()):
        image = Image.fromarray(wing.pixels)
        if number == 0:
            _draw_scale_bar(image)
        image.save(folder / "images" / name, quality=72, optimize=True)
        truth += _rows(name, files.TRUTH, wing.points)
        if number < _SEEDS:
            marks += _rows(name, files.simulated_name(0), rng.normal(wing.points, _SCATTER))
    files.write_table(folder / "truth.csv", _MARK_COLUMNS, truth)
    files.write_table(folder / "marks.csv", _MARK_COLUMNS, marks)
    _preview(int(rng.integers(2**32))).save(folder / "preview.jpg", quality=80, optimize=True)
    about = About(
        title="Wings",
        description="20 synthetic photographs. Five have simulated marks, and the program proposes "
        "the landmarks of the rest.",
        order=order,
        preview="preview.jpg",
        imports=(ImportStep(("images", "marks.csv")),),
        instructions=LANDMARKS,
        proposes=True,
    )
    files.write_about(folder, about)


def _draw_scale_bar(image: Image.Image) -> None:
    pen = ImageDraw.Draw(image)
    left, top, right, _ = _BAR
    pen.rectangle(_BAR, fill="black")
    pen.text(((left + right) / 2, top - 6), "1 mm", fill="black", anchor="ms", font_size=18)


def _rows(image: str, annotator: str, points: Floats) -> Iterator[Sequence[object]]:
    for landmark, point in zip(LANDMARKS, points.round(2).tolist(), strict=True):
        yield image, annotator, landmark, *point


def _preview(seed: int) -> Image.Image:
    """One more wing, level, for a card of double width."""
    fine = 2  # drawn larger and then reduced, for smooth edges
    wing = wing_photograph(seed, (fine * 840, fine * 360), turn=0)
    image = Image.fromarray(wing.pixels)
    pen = ImageDraw.Draw(image)
    for point in wing.points.tolist():
        pen.circle(point, 9 * fine, fill=(20, 150, 160), outline="white", width=2 * fine)
    return image.reduce(fine)
