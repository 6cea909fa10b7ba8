"""Writes TPS files, as geomorph's `readland.tps` and tpsDig read them."""

import re
from collections import defaultdict

import numpy as np

from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.configurations import configurations_of, plain_number, sliders
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, listed

_BREAKS_A_LINE = re.compile(r"[=\x00-\x1f\x85\u2028\u2029]")


def write_tps(contents: Contents) -> Written:
    """Write curves or landmarks, never both: geomorph needs equal numbers of curve points."""
    if contents.curves:
        return _curves(contents)
    table, lines = configurations_of(contents), []
    points = table.points
    warnings = _warnings(list(table.items))
    if missing := int(np.isnan(points[..., 0]).sum()):
        # -1 -1 is the custom, but among negative coordinates it would be a place like any other.
        if (points < 0).any():
            how = "NaN NaN"
        else:
            points, how = np.nan_to_num(points, nan=-1.0), "-1 -1. In geomorph, add negNA = TRUE"
        warnings.append(f"{counted(missing, 'absent or unplaced landmark')} written as {how}.")
    for item, own in zip(table.items, points, strict=True):
        lines += [f"LM={len(own)}", *_rows(own), *_fields(item)]
    sliding = sliders(table.nodes)
    beside = {".sliders.csv": table_bytes(sliding)} if sliding["slide"] else {}
    return Written(_encoded(lines), warnings, beside)


def _curves(contents: Contents) -> Written:
    by_item: defaultdict[str, list[CurveEntry]] = defaultdict(list)
    for curve in contents.curves:
        by_item[curve.item].append(curve)
    items, lines = [item for item in contents.items if item.name in by_item], []
    for item in items:
        lines.append("LM=0")
        for key, closed in (("CURVES", False), ("OUTLINES", True)):
            curves = [curve for curve in by_item[item.name] if bool(curve.closed) == closed]
            if curves:
                lines.append(f"{key}={len(curves)}")
            for curve in curves:
                lines += [f"POINTS={len(curve.vertices)}", *_rows(curve.vertices)]
        lines += _fields(item)
    return Written(_encoded(lines), _warnings(items))


def _rows(points: Floats) -> list[str]:
    return [" ".join(map(plain_number, point)).replace("nan", "NaN") for point in points.tolist()]


def _fields(item: ItemEntry) -> list[str]:
    scale = plain_number(item.scale) if item.scale else ""
    fields = {"IMAGE": item.image_name, "ID": item.name, "SCALE": scale}
    return [f"{key}={_BREAKS_A_LINE.sub('_', text)}" for key, text in fields.items() if text]


def _warnings(items: list[ItemEntry]) -> list[str]:
    warnings = []
    if odd := [item.name for item in items if _BREAKS_A_LINE.search(item.name)]:
        warnings.append(f"A TPS name cannot hold = or a line break, so _ stands in: {listed(odd)}.")
    unscaled = [item.name for item in items if not item.scale]
    if 0 < len(unscaled) < len(items):
        warnings.append(f"geomorph ignores every scale, since these have none: {listed(unscaled)}.")
    return warnings


def _encoded(lines: list[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode(errors="surrogateescape")
