"""Reading MATLAB's .mat files, up to version 7. Only the arrays' sizes say what they hold."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, MarkEntry, PointSet
from gcm_studio.formats.format import Format
from gcm_studio.formats.parsing.numbers import LARGEST
from gcm_studio.formats.shapes.matlab.arrays import (
    MatlabShapes,
    ThreeDimensionalError,
    shapes_in,
    shapes_in_matrix,
    texts,
)
from gcm_studio.formats.shapes.matlab.validation import validate_version_5
from gcm_studio.formats.shapes.matlab.writing import write_mat
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    check_landmarks,
    landmark_name,
    point_or_none,
    renamed_warning,
    unusable,
)
from gcm_studio.formats.source import Source
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.text import counted, distinct, listed, quoted

_Variables = dict[str, NDArray[Any]]
_CURVES = re.compile(r"(curve|outline|contour)s?", re.IGNORECASE)
_LANDMARKS = re.compile(r"(all_?)?landmarks?", re.IGNORECASE)
_ABOUT_SHAPES = ("names", "curve_names", "landmark_names", "closed", "scale", "sliders", "y_up")


def _load(source: Source) -> _Variables:
    from scipy.io.matlab import loadmat, matfile_version

    content = source.read_bytes()
    try:
        with io.BytesIO(content) as file, warnings.catch_warnings(action="ignore"):
            if matfile_version(file)[0] == 1:
                validate_version_5(content, source.path)
            loaded = loadmat(file)
    except NotImplementedError as error:
        raise source.error("it is of version 7.3; save it again with -v7") from error
    except (InputError, CancelledError):
        raise
    except Exception as error:  # scipy has no one class for a damaged file
        raise source.error("it is truncated or damaged, or not a MATLAB file") from error
    return {
        name: value
        for name, value in loaded.items()
        if isinstance(value, np.ndarray) and not name.startswith("__")
    }


def _each(source: Source, variables: _Variables, name: str, count: int) -> list[Any]:
    """The texts or numbers of a variable that has one for each of `count` things, if present."""
    if name not in variables or not variables[name].size:
        return []
    array = variables[name]
    values = array.ravel().tolist() if array.dtype.kind in "biuf" else texts(array)
    if len(values) != count:
        raise source.error(f"{name} holds {counted(len(values), 'value')}, where {count:,} fit")
    return values


def _flags(source: Source, variables: _Variables, name: str, count: int) -> list[bool | None]:
    values = _each(source, variables, name, count)
    return [bool(value) for value in values] if values else [None] * count


def _found(source: Source, variables: _Variables) -> dict[str, MatlabShapes]:
    arrays = {name: array for name, array in variables.items() if name not in _ABOUT_SHAPES}
    found, in_3d = {}, []
    for name, array in arrays.items():
        try:
            if shapes := shapes_in(array, points_first=name == "landmarks"):
                found[name] = shapes
        except ThreeDimensionalError:
            in_3d.append(name)
    if in_3d and not found:
        raise source.error(f"{THREE_D} (in {listed(in_3d)})")
    return found or {n: s for n, array in arrays.items() if (s := shapes_in_matrix(array))}


def _read_variable(
    source: Source, variables: _Variables, name: str, shapes: MatlabShapes
) -> Contents:
    count = len(shapes.points)
    given = [_text(each) for each in _each(source, variables, "names", count)] or shapes.names
    curve_names = [_text(each) for each in _each(source, variables, "curve_names", count)]
    is_curves = bool(_CURVES.fullmatch(name))
    items = given if is_curves and curve_names else distinct(given)
    notes = renamed_warning(source, given, items)
    if shapes.guess:
        notes.append(f"{source.path.name}: {name} was read as {shapes.guess}.")
    for item, points in zip(items, shapes.points, strict=True):
        if (faulty := unusable(points)).size:
            raise source.error(f"point {faulty[0] + 1} of {quoted(item)} is not a usable point")
    scales = [_scale(each) for each in _each(source, variables, "scale", count)] or [None] * count
    upward = _flags(source, variables, "y_up", count)
    entries = {
        item: ItemEntry(item, scale=scale, y_up=y_up)
        for item, scale, y_up in zip(items, scales, upward, strict=True)
    }
    contents = Contents(path=source.path, items=list(entries.values()), warnings=notes)
    named = list(zip(items, shapes.points, strict=True))
    if is_curves:
        closed = _flags(source, variables, "closed", count)
        about = zip(curve_names or [DEFAULT_CURVE] * count, closed, strict=True)
        curves = [CurveEntry(*shape, *more) for shape, more in zip(named, about, strict=True)]
        return replace(contents, curves=curves)
    sets = [PointSet(*shape, usually_landmarks=bool(_LANDMARKS.fullmatch(name))) for shape in named]
    if "landmark_names" in variables:
        return replace(contents, marks=_marks(source, variables, sets))
    return replace(contents, point_sets=sets)


def _marks(source: Source, variables: _Variables, sets: list[PointSet]) -> list[MarkEntry]:
    check_landmarks([len(each.points) for each in sets], source.path)
    marks = []
    for each in sets:
        given = _each(source, variables, "landmark_names", len(each.points))
        given += [""] * (len(each.points) - len(given))
        names = distinct(_text(name) or landmark_name(n) for n, name in enumerate(given))
        for name, place in zip(names, each.points.tolist(), strict=True):
            marks.append(MarkEntry(each.item, name, point_or_none(place)))
    return marks


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _scale(value: str | float) -> float | None:
    return float(value) if not isinstance(value, str) and 0 < value < LARGEST else None


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    for source in sources:
        variables, stem = _load(source), source.path.stem
        found = _found(source, variables)
        if not found:
            held = f", only {listed(variables)}" if variables else ""
            cause = f"{source.path.name} has no coordinates{held}."
            yield Contents(path=source.path, warnings=[cause])
        elif unread := [name for name in variables if name not in (*found, *_ABOUT_SHAPES)]:
            cause = f"Skipped in {source.path.name}, as no 2D points: {listed(unread)}."
            yield Contents(path=source.path, warnings=[cause])
        for name, shapes in found.items():
            # Curves and their landmarks belong to the same items. Other variables are kept apart.
            has_role = _CURVES.fullmatch(name) or _LANDMARKS.fullmatch(name)
            base = stem if has_role or len(found) == 1 else f"{stem} {name}"
            if not shapes.has_names:
                shapes = replace(shapes, names=[f"{base} {n}".strip() for n in shapes.names])
            yield _read_variable(source, variables, name, shapes)


MAT = Format(
    name="mat",
    title="MATLAB .mat",
    suffixes=(".mat",),
    recognises=lambda _: True,
    read=_read,
    write=write_mat,
    subjects=("curves", "landmarks"),
    holds=("names", "scales"),
)
