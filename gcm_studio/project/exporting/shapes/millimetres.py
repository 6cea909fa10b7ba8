"""An export's coordinates in millimetres."""

from dataclasses import replace

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.text import counted, listed


def in_millimetres(contents: Contents) -> Contents:
    """Raises StudioError unless every specimen with points has a scale.

    Each has the scale 1 afterwards, so that no reader scales it twice.
    """
    if contents.boxes is not None or contents.detections is not None or contents.proposals:
        raise StudioError("Boxes and proposals are exported in pixels. Leave out --units mm.")
    table = contents.configurations
    scales = {e.name: e.scale or np.nan for e in (*contents.items, *(table.items if table else ()))}
    lists = (contents.curves, contents.marks, contents.means, contents.correspondence)
    written = [e.item for entries in lists for e in entries]
    written += [e.name for e in table.items] if table else []
    if unscaled := [name for name in dict.fromkeys(written) if np.isnan(scales[name])]:
        raise StudioError(
            f"Millimetres need a scale, and there is none on {counted(len(unscaled), 'specimen')}: "
            f"{listed(unscaled)}. Set it (Edit > Set scale), choose a subset, or export pixels."
        )

    def scaled(item: str, length: float | None) -> float | None:
        return None if length is None else length * scales[item]

    def restated(entry: ItemEntry) -> ItemEntry:
        return replace(entry, scale=1.0 if entry.scale else None)

    if table is not None:
        factors = np.array([scales[entry.name] for entry in table.items])[:, None, None]
        table = replace(
            table, items=list(map(restated, table.items)), points=table.points * factors
        )
    return replace(
        contents,
        items=list(map(restated, contents.items)),
        configurations=table,
        curves=[replace(e, vertices=e.vertices * scales[e.item]) for e in contents.curves],
        marks=[
            replace(e, point=e.point and (e.point[0] * scales[e.item], e.point[1] * scales[e.item]))
            for e in contents.marks
        ],
        means=[
            replace(e, x=scaled(e.item, e.x), y=scaled(e.item, e.y), sd=scaled(e.item, e.sd))
            for e in contents.means
        ],
        correspondence=[
            e if e.points is None else replace(e, points=e.points * scales[e.item])
            for e in contents.correspondence
        ],
    )
