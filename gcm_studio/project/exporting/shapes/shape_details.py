"""What goes into a file of landmarks or curves besides their coordinates, and what cannot."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Format, ShapeDetail
from gcm_studio.formats.pose.poses import INDIVIDUAL
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.formats.tables.csv_tables import CSV
from gcm_studio.model.records import SPLIT
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import contents as gather
from gcm_studio.project.exporting.shapes.traces import with_traced_curves
from gcm_studio.text import Note, counted, listed


def with_curves(study: Study, contents: Contents, chosen: Format) -> Contents:
    """Landmarks together with every curve, if the format holds both."""
    if "curves" in chosen.holds and (contents.marks or contents.means):
        contents = replace(contents, curves=gather.item_curves(study))
        if contents.means and study.protocol_curves:
            return with_traced_curves(study, contents)
    return contents


def details_left_out(contents: Contents, chosen: Format) -> list[str]:
    """Warnings of the specimens that an export of shapes lacks, and of what it cannot hold."""
    names = {
        e.item for entries in (contents.marks, contents.means, contents.curves) for e in entries
    }
    table = contents.configurations
    written = list(table.items) if table else [e for e in contents.items if e.name in names]
    if not written:
        return []
    warnings, lost = [], []
    names |= {item.instance.image for item in written if item.instance}
    if bare := [item.name for item in contents.items if item.name not in names]:
        lacking = "landmarks" if contents.marks or contents.means else "curves"
        warnings.append(
            f"Left out {counted(len(bare), 'specimen')} with no {lacking}: {listed(bare)}."
        )
    if "instances" in chosen.holds:  # which have tracks, and whose layouts speak of the splits
        held = (SPLIT, INDIVIDUAL) if "names" in chosen.holds else (SPLIT,)
        written = [
            replace(e, fields={k: v for k, v in e.fields.items() if k not in held}) for e in written
        ]
    warnings += item_details_left_out(written, chosen.holds)
    if "TPS lines" not in chosen.holds:
        lines = (line for item in written if item.tps for line in item.tps.lines)
        keywords = dict.fromkeys(line.partition("=")[0] for line in lines)
        lost += [f"{key}= lines" for key in keywords if key not in ("ID", "IMAGE", "OUTLINES")]
    protocol = list(contents.protocol)
    is_numbered = protocol == [landmark_name(index) for index in range(len(protocol))]
    if "names" not in chosen.holds and (contents.marks or contents.means) and not is_numbered:
        order = f"the landmarks' names, which are in the order {listed(protocol, 40)}"
        if _only_count(protocol):
            warnings.append(Note(f"This format cannot hold {order}."))
        else:
            lost.append(order)
    if contents.is_predicted and "instances" not in chosen.holds:
        lost += _lost_from_predictions(contents, chosen)
    occluded = sum(mark.occluded for mark in contents.marks)
    occluded += sum(mean.occluded for mean in contents.means)
    if occluded and "occlusion" not in chosen.holds:
        lost.append(f"the flag of {counted(occluded, 'occluded landmark')}")
    if lost:
        warnings.append(f"This format cannot hold {'; '.join(lost)}.")
    return warnings


def _lost_from_predictions(contents: Contents, chosen: Format) -> list[str]:
    instances = [item.instance for item in contents.items if item.instance]
    is_rated = any(mark.confidence is not None for mark in contents.marks)
    held = {
        "confidences": is_rated and chosen.name != CSV.name,
        "scores": any(each.score is not None for each in instances),
        "boxes": any(each.corners for each in instances),
        "classes": any(each.label for each in instances),
        "tracks": any(each.track for each in instances),
    }
    names = listed(name for name, is_held in held.items() if is_held)
    return [f"the predictions' {names}"] if names else []


def item_details_left_out(items: Sequence[ItemEntry], held: Sequence[ShapeDetail]) -> list[str]:
    """Warnings of the scales and fields that a format has no place for."""
    warnings = []
    if "scales" not in held and any(item.scale for item in items):
        warnings.append("This format holds no scale. TPS does, and MorphoJ also reads it.")
    fields = dict.fromkeys(name for item in items for name in item.fields)
    if fields and "fields" not in held:
        warnings.append(
            f"This format holds no fields: {listed(fields)}. To use them as classifiers, export "
            "them as a table of their own (--what items)."
        )
    return warnings


def _only_count(names: Iterable[str]) -> bool:
    """Whether names say no more than their order does.

    >>> _only_count(["L01", "L02"]), _only_count(["L01", "L03"]), _only_count(["A1", "C2"])
    (True, False, False)
    """
    stems = {re.sub(rf"0*{number}$", "#", name) for number, name in enumerate(names, 1)}
    return len(stems) == 1 and stems.pop().endswith("#")
