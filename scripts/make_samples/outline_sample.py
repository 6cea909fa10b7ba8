"""Writes the sample of one shape family: curves, truth, marks, true correspondence, preview."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gcm_studio.project.samples.about import About, ImportStep

from . import files
from .outline import DECIMALS, Family, Specimen, make_specimen

_MARK_COLUMNS = "shape,annotator,landmark,x,y"
_TEAL, _WASH, _AMBER = (20, 150, 160, 255), (20, 150, 160, 46), (235, 140, 20, 255)


def write_outline_sample(
    family: Family, folder: Path, order: int, rng: np.random.Generator
) -> None:
    names = [f"{family.item} {number + 1:02}" for number in range(family.count)]
    shapes = [make_specimen(family, name, rng) for name in names]
    marked = shapes[: -files.LEFT_TO_MARK]
    curves = ((shape.name, *vertex) for shape in shapes for vertex in shape.curve.vertices.tolist())
    marks = _simulated_marks(family, marked, rng) if family.annotators else _exact_marks(marked)
    files.write_table(folder / "curves.csv", "shape,x,y", curves)
    files.write_table(folder / "marks.csv", _MARK_COLUMNS, marks)
    files.write_table(folder / "truth.csv", _MARK_COLUMNS, _exact_marks(shapes))
    files.write_table(folder / "correspondence.csv", "shape,point,position", _true_run(shapes))
    _preview(shapes, family.preview_grid).save(folder / "preview.png", optimize=True)
    about = About(
        title=family.title,
        description=family.description,
        order=order,
        preview="preview.png",
        imports=(
            ImportStep(("curves.csv", "marks.csv"), closed=family.closed),
            ImportStep(("correspondence.csv",), run="true correspondence"),
        ),
        instructions={name: note.instruction for name, note in family.landmarks.items()},
    )
    files.write_about(folder, about)


def _exact_marks(shapes: Sequence[Specimen]) -> Iterator[Sequence[object]]:
    for shape in shapes:
        for landmark, vertex in shape.landmarks.items():
            yield shape.name, files.TRUTH, landmark, *shape.curve.vertices[vertex].tolist()


def _simulated_marks(
    family: Family, shapes: Sequence[Specimen], rng: np.random.Generator
) -> Iterator[Sequence[object]]:
    """Each person has a steadiness, and for each landmark a habit of marking early or late."""
    vagueness = np.array([note.vagueness for note in family.landmarks.values()]) / 100
    unsteadiness = rng.lognormal(0.0, 0.25, (family.annotators, 1))
    habit = rng.normal(0.0, 0.6, (family.annotators, len(vagueness)))
    for shape in shapes:
        true = shape.curve.knots[list(shape.landmarks.values())]
        # A habit is anatomical, so it must not turn round with the order of the vertices.
        knots = shape.curve.knots[shape.knots]
        direction = 1.0 if (knots[1] - knots[0]) % 1.0 < 0.5 else -1.0
        error = vagueness * (habit + unsteadiness * rng.normal(size=habit.shape))
        clicks = shape.curve.at(true + direction * error).round(DECIMALS)
        for person, points in enumerate(clicks.tolist()):
            for landmark, point in zip(shape.landmarks, points, strict=True):
                yield shape.name, files.simulated_name(person), landmark, *point


def _true_run(shapes: Sequence[Specimen]) -> Iterator[Sequence[object]]:
    for shape in shapes:
        for point, position in enumerate(shape.curve.knots[shape.knots].tolist(), start=1):
            yield shape.name, point, round(position, 10)


def _preview(shapes: Sequence[Specimen], grid_size: tuple[int, int]) -> Image.Image:
    """A few shapes with their landmarks, on no background, so that it suits light and dark."""
    fine = 3  # drawn larger and then reduced, for smooth edges
    size = np.array(files.PREVIEW_SIZE) * fine
    grid = np.array(grid_size)
    margin = 18 * fine
    cell = (size - 2 * margin) / grid
    picture = Image.new("RGBA", (int(size[0]), int(size[1])), (*_TEAL[:3], 0))
    pen = ImageDraw.Draw(picture)
    for place, shape in zip(np.ndindex(*grid), shapes, strict=False):
        path = shape.curve.path
        points = path - (path.min(axis=0) + path.max(axis=0)) / 2
        points = points * 0.9 * (cell / np.ptp(path, axis=0)).min()
        points += margin + cell * (np.array(place) + 0.5)
        if shape.curve.closed:
            pen.polygon(points.ravel().tolist(), fill=_WASH)
        pen.line(points.ravel().tolist(), fill=_TEAL, width=3 * fine, joint="curve")
        radius = (5 if len(shape.landmarks) < 30 else 3) * fine
        for vertex in shape.landmarks.values():
            pen.circle(points[vertex].tolist(), radius, fill=_AMBER)
    return picture.reduce(fine)
