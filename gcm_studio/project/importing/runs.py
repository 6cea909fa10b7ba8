"""Importing runs: correspondences and detections."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.coco_writing import coco_ids
from gcm_studio.formats.contents import (
    BoxTable,
    ClassEntry,
    Contents,
    ItemEntry,
    PointsEntry,
    coded,
)
from gcm_studio.formats.naming import as_text, counted, listed, quoted, unused
from gcm_studio.formats.stopping import stoppable
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.parameterisation import unwrap
from gcm_studio.model.records import DEFAULT_CURVE, BoxClass, Item
from gcm_studio.model.runs import Correspondence, Detections, Run
from gcm_studio.project.correspondences import ARCLENGTH, with_mirroring
from gcm_studio.project.detection_join import join_run
from gcm_studio.project.importing.box_classes import as_the_project_numbers
from gcm_studio.project.importing.box_images import in_pixels
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex, by_source_id, match_names
from gcm_studio.project.importing.protocol import ON_CURVE
from gcm_studio.project.run_misfit import misfit

_Numbered = TypeVar("_Numbered", Item, BoxClass)

_BOOKKEEPING = ("id", "created", "method", "options", "used_items", "used_annotators")


def add_runs(draft: Draft, files: Sequence[Contents], sized: NameIndex[Item]) -> None:
    holders = [file for file in files if file.correspondence or file.detections is not None]
    given = (draft.options.run or "").strip()
    if given and len(holders) > 1:
        cause = f"one name cannot serve this run and {holders[0].path}; import them one at a time"
        raise InputError(cause, file=holders[1].path)
    if given and not holders:
        draft.warnings.append(f"No file holds a run, so the name {quoted(given)} was not used.")
    names = [given or file.run_name or _own_name(file.path) for file in holders]
    taken: set[str] = set()
    uses = Counter(names)
    for file, name in stoppable(zip(holders, names, strict=True)):
        if uses[name] > 1:
            name = unused(f"{file.path.resolve().parent.name} {name}", taken)
        taken.add(name)
        name = as_text(name)
        if file.detections is not None:
            table = as_the_project_numbers(draft, file.detections, file.path)
            _add_detections(draft, in_pixels(draft, table, file.path, sized), name)
        if file.correspondence:
            _add_correspondences(draft, file, f"{name} (imported)" if name == ARCLENGTH else name)


def _own_name(path: Path) -> str:
    if not path.is_dir():
        return path.stem
    folder = path.resolve()
    return folder.parent.name if folder.name == "labels" else folder.name  # as YOLO saves a run


def _add(draft: Draft, run: Run, description: str) -> None:
    present = draft.study.runs(type(run)).get(run.name)
    fields = [each.name for each in dataclasses.fields(run) if each.name not in _BOOKKEEPING]
    if present and all(np.array_equal(getattr(run, f), getattr(present, f)) for f in fields):
        draft.summary.append(f"Already in the project: the run {quoted(run.name)}.")
        return
    draft.runs.append(run)
    draft.summary.append(f"The run {quoted(run.name)}: {description}.")
    if present:
        draft.summary.append(f"Replaces the earlier run {quoted(run.name)}.")


def _add_detections(draft: Draft, table: BoxTable, name: str) -> None:
    study, by_id = draft.study, table.joins_by_id
    items, item_index = _join(
        draft, name, table.images, table.image_index, list(study.items.values()), by_id, "image"
    )
    labels, label_index = _join(
        draft, name, table.classes, table.class_index, list(study.classes.values()), by_id, "class"
    )
    run = Detections(
        name=name,
        items=items,
        labels=labels,
        item_index=item_index,
        label_index=label_index,
        corners=np.ascontiguousarray(table.corners),
        scores=np.ascontiguousarray(table.ranking_scores()),
        scored=table.scores is not None,
    )
    ranked = "" if run.scored else ". They have no scores, so the order of the file ranks them"
    _add(
        draft, run, f"{counted(len(table), 'detection')} on {counted(len(items), 'image')}{ranked}"
    )
    if cause := misfit(study, join_run(study, run)):
        draft.warnings.append(f"The run {quoted(name)} will score low. {cause}")


def _join(
    draft: Draft,
    run: str,
    entries: Sequence[ItemEntry | ClassEntry],
    index: Ints,
    records: Sequence[_Numbered],
    by_id: bool,
    noun: str,
) -> tuple[tuple[str, ...], Ints]:
    """The ids that a run uses, or its own names where nothing matches, and `index` into them."""
    used, firsts = np.unique(index, return_index=True)
    used = used[firsts.argsort()]
    names = [entries[place].name or entries[place].source_id for place in used.tolist()]
    numbered = by_source_id(records)
    matched = match_names(names, records)
    if by_id and not numbered and not matched and (numbered := _as_exported(records, names)):
        draft.warnings.append(
            f"The run {quoted(run)} gives an id for each {noun}, and the project has none. They "
            "were taken as those of its COCO export, which change when names are added or changed."
        )
    ids, missing, by_number = [], [], []
    for place, name in zip(used.tolist(), names, strict=True):
        entry = entries[place]
        own_id = numbered.get(entry.source_id) if by_id else None
        by_name = matched[name].id if name in matched else None
        id = (by_name or own_id) if entry.name else (own_id or by_name)
        if id is None and (id := numbered.get(name)):
            by_number.append(name)
        ids.append(id or as_text(name))
        missing += [] if id else [name]
    if missing:
        lost = int(np.isin(index, used[np.isin(names, missing)]).sum())
        are_numbers = noun == "class" and not by_id and all(map(str.isdecimal, missing))
        draft.warnings.append(
            f"The run {quoted(run)} has {counted(lost, 'detection')} that cannot be scored. The "
            f"project lacks, or has several of, {counted(len(missing), noun)}: {listed(missing)}."
            + (" Import it with its file of class names." if are_numbers else "")
        )
    if by_number:
        draft.warnings.append(
            f"The run {quoted(run)} gives a number for each {noun}, taken as the truth's id. "
            f"Check that both count alike: {listed(by_number)}."
        )
    distinct_ids, places = coded(ids)
    lookup = np.zeros(len(entries), dtype=np.int64)
    lookup[used] = places
    return tuple(distinct_ids), lookup[index]


def _as_exported(records: Sequence[_Numbered], used: list[str]) -> dict[str, str]:
    """Record ids by the ids that a COCO export gives them, if those cover all that are used."""
    exported = coco_ids([ClassEntry(record.name) for record in records])
    numbered = {str(exported[record.name]): record.id for record in records}
    return numbered if used and numbered.keys() >= set(used) else {}


def _add_correspondences(draft: Draft, file: Contents, name: str) -> None:
    items = draft.items.match(entry.item for entry in file.correspondence)
    by_curve: defaultdict[str, dict[str, tuple[PointsEntry, Curve]]] = defaultdict(dict)
    missing = []
    for entry in file.correspondence:
        curves = draft.study.data(items[entry.item].id).curves if entry.item in items else {}
        if entry.curve is None and len(curves) > 1 and DEFAULT_CURVE not in curves:
            cause = f"{quoted(entry.item)} has the curves {listed(curves)}; add a curve column"
            raise InputError(cause, file=file.path, line=entry.line)
        curve = entry.curve or (next(iter(curves)) if len(curves) == 1 else DEFAULT_CURVE)
        if curve in curves:
            by_curve[curve][items[entry.item].id] = (entry, curves[curve])
        else:
            missing.append(entry.item)
    if not by_curve:
        cause = f"the project has no curve for {listed(missing)}; import the curves first"
        raise InputError(cause, file=file.path, line=file.correspondence[0].line)
    if missing:
        draft.warnings.append(
            f"The run {quoted(name)} skips shapes with no curve: {listed(missing)}."
        )
    for curve, shapes in by_curve.items():
        positions = _positions(file.path, list(shapes.values()))
        run = Correspondence(
            name=name if len(by_curve) == 1 else f"{name} ({curve})",
            curve=curve,
            items=tuple(shapes),
            curve_versions=tuple(shape.version for _, shape in shapes.values()),
            positions=positions,
        )
        points = counted(positions.shape[1], "point")
        run = with_mirroring(draft.study, run)
        _add(draft, run, f"a correspondence of {points} on {counted(len(shapes), 'curve')}")


def _positions(path: Path, shapes: list[tuple[PointsEntry, Curve]]) -> Floats:
    rows: list[Floats] = []
    first, first_curve = shapes[0]
    for entry, curve in stoppable(shapes):
        try:
            row = _on_curve(entry, curve)
            if rows and len(row) != len(rows[0]):
                raise ValueError(
                    f"has {len(row)} points, but {quoted(first.item)} has {len(rows[0])}"
                )
            if curve.closed != first_curve.closed:
                raise ValueError(
                    f"cannot match {quoted(first.item)}: only one of the two is closed"
                )
            unwrap(row, curve.closed)
        except ValueError as error:
            cause = f"the correspondence on {quoted(entry.item)} {error}"
            raise InputError(cause, file=path, line=entry.line) from error
        rows.append(row)
    positions = np.array(rows)
    gaps = geodesic_offset(positions[:, -1], positions[:, 0], closed=True)
    repeats_first = first_curve.closed and (np.abs(gaps) < 1e-12).all()
    return positions[:, :-1].copy() if repeats_first else positions


def _on_curve(entry: PointsEntry, curve: Curve) -> Floats:
    if entry.positions is not None:
        return entry.positions
    assert entry.points is not None
    positions = curve.project(entry.points)
    if np.median(np.hypot(*(curve.at(positions) - entry.points).T)) >= ON_CURVE * curve.diagonal:
        raise ValueError("does not lie on the curve; were its points aligned or scaled?")
    return positions
