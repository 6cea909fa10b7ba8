"""The protocol's curves in an export, and what an export cannot say of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Configurations, Contents, CurveEntry, Node, TpsEntry
from gcm_studio.model.records import OutlineProposal, ProtocolCurve, Trace, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.gathering import stored_configurations
from gcm_studio.project.exporting.contents import item_entries, landmark_names
from gcm_studio.project.orientation.y_direction import names_in_order
from gcm_studio.project.outlines.reviewing import proposal_of
from gcm_studio.project.proposals.accepting import accept
from gcm_studio.project.proposals.propagation import exported_proposals
from gcm_studio.project.traces.truth import counted_traces, curve_truths
from gcm_studio.text import Note, counted, listed, quoted


def own_semilandmarks(study: Study, out: Path, points: int | None) -> Contents:
    """The landmarks, and then each curve's own number of semilandmarks, with their sliders.

    `points` is for the curves that are not in the protocol. Proposals stand in for what is lacking.
    """
    proposals, warnings = exported_proposals(study)
    proposed = accept(study, new_id(), proposals).put
    filled = study.with_records({record.key: record for record in proposed})
    entries = {entry.name for entry in study.protocol_curves.values()}
    counts = {name: points for name in study.curve_names if points and name not in entries}
    every = stored_configurations(filled, counts=counts)
    found = every.rows(np.flatnonzero(~np.isnan(every.points[..., 0]).all(axis=1)))
    if not found.items:
        raise StudioError("No landmark is marked, and no curve is traced.")
    warnings += found.remarks
    if bare := set(every.items) - set(found.items):
        warnings.append(
            f"Left out, for lack of landmarks and curves: {names_in_order(study, bare)}."
        )
    nodes = [Node(name) for name in landmark_names(study).values()]
    for curve in found.curves:
        nodes += [Node("", curve.name, curve.closed)] * len(curve.columns)
        absent = np.isnan(found.points[:, curve.columns[0], 0])
        if lacking := {found.items[row] for row in np.flatnonzero(absent)}:
            warnings.append(
                f"The curve {quoted(curve.name)} is lacking on {names_in_order(study, lacking)}, "
                "so its points there are written as absent."
            )
    if proposed:
        traces = sum(isinstance(record, Trace) for record in proposed)
        both = f"{counted(len(proposed) - traces, 'landmark')} and {counted(traces, 'curve')}"
        warnings.append(f"{both} are proposals that nobody has accepted.")
    items, nowhere = item_entries(study), np.full(found.sd.shape, np.nan)
    table = Configurations([items[id] for id in found.items], nodes, found.points, nowhere)
    return Contents(path=out, configurations=table, sliders=found.sliders, warnings=warnings)


def with_traced_curves(study: Study, contents: Contents) -> Contents:
    """The consensus with each curve's semilandmarks under CURVES=, first, and their sliders."""
    entries = {entry.name for entry in study.protocol_curves.values()}
    found = stored_configurations(study, counts=dict.fromkeys({*study.curve_names} - entries, 0))
    if not found.curves:
        return contents
    names = tuple(curve.name for curve in found.curves)
    written = {mean.item for mean in contents.means}
    curves = [
        CurveEntry(item, points[curve.columns], curve.name, curve.closed)
        for row, (item, points) in enumerate(zip(found.names, found.points, strict=True))
        for curve in found.curves
        if curve.real[row] is not None and item in written
    ]
    items = []
    for item in contents.items:
        tps = item.tps or TpsEntry()
        order = (*names, *(name for name in tps.curves if name not in names))
        items.append(replace(item, tps=replace(tps, curves=order)))
    curves += [curve for curve in contents.curves if curve.name not in names]
    return replace(contents, items=items, curves=curves, sliders=found.sliders)


def traces_left_out(study: Study, contents: Contents, what: str) -> list[str]:
    """Warnings of the traces that an export lacks."""
    traces = [t for item in study.items for t in study.data(item).traces if not t.absent]
    if not traces or what not in ("consensus", "marks", "semilandmarks", "procrustes", "curves"):
        return []
    warnings, entries = [], study.protocol_curves
    retired = {one.id: one.name for one in study.catalogue.all(ProtocolCurve) if one.retired}
    if names := [retired[trace.curve] for trace in traces if trace.curve in retired]:
        curves = listed(sorted(set(names)))
        warnings.append(f"Left out {counted(len(names), 'trace')} of retired curves: {curves}.")
    traces = [trace for trace in traces if trace.curve in entries]
    if not traces:
        return warnings
    if what == "marks" or (what == "consensus" and contents.sliders is None):
        curves = listed(dict.fromkeys(entries[trace.curve].name for trace in traces))
        return [
            *warnings,
            f"Left out {counted(len(traces), 'trace')} of {curves}. Export the landmarks with "
            "semilandmarks (--what semilandmarks), or the curves (--what curves); --annotator "
            "gives one annotator's.",
        ]
    left_out = study.catalogue.left_out
    if names := [trace.annotator for trace in traces if trace.annotator in left_out]:
        warnings.append(
            f"Left out {counted(len(names), 'trace')} by annotators who do not count: "
            f"{listed(sorted(set(names)))}."
        )
    unused = {item: count for item in study.items if (count := _unused(study, item))}
    if unused:
        warnings.append(
            f"Left out {counted(sum(unused.values()), 'trace')}, as a landmark at an end is "
            f"lacking or was excluded in Review: {names_in_order(study, unused)}."
        )
    if what == "curves":
        warnings.append(Note("A curve of the protocol is written as the consensus of its traces."))
    return warnings


def unreviewed_outlines(study: Study) -> list[str]:
    """A warning for an export that holds, or rests on, the specimens' own curves."""
    items = {
        one.item
        for item in study.items
        for one in study.data(item).all(OutlineProposal)
        if one.curve_version and proposal_of(study, item, one.curve)
    }
    if not items:
        return []
    return [
        f"The outlines of {counted(len(items), 'specimen')} are proposals that nobody has "
        f"reviewed: {names_in_order(study, items)}. Accept or correct them in Outline."
    ]


def _unused(study: Study, item: str) -> int:
    drawn = sum(not trace.absent for trace in counted_traces(study, item))
    return drawn and drawn - sum(len(one.traces) for one in curve_truths(study, item).values())
