"""The ways in which MATLAB programs lay shapes out in one variable."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.formats.parsing.numbers import LARGEST
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted

_Array = NDArray[Any]
_NAME_FIELDS = ("name", "id", "filename")


class ThreeDimensionalError(Exception):
    """The variable holds 3D points."""


@dataclass(frozen=True)
class MatlabShapes:
    points: list[Floats]  # (n, 2) each
    names: list[str]  # or else their places in the variable
    has_names: bool = False
    guess: str = ""  # how a layout was read that only the values hint at


def texts(array: _Array) -> list[str]:
    """The strings of a cell array, or the rows of a character matrix."""
    if array.dtype.kind == "U":
        return [text.strip() for text in array.ravel().tolist()]
    return ["".join(map(str, np.ravel(cell).tolist())).strip() for cell in array.ravel()]


def _is_numeric(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "iufc" and array.size > 1


def _shape(array: _Array) -> Floats | None:
    """One shape from n×2 or 2×n numbers, or from a vector of complex ones."""
    if not _is_numeric(array) or array.ndim != 2:
        return None
    if array.dtype.kind == "c":
        return (
            np.column_stack([array.real.ravel(), array.imag.ravel()]) if 1 in array.shape else None
        )
    if 2 in array.shape:
        return np.array(array if array.shape[1] == 2 else array.T, dtype=np.float64)
    if min(array.shape) == 3:
        raise ThreeDimensionalError
    return None


def _places(size: tuple[int, ...]) -> list[str]:
    """
    >>> _places((1, 2)), _places((2, 2)), _places((1, 1))
    (['1', '2'], ['1-1', '1-2', '2-1', '2-2'], [''])
    """
    long = [length for length in size if length > 1]
    return ["-".join(str(index + 1) for index in place) for place in np.ndindex(*long)]


def _in_cells(cells: _Array) -> MatlabShapes | None:
    found = [
        (p, _shape(c)) for p, c in zip(_places(cells.shape), cells.flat, strict=True) if np.size(c)
    ]
    shapes = {place: shape for place, shape in found if shape is not None}
    if not shapes or len(shapes) < len(found):
        return None
    return MatlabShapes(list(shapes.values()), list(shapes))


def _in_structs(structs: _Array) -> MatlabShapes | None:
    """From fields x and y, or else from the first field that holds points."""
    fields = {name.lower(): structs[name] for name in structs.dtype.names or ()}
    if {"x", "y", "z"} <= fields.keys():
        raise ThreeDimensionalError
    candidates = list(fields.values())
    if {"x", "y"} <= fields.keys():
        candidates = [np.empty(structs.shape, dtype=np.object_)]
        for place in np.ndindex(*structs.shape):
            x, y = fields["x"][place], fields["y"][place]
            if not (_is_numeric(x) and _is_numeric(y) and x.size == y.size):
                return None
            candidates[0][place] = np.column_stack([x.ravel(), y.ravel()])
    shapes = next(filter(None, map(_in_cells, candidates)), None)
    names = next((texts(fields[name]) for name in _NAME_FIELDS if name in fields), [])
    if shapes and len(names) == len(shapes.points) and all(names):
        return MatlabShapes(shapes.points, names, has_names=True)
    return shapes


def _in_stack(stack: _Array, points_first: bool) -> MatlabShapes | None:
    """Shapes from a 3D array: k×2×n (geomorph), 2×k×n (elastic analysis) or n×k×2 (numpy)."""
    for axis, order in ((1, (2, 0, 1)), (0, (2, 1, 0)), (2, (0, 1, 2))):
        if stack.shape[axis] == 2:
            points = list(np.array(stack.transpose(order), dtype=np.float64))
            return MatlabShapes(points, _places((len(points),)))
        if stack.shape[axis] == 3 and (axis == 1 or not points_first):
            raise ThreeDimensionalError
    return None


def shapes_in(array: _Array, *, points_first: bool) -> MatlabShapes | None:
    """The shapes of a variable whose size shows its layout. Raises ThreeDimensionalError."""
    if not array.size:
        return None
    if array.dtype.names:
        return _in_structs(array)
    if array.dtype.kind == "O":
        return _in_cells(array)
    if array.ndim == 3 and array.dtype.kind in "iuf":
        return _in_stack(array, points_first)
    if array.size <= 2 and not points_first:  # a size or a range, more likely than a shape
        return None
    shape = _shape(array)
    return None if shape is None else MatlabShapes([shape], [""])


def shapes_in_matrix(matrix: _Array) -> MatlabShapes | None:
    """A matrix with a shape in each column or row, as x1 y1 x2 y2… or as x1 x2… y1 y2….

    Shapes differ less from each other than a shape's coordinates do, and the wrong pairing of
    coordinates makes a longer path through the points.
    """
    if matrix.dtype.kind not in "iuf" or matrix.ndim != 2 or min(matrix.shape) < 4:
        return None
    values = matrix.astype(np.float64)
    known = np.ma.masked_invalid(values).clip(-LARGEST, LARGEST)
    by_column = bool(known.var(axis=1).mean() <= known.var(axis=0).mean())
    rows = values.T if by_column else values
    if rows.shape[1] % 2:
        return None
    pairings = {
        "x1 y1 x2 y2…": rows.reshape(len(rows), -1, 2),
        "x1 x2… y1 y2…": rows.reshape(len(rows), 2, -1).transpose(0, 2, 1),
    }
    order = min(pairings, key=lambda name: _path_length(pairings[name]))
    line = "column" if by_column else "row"
    guess = f"{counted(len(rows), 'specimen')}, each a {line} of {order} Check that they look right"
    return MatlabShapes(list(pairings[order]), _places((len(rows),)), guess=guess)


def _path_length(shapes: Floats) -> float:
    steps = np.diff(np.where(np.abs(shapes) < LARGEST, shapes, np.nan), axis=1)
    return float(np.nansum(np.hypot(steps[..., 0], steps[..., 1])))
