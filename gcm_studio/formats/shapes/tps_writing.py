"""Writes TPS files, as geomorph's `readland.tps` and tpsDig read them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np

from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, TpsEntry
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.configurations import (
    configurations_of,
    marked_specimens,
    plain_number,
    sliders,
)
from gcm_studio.formats.shapes.missing_codes import (
    TPS_CODES,
    is_undigitised,
    mistaken_for_absent,
    without_missing_codes,
    without_skipped,
)
from gcm_studio.formats.shapes.point_rows import commonest, ends_meet
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.text import Note, counted, distinct, listed, natural_order

_BREAKS_A_LINE = re.compile(r"[=\x00-\x1f\x85\u2028\u2029]")
_COUNTER = re.compile(r"0|[1-9][0-9]*")  # the ID that tpsDig gives when nobody types one
_NO_POINTS = np.empty((0, 2))

_Blocks = dict[
    str, dict[str, Floats]
]  # by name, the curves under CURVES=, and those under OUTLINES=


@dataclass(frozen=True, eq=False)
class _WrittenSpecimen:
    item: ItemEntry
    landmarks: Floats
    blocks: _Blocks

    @property
    def counts(self) -> tuple[int, int]:
        curves = (curve for own in self.blocks.values() for curve in own.values())
        return len(self.landmarks), sum(map(len, curves))


def specimen_name(id: str, image: str) -> str:
    r"""The name that ID= and IMAGE= give a specimen.

    >>> specimen_name("0", r"C:\photos\a.jpg"), specimen_name("wing", "a.jpg")
    ('a.jpg', 'wing')
    """
    image = PureWindowsPath(image).name
    if image and (not id or (_COUNTER.fullmatch(id) and path_parts(image) != [id])):
        return image
    return id


def curve_name(keyword: str, index: int, *, several: bool) -> str:
    """The name of a curve under CURVES= or OUTLINES=, if any specimen has `several` or none has."""
    noun = "outline" if keyword == "OUTLINES" else "curve"
    return f"{noun} {index + 1}" if several else DEFAULT_CURVE


def write_tps(contents: Contents) -> Written:
    """Write each specimen's landmarks, and then its curves."""
    blocks, beside = _blocks(contents), {}
    warnings: list[str] = []
    rows: defaultdict[str, list[tuple[ItemEntry, Floats]]] = defaultdict(list)
    if contents.marks or contents.means or not contents.curves:
        table = configurations_of(contents)
        points, warnings = _with_absent_points(table.points)
        warnings += _mistaken_points(table.points, table.items)
        owners = [item for item, _ in marked_specimens(contents)] or [e.name for e in table.items]
        for owner, item, own in zip(owners, table.items, points, strict=True):
            rows[owner].append((item, own))
        if (sliding := sliders(table.nodes))["slide"]:
            beside = {".sliders.csv": table_bytes(sliding)}
    has_landmarks = bool(rows)
    for item in contents.items:
        if item.name in blocks and item.name not in rows:
            rows[item.name].append((item, _NO_POINTS))
    order = {item.name: place for place, item in enumerate(contents.items)}
    specimens = [
        _WrittenSpecimen(item, own, blocks.get(owner, {}))
        for owner in sorted(rows, key=lambda name: order.get(name, 0))
        for item, own in rows[owner]
    ]
    items, lines = [each.item for each in specimens], []
    ids = _ids(items)
    for specimen, id in zip(specimens, ids, strict=True):
        lines += [f"LM={len(specimen.landmarks)}", *_rows(specimen.landmarks)]
        for keyword, curves in specimen.blocks.items():
            lines.append(f"{keyword}={len(curves)}")
            for curve in curves.values():
                lines += [f"POINTS={len(curve)}", *_rows(curve)]
        lines += _keyword_lines(specimen.item, id)
    warnings += _warnings(items, ids) + (_unequal_counts(specimens) if has_landmarks else [])
    warnings += _misread_ends(contents) + _lost_curve_names(list(blocks.values()))
    text = "".join(f"{line}\r\n" for line in lines)
    named = [(_writable(item, "ID", id), item) for id, item in zip(ids, items, strict=True)]
    return Written(text.encode(errors="surrogateescape"), warnings, beside, specimens=named)


def _mistaken_points(points: Floats, items: Sequence[ItemEntry]) -> list[str]:
    names, pairs = [item.name for item in items], zip(points, items, strict=True)
    read = [without_skipped(own, has_image=bool(_image(item))) for own, item in pairs]
    read = [own * np.nan if is_undigitised(own) else own for own in read]
    return mistaken_for_absent(points, without_missing_codes(read, names, "", TPS_CODES)[0], names)


def _with_absent_points(points: Floats) -> tuple[Floats, list[str]]:
    """-1 -1 is the custom, but among negative coordinates it would be a place like any other."""
    missing, how = int(np.isnan(points[..., 0]).sum()), "NaN NaN"
    if not (points < 0).any():
        points, how = np.nan_to_num(points, nan=-1.0), "-1 -1. In geomorph, add negNA = TRUE"
    warning = f"{counted(missing, 'absent or unplaced landmark')} written as {how}."
    return points, [Note(warning)] if missing else []


def _blocks(contents: Contents) -> dict[str, _Blocks]:
    """Each item's curves. One that it lacks has no points, so that the rest keep their numbers."""
    items = {item.name: item for item in contents.items}
    found: defaultdict[str, defaultdict[str, dict[str, Floats]]]
    found = defaultdict(lambda: defaultdict(dict))
    loops = _loops(contents) if contents.marks or contents.means else set()
    for curve in contents.curves:
        item = items[curve.item]
        found[_keyword(curve, item, loops)][item.name][curve.name] = curve.vertices
    blocks: defaultdict[str, _Blocks] = defaultdict(dict)
    for keyword in sorted(found):
        every = sorted({name for own in found[keyword].values() for name in own}, key=natural_order)
        for owner, own in found[keyword].items():
            names = every[: max(map(every.index, own)) + 1]
            if keyword == "CURVES" and (given := (items[owner].tps or TpsEntry()).curves):
                names = [*given, *(name for name in every if name in own and name not in given)]
            blocks[owner][keyword] = {name: own.get(name, _NO_POINTS) for name in names}
    return blocks


def _loops(contents: Contents) -> set[str]:
    """The names whose curves would be read as closed, even under CURVES=."""
    ends_apart = {curve.name for curve in contents.curves if not ends_meet(curve.vertices)}
    return {curve.name for curve in contents.curves} - ends_apart


def _keyword(curve: CurveEntry, item: ItemEntry, loops: set[str]) -> str:
    """The one that it came under. Otherwise CURVES, which more programs read, if that will do."""
    if not curve.closed or (item.tps is not None and curve.name in item.tps.curves):
        return "CURVES"
    return "CURVES" if curve.name in loops and "OUTLINES" not in _given(item) else "OUTLINES"


def _rows(points: Floats) -> list[str]:
    return [" ".join(map(plain_number, point)).replace("nan", "NaN") for point in points.tolist()]


def _given(item: ItemEntry) -> Mapping[str, str]:
    parts = (line.partition("=") for line in (item.tps.lines if item.tps else ()))
    return {keyword: text for keyword, _, text in parts}


def _image(item: ItemEntry) -> str:
    """IMAGE= as it came, unless the specimen has another image now."""
    given = _given(item).get("IMAGE", "")
    is_same = not item.image_name or path_parts(given)[-1:] == path_parts(item.image_name)
    return given if is_same else item.image_name


def _ids(items: Sequence[ItemEntry]) -> list[str]:
    """ID= as it came wherever that still gives the specimen's name, and otherwise the name."""
    given = [_given(item).get("ID", "") for item in items]
    names = [specimen_name(id, _image(item)) for id, item in zip(given, items, strict=True)]
    return [
        id
        if id and (again == item.name or path_parts(name) == path_parts(item.name))
        else item.name
        for id, name, again, item in zip(given, names, distinct(names), items, strict=True)
    ]


def _writable(item: ItemEntry, keyword: str, text: str) -> str:
    """Text that came in a TPS file goes back as it is."""
    return text if text == _given(item).get(keyword) else _BREAKS_A_LINE.sub("_", text)


def _keyword_lines(item: ItemEntry, id: str) -> list[str]:
    """ID= comes first, since geomorph takes the first line that holds the letters ID."""
    own = {"ID": id, "IMAGE": _image(item), "SCALE": plain_number(item.scale) if item.scale else ""}
    lines = [f"{key}={_writable(item, key, text)}" for key, text in own.items() if text]
    given = item.tps.lines if item.tps else ()
    return lines + [line for line in given if line.partition("=")[0] not in (*own, "OUTLINES")]


def _warnings(items: Sequence[ItemEntry], ids: Sequence[str]) -> list[str]:
    warnings, names = [], {item.name: item.name + " " + _image(item) for item in items}
    if odd := [
        item.name
        for item, id in zip(items, ids, strict=True)
        if (_writable(item, "ID", id), _writable(item, "IMAGE", _image(item))) != (id, _image(item))
    ]:
        warnings.append(f"A TPS name cannot hold = or a line break, so _ stands in: {listed(odd)}.")
    if odd := [name for name, text in names.items() if "SCALE" in text]:
        warnings.append(
            "geomorph takes a name or image that holds SCALE for the scale, and then gives NA "
            f"coordinates. Rename {listed(odd)}."
        )
    unscaled = [item.name for item in items if not item.scale]
    if 0 < len(unscaled) < len(items):
        warnings.append(
            "geomorph scales the specimens that have a scale and leaves the rest in pixels, so "
            f"their sizes cannot be compared. These have none: {listed(unscaled)}."
        )
    if repeated := [id for id, again in zip(ids, distinct(ids), strict=True) if id != again]:
        warnings.append(
            Note(f"IDs repeat, as they did when imported: {listed(dict.fromkeys(repeated))}.")
        )
    return warnings


def _lost_curve_names(specimens: Sequence[_Blocks]) -> list[str]:
    several = any(sum(map(len, blocks.values())) > 1 for blocks in specimens)
    renamed = dict.fromkeys(
        f"{name} is {new}"
        for blocks in specimens
        for keyword, curves in blocks.items()
        for index, name in enumerate(curves)
        if len(curves[name]) and (new := curve_name(keyword, index, several=several)) != name
    )
    return [f"TPS holds no names of curves: {listed(renamed, 40)}."] if renamed else []


def _misread_ends(contents: Contents) -> list[str]:
    loops, items = _loops(contents), {item.name: item for item in contents.items}
    names = dict.fromkeys(
        curve.name
        for curve in contents.curves
        if _keyword(curve, items[curve.item], loops) == "CURVES"
        and bool(curve.closed) != (curve.name in loops)
    )
    advice = "Import it with --open or --closed"
    return [f"CURVES= cannot say if {listed(names)} is closed. {advice}."] if names else []


def _unequal_counts(specimens: Sequence[_WrittenSpecimen]) -> list[str]:
    warnings, advice = [], "For geomorph, export with no curves (--no-curves)."
    if bare := [each.item.name for each in specimens if not len(each.landmarks)]:
        warnings.append(
            f"Written with LM=0, as no landmark counts on them: {listed(bare)}. {advice}"
        )
    usual = commonest(each.counts[1] for each in specimens)
    if odd := [each.item.name for each in specimens if each.counts[1] != usual]:
        warnings.append(
            f"Most specimens have {counted(usual, 'curve point')}, but not {listed(odd)}. {advice}"
        )
    return warnings
