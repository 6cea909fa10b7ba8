"""Gives paired landmarks, and the curves between them, each other's names in an export."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, MarkEntry, MeanEntry, Node, ProposalEntry
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import landmark_names
from gcm_studio.project.orientation.sides import curve_partners, partners, unpaired_curve_remarks
from gcm_studio.text import quoted

_Entry = TypeVar("_Entry", MarkEntry, MeanEntry, ProposalEntry)


def relabelled(study: Study, contents: Contents, items: Collection[str]) -> Contents:
    """`items` are names, as the export has them. Raises StudioError."""
    names = landmark_names(study)
    other = {names[one]: names[partner] for one, partner in partners(study).items()}
    table, curves = contents.configurations, list(contents.curves)
    if table is not None and (rows := [k for k, e in enumerate(table.items) if e.name in items]):
        order = _node_order(study, table.nodes, other)
        points, positions = table.points.copy(), table.positions.copy()
        points[rows], positions[rows] = points[rows][:, order], positions[rows][:, order]
        table = replace(table, points=points, positions=positions)
    by_name, paired = {(one.item, one.name): one for one in curves}, curve_partners(study)
    for k, curve in enumerate(curves):
        if curve.item in items and curve.name in paired:
            name, step = paired[curve.name]
            partner = by_name.get((curve.item, name))
            source, name = (partner, curve.name) if partner else (curve, name)
            curves[k] = replace(source, name=name, vertices=source.vertices[::step])
    proposed = {entry.landmark for entry in contents.proposals if entry.item in items}
    along = {own: new for own, new in _semilandmark_partners(study).items() if own not in other}
    unpaired = [
        entry.name
        for entry in study.protocol_curves.values()
        if f"{entry.name} 1" in proposed - other.keys()
    ]
    return replace(
        contents,
        warnings=[*contents.warnings, *unpaired_curve_remarks(study, unpaired)],
        marks=_renamed(contents.marks, items, other),
        means=_renamed(contents.means, items, other),
        proposals=_renamed(contents.proposals, items, other | along),
        curves=curves,
        configurations=table,
    )


def _semilandmark_partners(study: Study) -> dict[str, str]:
    """By the names that proposed semilandmarks have: a curve's, and a number from 1."""
    paired, names = curve_partners(study), {}
    for entry in study.protocol_curves.values():
        name, step = paired.get(entry.name, (entry.name, 1))
        numbers = range(1, entry.points + 1)
        for own, new in zip(numbers, numbers[::step], strict=True):
            names[f"{entry.name} {own}"] = f"{name} {new}"
    return names


def _renamed(
    entries: Sequence[_Entry], items: Collection[str], other: dict[str, str]
) -> list[_Entry]:
    """Each specimen's entries stay in the protocol's order."""
    place = {name: n for n, name in enumerate(other)}
    result: list[_Entry] = []
    for (item, *_), own in groupby(entries, _owner):
        if item in items:
            swapped = [replace(e, landmark=other.get(e.landmark, e.landmark)) for e in own]
            result += sorted(swapped, key=lambda one: place.get(one.landmark, len(place)))
        else:
            result += own
    return result


def _owner(entry: MarkEntry | MeanEntry | ProposalEntry) -> tuple[str, str, int]:
    if isinstance(entry, MarkEntry):
        return entry.item, entry.annotator, entry.repeat
    return entry.item, "", 1


def _node_order(study: Study, nodes: Sequence[Node], other: dict[str, str]) -> list[int]:
    column = {node.landmark: k for k, node in enumerate(nodes) if node.landmark}
    order = [column.get(other.get(node.landmark, ""), k) for k, node in enumerate(nodes)]
    along: dict[str, list[int]] = {}
    for k, node in enumerate(nodes):
        if not node.landmark:
            along.setdefault(node.curve, []).append(k)
    paired = curve_partners(study)
    with_pairs = {node.curve for k, node in enumerate(nodes) if order[k] != k}
    with_pairs |= {entry.name for entry in study.protocol_curves.values()}
    for curve in with_pairs & along.keys():
        name, step = paired.get(curve, ("", 1))
        if not name or len(along.get(name, ())) != len(along[curve]):
            raise StudioError(
                f"Relabelling left and right needs a counterpart of the curve {quoted(curve)}: a "
                "curve of the protocol between the paired landmarks, with as many points. Add "
                "one, or export the landmarks alone."
            )
        for own, partner in zip(along[curve], along[name][::step], strict=True):
            order[own] = partner
    return order
