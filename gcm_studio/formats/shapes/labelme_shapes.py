"""labelme's polygons and lines as curves, and its points as landmarks named by their labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, MarkEntry
from gcm_studio.formats.shapes.point_rows import unusable
from gcm_studio.formats.source import Source
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.text import counted, distinct, listed, quoted

_CLOSED = {"polygon": True, "linestrip": False, "line": False}
KINDS = (*_CLOSED, "point")


@dataclass(frozen=True)
class Drawn:
    kind: str  # one of KINDS
    label: str
    points: Sequence[tuple[float, float]]
    group: str  # empty if it has none


def _specimens(image: str, shapes: Sequence[Drawn]) -> dict[str, list[Drawn]]:
    """The shapes of each specimen: one per image, or per group if groups share a landmark."""
    points = {(shape.label, shape.group) for shape in shapes if shape.kind == "point"}
    has_several = len(points) > len({label for label, _ in points})
    groups = defaultdict(list)
    for shape in shapes:
        groups[f"{image} {shape.group}" if has_several and shape.group else image].append(shape)
    return groups


def read_drawn(source: Source, image: ItemEntry, shapes: Sequence[Drawn]) -> Contents:
    items, curves, marks, repeated = [], [], [], []
    for shape in shapes:
        if unusable(np.array(shape.points).reshape(-1, 2)).size:
            raise source.error(f"{quoted(shape.label)} has a coordinate that is not usable")
        if shape.kind == "point" and len(shape.points) != 1:
            found = counted(len(shape.points), "place")
            raise source.error(f"the point {quoted(shape.label)} has {found}, not 1")
    for item, own in _specimens(image.name, shapes).items():
        items.append(replace(image, name=item, y_up=False))
        traces = [shape for shape in own if shape.kind != "point"]
        points = [shape for shape in own if shape.kind == "point"]
        for group, unnamed in ((traces, DEFAULT_CURVE), (points, "point")):
            labels = [shape.label or unnamed for shape in group]
            for shape, label, name in zip(group, labels, distinct(labels), strict=True):
                if name != label:
                    repeated.append(name)
                if shape.kind == "point":
                    marks.append(MarkEntry(item, name, shape.points[0]))
                else:
                    vertices = np.array(shape.points).reshape(-1, 2)
                    curves.append(CurveEntry(item, vertices, name, _CLOSED[shape.kind]))
    twice = f"{source.path.name} uses labels twice. The later ones are {listed(repeated)}."
    warnings = [twice] if repeated else []
    return Contents(path=source.path, items=items, curves=curves, marks=marks, warnings=warnings)
