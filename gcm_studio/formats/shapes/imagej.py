"""ImageJ's regions of interest: a .roi file, or the ROI Manager's zip of them."""

import io
import logging
import re
import struct
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, PointSet
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.shapes.point_rows import THREE_D, numbered_marks, unusable
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import distinct, listed, quoted

_CLOSED = {"polygon": True, "freehand": True, "traced": True}
_CLOSED |= {"polyline": False, "freeline": False, "line": False}
_SAMPLES_A_PIECE, _SAMPLES = 32, 4000  # of a spline, at most
_SET_IN_NAME = re.compile(r"[_ .-]*roi[_ -]?set[_ .-]*", re.IGNORECASE)
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)

logging.getLogger("roifile").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class _Roi:
    name: str
    kind: str
    points: Floats
    plane: int  # the slice or frame of a stack; 0 for all
    counters: int  # among which a multi-point selection's points are divided


def _is_roi(member: str) -> bool:
    return member.lower().endswith(".roi") and not PurePosixPath(member).name.startswith(".")


def _recognises(source: Source) -> bool:
    if source.suffix == ".roi":
        return True
    try:
        with zipfile.ZipFile(source.path) as archive:
            return any(map(_is_roi, archive.namelist()))
    except (OSError, *_BROKEN_ZIP):
        return False


def _members(source: Source) -> list[tuple[str, bytes]]:
    content = source.read_bytes()
    if source.suffix != ".zip":
        return [(source.path.stem, content)]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if _is_roi(each.filename)]
            size = sum(each.file_size for each in members)
            limits.ROIS.check(len(members), source.path)
            limits.UNPACKED_SIZE.check(size / limits.MEGABYTE, source.path)
            if any(
                m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
            ):
                raise source.error("it is not packed as ImageJ packs; unpack it, and import that")
            return [(PurePosixPath(m.filename).stem, _unpacked(archive, m)) for m in members]
    except _BROKEN_ZIP as error:
        raise source.error("the zip is damaged, truncated or locked") from error


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # and no more, if the stated size is false


def _region(source: Source, name: str, content: bytes) -> _Roi:
    from roifile import ROI_OPTIONS, ImagejRoi

    try:
        roi = ImagejRoi.frombytes(content)
        kind = "composite" if roi.composite else roi.roitype.name.lower()
        has_points = kind == "point" or kind in _CLOSED
        points = np.array(roi.coordinates() if has_points else (), dtype=np.float64).reshape(-1, 2)
    except (ValueError, TypeError, struct.error) as error:
        raise source.error(f"{quoted(name)} is not an ImageJ ROI, or is truncated") from error
    if unusable(points).size or np.isnan(points).any():
        raise source.error(f"{quoted(name)} has coordinates that are not numbers")
    if roi.counter_positions is not None and len(set(roi.counter_positions.tolist()) - {0}) > 1:
        raise source.error(f"{THREE_D}: those of {quoted(name)} lie on several slices")
    if kind in _CLOSED and roi.options & ROI_OPTIONS.SPLINE_FIT:
        points = _spline(points, closed=_CLOSED[kind])
    counters = 1 if roi.counters is None else len(set(roi.counters.tolist()))
    return _Roi(name, kind, points, roi.position or roi.z_position or roi.t_position, counters)


def _spline(knots: Floats, *, closed: bool) -> Floats:
    """The curve that ImageJ fits through knots: a cubic spline in the roots of their distances."""
    from scipy.interpolate import CubicSpline

    path = np.vstack([knots, knots[:1]]) if closed else knots
    path = path[np.diff(path, axis=0, prepend=np.nan).any(axis=1)]
    if len(path) < 3:
        return knots
    steps = np.maximum(np.hypot(*np.diff(path, axis=0).T) ** 0.5, 1e-3)
    times = np.concatenate([[0.0], steps.cumsum()])
    spline = CubicSpline(times, path, bc_type="periodic" if closed else "natural")
    samples = max(1, min(_SAMPLES_A_PIECE, _SAMPLES // len(steps)))
    points: Floats = spline(np.linspace(times[:-1], times[1:], samples, endpoint=False).T.ravel())
    return points if closed else np.vstack([points, path[-1:]])


def _by_specimen(image: str, regions: list[_Roi]) -> dict[str, list[_Roi]]:
    """The ROIs of each specimen: one specimen if there are landmarks, or else one per ROI."""
    lists = sum(region.kind == "point" and len(region.points) > 1 for region in regions)
    has_points = any(region.kind == "point" for region in regions)
    if len(regions) == 1 or (has_points and lists <= 1):
        return {image: regions}
    names = distinct(f"{image} {region.name}" for region in regions)
    return {name: [region] for name, region in zip(names, regions, strict=True)}


def _by_plane(source: Source, image: str, regions: list[_Roi]) -> dict[str, list[_Roi]]:
    """The regions of each plane of a stack, with those that lie on all planes."""
    planes: dict[int, list[_Roi]] = {n: [] for n in sorted({r.plane for r in regions} - {0})}
    if len(planes) < 2:
        return {image: regions}
    limits.ROIS.check(sum(1 if r.plane else len(planes) for r in regions), source.path)
    for region in regions:
        for plane in [region.plane] if region.plane else planes:
            planes[plane].append(region)
    return {f"{image} {plane}": own for plane, own in planes.items()}


def _read(source: Source) -> Contents:
    found = [_region(source, name, content) for name, content in cancellable(_members(source))]
    skipped = Counter(region.kind for region in found if not len(region.points))
    kinds = listed(f"{kind} ({number})" for kind, number in skipped.items())
    regions = [region for region in found if len(region.points)]
    if not regions:
        only = f", only {kinds}" if kinds else ""
        raise source.error(f"it has no coordinates of curves or points{only}")
    image = _SET_IN_NAME.sub(" ", source.path.stem).strip() or source.path.absolute().parent.name
    items, curves, sets = [], [], []
    for plane_name, group in _by_plane(source, image, regions).items():
        for item, own in _by_specimen(plane_name, group).items():
            items.append(ItemEntry(item, image_name=plane_name, y_up=False))
            traces = [region for region in own if region.kind != "point"]
            for name, trace in zip(distinct(r.name for r in traces), traces, strict=True):
                curve = CurveEntry(item, trace.points, closed=_CLOSED[trace.kind])
                curves.append(replace(curve, name=name) if len(traces) > 1 else curve)
            if points := [region.points for region in own if region.kind == "point"]:
                sets.append(PointSet(item, np.vstack(points)))
    file = source.path.name
    warnings = [f"Skipped in {file}, as no curves: {kinds}."] if skipped else []
    if any(region.counters > 1 for region in regions):
        warnings.append(f"Not read in {file}: the points' counters. All are landmarks, in order.")
    return Contents(
        path=source.path,
        items=items,
        curves=curves,
        marks=numbered_marks(sets, source.path),
        numbered=True,
        warnings=warnings,
    )


IMAGEJ = Format(
    name="imagej",
    title="ImageJ ROI",
    suffixes=(".roi", ".zip"),
    recognises=_recognises,
    read=one_by_one(_read),
)
