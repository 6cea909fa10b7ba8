"""Arrays as the `Contents` of an import. Each error begins with the name of its argument."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, MarkEntry, PointsEntry
from gcm_studio.formats.shapes.point_rows import landmark_name, point_or_none
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.arrays.arguments import as_list, as_numbers
from gcm_studio.project.importing import ImportOptions, ImportPlan
from gcm_studio.project.importing.plan import plan_contents, store_planned
from gcm_studio.project.importing.validation import validated
from gcm_studio.text import listed, plain_name, quoted

SOURCE = Path("arrays")  # stands for the file in messages


@dataclass(frozen=True, kw_only=True)
class GivenArrays:
    """The arguments of `Project.import_arrays`, not yet checked."""

    specimens: Any
    landmarks: Any
    names: Any
    curves: Any
    curve: Any
    closed: Any
    correspondence: Any
    scales: Any
    fields: Any
    y_up: bool | None


def import_arrays(folder: Path, given: GivenArrays, options: ImportOptions) -> ImportPlan:
    """Import into the project in `folder`, which is made if need be. Raises StudioError."""
    contents = _contents(given)
    if contents.correspondence and not (options.run or "").strip():
        raise StudioError("run: a correspondence needs a name.")
    return store_planned(folder, lambda study: plan_contents(study, folder, contents, options))


def _contents(given: GivenArrays) -> Contents:
    specimens = _names("specimens", given.specimens)
    parts = (given.landmarks, given.curves, given.correspondence, given.scales, given.fields)
    if all(part is None for part in parts):
        raise StudioError("Give landmarks, curves, correspondence, scales or fields to import.")
    if given.names is not None and given.landmarks is None:
        raise StudioError("names: these name the landmarks, and no landmarks were given.")
    curve = None if given.curve is None else _names("curve", [given.curve])[0]
    scales, fields = _scales(given.scales, specimens), _fields(given.fields, specimens)
    items = [
        ItemEntry(name, scale=scale, y_up=given.y_up, fields=own)
        for name, scale, own in zip(specimens, scales, fields, strict=True)
    ]
    contents = Contents(
        path=SOURCE,
        items=items,
        marks=_marks(given, specimens),
        numbered=given.names is None,
        curves=_curves(given, specimens, curve),
        correspondence=_correspondence(given.correspondence, specimens, curve),
    )
    return validated(contents)


def _names(argument: str, values: Any) -> list[str]:
    given = as_list(argument, values)
    names = [str(one).strip() if isinstance(one, str | int | np.integer) else "" for one in given]
    if not names or not all(names):
        raise StudioError(f"{argument}: each must be a name, as text that is not empty.")
    if twice := [name for name, uses in Counter(map(plain_name, names)).items() if uses > 1]:
        raise StudioError(f"{argument}: these come more than once: {listed(twice)}.")
    return names


def _wrong_shape(argument: str, array: Floats, count: int, wanted: str) -> StudioError:
    hint = ""
    if array.shape[1:] == (2, count):
        hint = " For geomorph's order, (points, 2, specimens), use .transpose(2, 0, 1)."
    return StudioError(f"{argument}: its shape is {array.shape}, and must be {wanted}.{hint}")


def _marks(given: GivenArrays, specimens: list[str]) -> list[MarkEntry]:
    if given.landmarks is None:
        return []
    points, count = as_numbers("landmarks", given.landmarks), len(specimens)
    if points.ndim != 3 or points.shape[::2] != (count, 2) or not points.size:
        raise _wrong_shape("landmarks", points, count, f"({count} specimens, points, 2)")
    if len(halves := np.argwhere(np.isnan(points).sum(axis=2) == 1)):
        row, column = halves[0].tolist()
        raise StudioError(f"landmarks: only one of x and y is NaN at [{row}, {column}].")
    numbered = map(landmark_name, range(points.shape[1]))
    names = list(numbered) if given.names is None else _names("names", given.names)
    if len(names) != points.shape[1]:
        raise StudioError(f"names: there are {len(names):,}, but {points.shape[1]:,} landmarks.")
    return [
        MarkEntry(specimen, name, point_or_none(point))
        for specimen, own in zip(specimens, points.tolist(), strict=True)
        for name, point in zip(names, own, strict=True)
    ]


def _curves(given: GivenArrays, specimens: list[str], name: str | None) -> list[CurveEntry]:
    if given.curves is None:
        return []
    is_one = isinstance(given.closed, bool | np.bool_ | None)
    ends = [given.closed] * len(specimens) if is_one else as_list("closed", given.closed, specimens)
    if not all(isinstance(closed, bool | np.bool_) for closed in ends):
        raise StudioError("closed: say True or False, for all the curves or for each.")
    entries = []
    for row, own in enumerate(as_list("curves", given.curves, specimens)):
        if own is not None:
            try:
                curve = Curve(as_numbers(f"curves[{row}]", own), closed=bool(ends[row]))
            except ValueError as error:
                raise StudioError(f"curves[{row}]: it {error}.") from None
            entry = CurveEntry(
                specimens[row], curve.vertices, name or CurveEntry.name, curve.closed
            )
            entries.append(entry)
    return entries


def _correspondence(values: Any, specimens: list[str], curve: str | None) -> list[PointsEntry]:
    if values is None:
        return []
    array, count = as_numbers("correspondence", values), len(specimens)
    if (
        array.ndim < 2
        or array.shape[2:] not in ((), (2,))
        or len(array) != count
        or array.shape[1] < 2
    ):
        wanted = f"({count} specimens, points, 2) or, for positions, ({count} specimens, points)"
        raise _wrong_shape("correspondence", array, count, wanted)
    if np.isnan(array).any():
        raise StudioError("correspondence: it holds NaN, and every specimen needs every point.")
    rows = zip(specimens, array, strict=True)
    if array.ndim == 3:
        return [PointsEntry(name, curve, points=own) for name, own in rows]
    if array.min() < 0 or array.max() > 1:
        raise StudioError("correspondence: a position is a fraction of length, from 0 to 1.")
    return [PointsEntry(name, curve, positions=own) for name, own in rows]


def _scales(values: Any, specimens: list[str]) -> list[float | None]:
    scales = as_numbers("scales", np.nan if values is None else values)
    if scales.shape not in ((), (len(specimens),)):
        raise StudioError(
            f"scales: give one number, or one for each of {len(specimens):,} specimens."
        )
    if (scales <= 0).any():
        raise StudioError("scales: millimetres a pixel must be above zero, or NaN if unknown.")
    return [None if np.isnan(s) else s for s in np.broadcast_to(scales, len(specimens)).tolist()]


def _fields(fields: Any, specimens: list[str]) -> list[dict[str, str]]:
    if not isinstance(fields, Mapping | None):
        raise StudioError('fields: give a mapping of lists, such as {"sex": ["f", "m"]}.')
    rows: list[dict[str, str]] = [{} for _ in specimens]
    if not fields:
        return rows
    for name, given in zip(_names("fields", list(fields)), fields.values(), strict=True):
        values = as_list(f"fields[{quoted(name)}]", given, specimens)
        for own, value in zip(rows, values, strict=True):
            if value is not None and not (
                isinstance(value, float | np.floating) and np.isnan(value)
            ):
                own[name] = str(value)
    return rows
