"""Writes the image sample: images, truth, three simulated annotators, two detectors' output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from gcm_studio.project.samples.about import About, ImportStep

from . import files
from .detectors import DETECTORS
from .scenes import HEIGHT, WIDTH, Scene, make_scene

_COUNT = 24
_DIFFICULT_BELOW = 0.45  # the visible share
_BOX_COLUMNS = "image,annotator,class,xmin,ymin,xmax,ymax,difficult"
_MISTAKEN_FOR = {"lemon": "lime", "lime": "lemon", "apple": "orange", "plum": "apple"}


@dataclass(frozen=True)
class _Habits:
    padding: float  # pixels left round each object
    scatter: float  # SD of an edge, in pixels
    slips: float  # the chance of missing a plain object, and that of mistaking its class


_ANNOTATORS = (_Habits(0.5, 1.2, 0.01), _Habits(3.0, 2.0, 0.03), _Habits(-1.5, 2.8, 0.06))


def write_image_sample(folder: Path, order: int, rng: np.random.Generator) -> None:
    scenes = {f"table_{number + 1:02}.jpg": make_scene(rng) for number in range(_COUNT)}
    (folder / "images").mkdir(exist_ok=True)
    for name, scene in scenes.items():
        Image.fromarray(scene.pixels).save(folder / "images" / name, quality=86, optimize=True)
    truth = (
        (name, files.TRUTH, f.label, *f.corners.tolist(), int(f.visible < _DIFFICULT_BELOW))
        for name, scene in scenes.items()
        for f in scene.fruit
    )
    files.write_table(folder / "truth.csv", _BOX_COLUMNS, truth)
    marked = list(scenes.items())[: -files.LEFT_TO_MARK]
    boxes = (row for name, scene in marked for row in _simulated_boxes(name, scene, rng))
    files.write_table(folder / "boxes.csv", _BOX_COLUMNS, boxes)

    steps = [ImportStep(("images", "boxes.csv"))]
    for run, detect in DETECTORS.items():
        rows = []
        for name in scenes:
            with Image.open(folder / "images" / name) as photo:
                for found in detect(photo):
                    corners = found.corners.round(1).tolist()
                    rows.append((name, found.label, *corners, round(found.score, 4)))
        table = f"{run.replace(' ', '_')}.csv"
        files.write_table(folder / table, "image,class,xmin,ymin,xmax,ymax,score", rows)
        steps.append(ImportStep((table,), run=run))

    _preview(next(iter(scenes.values()))).save(folder / "preview.jpg", quality=88)
    description = "24 synthetic images, boxed by three simulated annotators and two detectors."
    files.write_about(folder, About("Fruit", description, order, "preview.jpg", tuple(steps)))


def _simulated_boxes(
    image: str, scene: Scene, rng: np.random.Generator
) -> Iterator[Sequence[object]]:
    """The more of a fruit is hidden, the likelier it is missed and the looser its box."""
    for annotator, habits in enumerate(_ANNOTATORS):
        for fruit in scene.fruit:
            hidden = 1.0 - fruit.visible
            if rng.random() < habits.slips + 1.3 * hidden**2:
                continue
            mistaken = rng.random() < habits.slips
            label = _MISTAKEN_FOR.get(fruit.label, fruit.label) if mistaken else fruit.label
            corners = fruit.corners + habits.padding * np.array([-1, -1, 1, 1])
            corners += rng.normal(0.0, habits.scatter * (1 + 2 * hidden), 4)
            corners = corners.clip(0, [WIDTH, HEIGHT, WIDTH, HEIGHT]).round(1)
            if (corners[2:] - corners[:2]).min() > 4:
                difficult = int(fruit.visible < _DIFFICULT_BELOW)
                yield image, files.simulated_name(annotator), label, *corners.tolist(), difficult


def _preview(scene: Scene) -> Image.Image:
    image = Image.fromarray(scene.pixels)
    pen = ImageDraw.Draw(image)
    for fruit in scene.fruit:
        pen.rectangle(fruit.corners.tolist(), outline=(10, 125, 140), width=4)
    return ImageOps.fit(image, files.PREVIEW_SIZE, Image.Resampling.LANCZOS)
