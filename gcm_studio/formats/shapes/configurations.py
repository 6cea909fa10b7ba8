"""Any landmark export as the same points on every specimen, as morphometrics formats need them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Configurations, Contents, ItemEntry, Node, PointsEntry
from gcm_studio.formats.tables.table_writing import Columns
from gcm_studio.text import distinct

_Point = tuple[float, float] | None


def configurations_of(contents: Contents) -> Configurations:
    """The landmarks as configurations. An absent or unplaced one is NaN, and keeps its index."""
    if contents.configurations is not None:
        return contents.configurations
    items = {item.name: item for item in contents.items}
    if contents.correspondence:
        return _of_run(contents.correspondence, items)
    specimens = marked_specimens(contents)
    if not specimens:
        raise StudioError("This format holds landmarks. Export these as CSV.")
    names = distinct(item + suffix for item, suffix in specimens)
    entries = [replace(items[item], name=n) for (item, _), n in zip(specimens, names, strict=True)]
    nowhere = (np.nan, np.nan)
    points = np.array(
        [[own.get(name) or nowhere for name in contents.protocol] for own in specimens.values()]
    )
    nodes = [Node(name) for name in contents.protocol]
    return Configurations(entries, nodes, points, np.full(points.shape[:2], np.nan))


def marked_specimens(contents: Contents) -> dict[tuple[str, str], dict[str, _Point]]:
    """Points by landmark, for each item and the ending that names an annotator's repeat of it."""
    specimens: dict[tuple[str, str], dict[str, _Point]] = {}
    for mean in contents.means:
        point = None if mean.x is None or mean.y is None else (mean.x, mean.y)
        specimens.setdefault((mean.item, ""), {})[mean.landmark] = point
    several = len({mark.annotator for mark in contents.marks}) > 1
    repeated = any(mark.repeat != 1 for mark in contents.marks)
    for mark in contents.marks:
        suffix = f"_{mark.annotator}" if several else ""
        if repeated:
            suffix += f"_{mark.repeat}"
        specimens.setdefault((mark.item, suffix), {})[mark.landmark] = mark.point
    return specimens


def _of_run(entries: Sequence[PointsEntry], items: dict[str, ItemEntry]) -> Configurations:
    points = np.array([entry.points for entry in entries], dtype=np.float64)
    positions = np.array([entry.positions for entry in entries], dtype=np.float64)
    nodes = [Node("", entries[0].curve or "", entries[0].closed)] * points.shape[1]
    return Configurations([items[entry.item] for entry in entries], nodes, points, positions)


def sliders(nodes: Sequence[Node]) -> Columns:
    """Each semilandmark between its neighbours, counted from 1. The ends of open curves stay.

    >>> sliders([Node("tip", "c", True), Node("", "c", True), Node("", "c", True)])
    {'before': [1, 2], 'slide': [2, 3], 'after': [3, 1]}
    """
    rows = []
    for curve in dict.fromkeys(node.curve for node in nodes if node.curve):
        numbers = [number for number, node in enumerate(nodes, 1) if node.curve == curve]
        if nodes[numbers[0] - 1].closed:
            numbers = [numbers[-1], *numbers, numbers[0]]
        triples = zip(numbers, numbers[1:], numbers[2:], strict=False)
        rows += [triple for triple in triples if not nodes[triple[1] - 1].landmark]
    return _slider_columns(rows)


def sliders_of(contents: Contents) -> Columns:
    """Those that the contents state, or else those of their nodes."""
    if contents.sliders is None:
        return sliders(configurations_of(contents).nodes)
    return _slider_columns((contents.sliders + 1).tolist())


def _slider_columns(rows: Sequence[Sequence[int]]) -> Columns:
    return {name: [row[k] for row in rows] for k, name in enumerate(("before", "slide", "after"))}


def plain_number(value: float) -> str:
    """A number in full precision and with no exponent, which some readers refuse.

    >>> plain_number(10.0), plain_number(1.5e-7)
    ('10', '0.00000015')
    """
    return np.format_float_positional(value + 0.0, trim="-")
