"""The numbers that files write in place of an absent landmark, such as -999."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.contents import PointSet
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, listed

CODES = (-1.0, -9.0, -99.0, -999.0, -9999.0, -99999.0, 999.0, 9999.0, 99999.0)
TPS_CODES = tuple(code for code in CODES if code != -1)  # -1 is judged by `without_skipped`


def without_missing_codes(
    configurations: Sequence[Floats],
    names: Sequence[str],
    file: str,
    codes: Sequence[float] = CODES,
) -> tuple[list[Floats], list[str]]:
    """One file's configurations (m, 2) with NaN for each missing-value code, and warnings.

    A point is a code if x and y both equal one of `codes`, far outside every other point: by
    half their extent or, for a negative code, on the other side of 0 from all of them.

    >>> points, warnings = without_missing_codes([np.array([[3, 4], [-999, -999]])], ["a"], "f")
    >>> points[0].tolist(), warnings
    ([[3.0, 4.0], [nan, nan]], ['In f, -999 -999 was read as absent: 1 landmark, on a.'])
    """
    every = np.vstack([np.empty((0, 2)), *configurations])
    suspected = (every[:, 0] == every[:, 1]) & np.isin(every[:, 0], codes)
    others = every[~suspected & ~np.isnan(every).any(axis=1)]
    cleaned, warnings = list(configurations), []
    for code in np.unique(every[suspected, 0]).tolist():
        if not _is_far_outside(code, others):
            continue
        coded = [(points == code).all(axis=1) for points in cleaned]
        pairs = zip(coded, cleaned, strict=True)
        cleaned = [np.where(rows[:, None], np.nan, points) for rows, points in pairs]
        count = counted(sum(int(rows.sum()) for rows in coded), "landmark")
        where = listed(name for name, rows in zip(names, coded, strict=True) if rows.any())
        warnings.append(f"In {file}, {code:g} {code:g} was read as absent: {count}, on {where}.")
    return cleaned, warnings


def without_skipped(points: Floats, *, has_image: bool) -> Floats:
    """Points with tpsDig's -1 -1 as NaN. Among other negative values it is a real point."""
    skipped = (points == -1).all(axis=1)
    if not has_image and (points[~skipped] < 0).any():
        return points
    return np.where(skipped[:, None], np.nan, points)


def is_undigitised(points: Floats) -> bool:
    """Whether a TPS specimen is all zeros, as geomorph's digitize2d starts each one."""
    return len(points) > 1 and not points.any()


def without_missing_codes_in(
    sets: Sequence[PointSet], file: str, codes: Sequence[float] = CODES
) -> tuple[list[PointSet], list[str]]:
    """As `without_missing_codes`, for point sets."""
    given, names = [each.points for each in sets], [each.item for each in sets]
    points, warnings = without_missing_codes(given, names, file, codes)
    return [replace(each, points=own) for each, own in zip(sets, points, strict=True)], warnings


def mistaken_for_absent(points: Floats, read: Sequence[Floats], names: Sequence[str]) -> list[str]:
    """A writer's warning of real points (n, m, 2) that its reader would give as NaN."""
    lost = (np.isnan(read) & ~np.isnan(points)).any(axis=(1, 2))
    where = listed(names[row] for row in np.flatnonzero(lost).tolist())
    cause = "Some points equal a code for a missing value, and would be read back as absent"
    return [f"{cause}: on {where}."] if where else []


def _is_far_outside(code: float, others: Floats) -> bool:
    if not len(others) or code < 0 <= others.min():
        return True
    low, high = others.min(), others.max()
    return bool(max(low - code, code - high) > (high - low) / 2)
