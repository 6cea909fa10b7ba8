"""Writes one sample of outlines: curves, truth, marks, true correspondence and preview."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gcm_studio.project.samples.about import About, ImportStep

from . import files
from .outline import DECIMALS, Family, Specimen, make_specimen

_MARK_COLUMNS = "shape,annotator,landmark,x,y"
_MODEL_SCATTER = 0.001  # of the outline's length, in x and in y
_TEAL, _WASH, _AMBER = (20, 150, 160, 255), (20, 150, 160, 46), (235, 140, 20, 255)


def write_outline_sample(
    family: Family, folder: Path, order: int, rng: np.random.Generator
) -> None:
    names = [f"{family.item} {number + 1:02}" for number in range(family.count)]
    specimens = [make_specimen(family, name, rng) for name in names]
    marked = specimens[: -files.LEFT_TO_MARK]
    curves = (
        (specimen.name, *vertex)
        for specimen in specimens
        for vertex in specimen.curve.vertices.tolist()
    )
    marks = _simulated_marks(family, marked, rng) if family.annotators else _exact_marks(marked)
    files.write_table(folder / "curves.csv", "shape,x,y", curves)
    files.write_table(folder / "marks.csv", _MARK_COLUMNS, marks)
    files.write_table(folder / "truth.csv", _MARK_COLUMNS, _exact_marks(specimens))
    files.write_table(folder / "correspondence.csv", "shape,point,position", _true_run(specimens))
    _preview(specimens, family.preview_grid).save(folder / "preview.png", optimize=True)
    imports = [
        ImportStep(("curves.csv", "marks.csv"), closed=family.closed),
        ImportStep(("correspondence.csv",), run="true correspondence"),
    ]
    if family.annotators:
        predictions = _simulated_predictions(specimens, rng)
        files.write_table(folder / "predictions.csv", "shape,landmark,x,y", predictions)
        imports.append(ImportStep(("predictions.csv",), run="simulated model"))
    about = About(
        title=family.title,
        description=family.description,
        order=order,
        preview="preview.png",
        imports=tuple(imports),
        instructions={name: note.instruction for name, note in family.landmarks.items()},
    )
    files.write_about(folder, about)


def _exact_marks(specimens: Sequence[Specimen]) -> Iterator[Sequence[object]]:
    for specimen in specimens:
        for landmark, vertex in specimen.landmarks.items():
            yield specimen.name, files.TRUTH, landmark, *specimen.curve.vertices[vertex].tolist()


def _simulated_marks(
    family: Family, specimens: Sequence[Specimen], rng: np.random.Generator
) -> Iterator[Sequence[object]]:
    """Each annotator has a steadiness, and for each landmark a habit of marking early or late."""
    vagueness = np.array([note.vagueness for note in family.landmarks.values()]) / 100
    unsteadiness = rng.lognormal(0.0, 0.25, (family.annotators, 1))
    habit = rng.normal(0.0, 0.6, (family.annotators, len(vagueness)))
    for specimen in specimens:
        true = specimen.curve.knots[list(specimen.landmarks.values())]
        # A habit is anatomical, so it must not turn round with the order of the vertices.
        knots = specimen.curve.knots[specimen.knots]
        direction = 1.0 if (knots[1] - knots[0]) % 1.0 < 0.5 else -1.0
        error = vagueness * (habit + unsteadiness * rng.normal(size=habit.shape))
        clicks = specimen.curve.at(true + direction * error).round(DECIMALS)
        for annotator, points in enumerate(clicks.tolist()):
            for landmark, point in zip(specimen.landmarks, points, strict=True):
                yield specimen.name, files.simulated_name(annotator), landmark, *point


def _simulated_predictions(
    specimens: Sequence[Specimen], rng: np.random.Generator
) -> Iterator[Sequence[object]]:
    """The same scatter on every landmark, a bias on one, one swap and one missing point."""
    for number, specimen in enumerate(specimens):
        scatter = _MODEL_SCATTER * specimen.curve.length
        points = rng.normal(specimen.curve.vertices[list(specimen.landmarks.values())], scatter)
        points[2] += (3 * scatter, 0)
        if number == 4:
            points[[9, 10]] = points[[10, 9]]
        rows = list(zip(specimen.landmarks, points.round(DECIMALS).tolist(), strict=True))
        for landmark, point in rows[: -1 if number == 7 else None]:
            yield specimen.name, landmark, *point


def _true_run(specimens: Sequence[Specimen]) -> Iterator[Sequence[object]]:
    for specimen in specimens:
        for point, position in enumerate(specimen.curve.knots[specimen.knots].tolist(), start=1):
            yield specimen.name, point, round(position, 10)


def _preview(specimens: Sequence[Specimen], grid_size: tuple[int, int]) -> Image.Image:
    """A few specimens with their landmarks, on no background, so that it suits light and dark."""
    fine = 3  # drawn larger and then reduced, for smooth edges
    size = np.array(files.PREVIEW_SIZE) * fine
    grid = np.array(grid_size)
    margin = 18 * fine
    cell = (size - 2 * margin) / grid
    image = Image.new("RGBA", (int(size[0]), int(size[1])), (*_TEAL[:3], 0))
    pen = ImageDraw.Draw(image)
    for place, specimen in zip(np.ndindex(*grid), specimens, strict=False):
        path = specimen.curve.path
        points = path - (path.min(axis=0) + path.max(axis=0)) / 2
        points = points * 0.9 * (cell / np.ptp(path, axis=0)).min()
        points += margin + cell * (np.array(place) + 0.5)
        if specimen.curve.closed:
            pen.polygon(points.ravel().tolist(), fill=_WASH)
        pen.line(points.ravel().tolist(), fill=_TEAL, width=3 * fine, joint="curve")
        radius = (5 if len(specimen.landmarks) < 30 else 3) * fine
        for vertex in specimen.landmarks.values():
            pen.circle(points[vertex].tolist(), radius, fill=_AMBER)
    return image.reduce(fine)
