"""The protocol's curves as the guide image shows them."""

import numpy as np
from msgspec import structs

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ProtocolCurve
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.protocol import Guide, find_guide
from gcm_studio.project.traces.curves import Drawing, adopted_curve, trace_curve

_GUIDE_KNOTS = 40


def guide_curves(study: Study, guide: Guide) -> dict[str, Curve]:
    """By id: as traced on the guide item or, failing that, as a pack or saved protocol had it."""
    curves = {}
    for id, entry in study.protocol_curves.items():
        traces = (trace for trace in study.data(guide.item).traces if trace.curve == id)
        curve = next(filter(None, (trace_curve(study, one, guide.points) for one in traces)), None)
        if curve is None and entry.guide_item == guide.item:
            knots = np.reshape(entry.guide[: len(entry.guide) // 2 * 2], (-1, 2))
            drawing = Drawing(knots, (None,) * len(knots), entry.closed).tied(entry, guide.points)
            curve = drawing.curve() if drawing else None
        if curve := curve or adopted_curve(study, entry, guide.item, guide.points):
            curves[id] = curve
    return curves


def with_guide_curves(study: Study) -> list[ProtocolCurve]:
    """Every entry, with its curve on the guide, for where the guide's traces do not go."""
    entries = {one.id: one for one in study.catalogue.all(ProtocolCurve)}
    if entries and (guide := find_guide(study)):
        for id, curve in guide_curves(study, guide).items():
            knots = curve.at(np.linspace(0, 1, _GUIDE_KNOTS, endpoint=not curve.closed))
            shown = tuple(knots.ravel().tolist())
            entries[id] = structs.replace(entries[id], guide_item=guide.item, guide=shown)
    return list(entries.values())
