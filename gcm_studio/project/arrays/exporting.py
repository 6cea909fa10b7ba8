"""A part of a study as named arrays, with the numbers that an export of it would hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.shapes.configurations import configurations_of, sliders
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.shapes.one_annotator import marked_by
from gcm_studio.project.exporting.tables import exported_measurements
from gcm_studio.project.exporting.writing import shapes_to_export
from gcm_studio.text import counted, listed, quoted

Arrays = dict[str, Any]

_EXPORTS = {
    "landmarks": "consensus",
    "semilandmarks": "semilandmarks",
    "procrustes": "procrustes",
    "curves": "curves",
    "correspondence": "run",
    "measurements": "measurements",
}


def arrays_of(study: Study, what: str, options: ExportOptions) -> tuple[Arrays, list[str]]:
    """The arrays, and warnings. `options.curve` also chooses among curves. Raises StudioError."""
    if what not in _EXPORTS:
        raise StudioError(
            f"what: there is no {quoted(str(what))}. Choose from {', '.join(_EXPORTS)}."
        )
    if what == "measurements":
        return _measurements(marked_by(study, options.annotator), options.units)
    asked = replace(options, what=_EXPORTS[what], kind="landmarks")
    contents = shapes_to_export(study, replace(asked, curve=None) if what == "curves" else asked)
    if what == "curves":
        items, arrays = _curves(contents, options.curve)
    else:
        items, arrays = _points(contents)
    warnings, names = list(contents.warnings), {item.name for item in items}
    if bare := [item.name for item in contents.items if item.name not in names]:
        warnings.append(
            f"Left out {counted(len(bare), 'specimen')} with no {what}: {listed(bare)}."
        )
    common = {
        "unit": "" if what == "procrustes" else options.units or "px",
        "scales": np.array([item.scale or np.nan for item in items]),
        "y_up": bool(items[0].y_up),
    }
    return _specimens(study, items) | arrays | common, warnings


def _specimens(study: Study, items: Sequence[ItemEntry]) -> Arrays:
    return {
        "specimens": [item.name for item in items],
        "fields": {key: [item.fields.get(key, "") for item in items] for key in study.field_names},
    }


def _measurements(study: Study, units: str | None) -> tuple[Arrays, list[str]]:
    table, entries = exported_measurements(study, units), item_entries(study)
    arrays = {
        "names": [one.name for one in table.measurements],
        "measurements": table.values,
        "sd": table.sd,
        "n": table.n,
        "units": table.units,
    }
    return _specimens(study, [entries[item] for item in table.items]) | arrays, table.remarks


def _points(contents: Contents) -> tuple[Sequence[ItemEntry], Arrays]:
    table = configurations_of(contents)
    if contents.correspondence:
        run: Arrays = {"correspondence": table.points, "positions": table.positions}
        return table.items, run | {"curve": table.nodes[0].curve}
    names, counts = [], defaultdict[str, int](int)
    for node in table.nodes:
        counts[node.curve] += not node.landmark
        names.append(node.landmark or f"{node.curve} {counts[node.curve]}")
    arrays: Arrays = {"names": names, "landmarks": table.points}
    if not contents.means:
        triples = np.array(list(sliders(table.nodes).values()), dtype=np.int64).T
        return table.items, arrays | {"sliders": triples - 1}
    row = {item.name: place for place, item in enumerate(table.items)}
    column = {name: place for place, name in enumerate(names)}
    sd, n = np.full(table.points.shape[:2], np.nan), np.zeros(table.points.shape[:2], np.int64)
    for mean in contents.means:
        cell = row[mean.item], column[mean.landmark]
        sd[cell], n[cell] = np.nan if mean.sd is None else mean.sd, mean.n
    return table.items, arrays | {"sd": sd, "n": n}


def _curves(contents: Contents, name: str | None) -> tuple[Sequence[ItemEntry], Arrays]:
    names = list(dict.fromkeys(curve.name for curve in contents.curves))
    if name not in names and (name is not None or len(names) > 1):
        raise StudioError(f"curve: choose one of {listed(names, 40)}.")
    chosen = [curve for curve in contents.curves if name in (None, curve.name)]
    items = {item.name: item for item in contents.items}
    return [items[curve.item] for curve in chosen], {
        "curve": chosen[0].name,
        "curves": [np.array(curve.vertices) for curve in chosen],
        "closed": np.array([bool(curve.closed) for curve in chosen]),
    }
