"""Parts of a study as `Contents`, under the names that users see, for any format to write."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import (
    CONSENSUS,
    AnnotatorRepeat,
    BoxTable,
    ClassEntry,
    Contents,
    CurveEntry,
    ItemEntry,
    MarkEntry,
    MeanEntry,
    PointsEntry,
    ProposalEntry,
    TpsEntry,
)
from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.geometry.arrays import Ints
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.model.records import Box, Item, TpsLines, Trace
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.boxes.class_numbers import class_entries
from gcm_studio.project.boxes.truth import box_truths
from gcm_studio.project.correspondences.runs import coverage
from gcm_studio.project.exporting.extras import StoredExtras
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.propagation import exported_proposals
from gcm_studio.project.review.landmark_corrections import corrections_in_force
from gcm_studio.project.traces.curves import Drawing, semilandmark_positions
from gcm_studio.project.traces.truth import curve_truths
from gcm_studio.text import distinct, listed, natural_order, quoted


def item_entries(study: Study) -> dict[str, ItemEntry]:
    names = distinct(item.name for item in study.items.values())
    pairs = zip(study.items.values(), names, strict=True)
    return {item.id: _entry(item, name, study.data(item.id)) for item, name in pairs}


def _entry(item: Item, name: str, data: ItemData) -> ItemEntry:
    return ItemEntry(
        name,
        item.source_id,
        item.width,
        item.height,
        link=item.image,
        image_name=PurePosixPath(item.image).name,
        scale=item.scale,
        y_up=item.y_up,
        fields=data.fields,
        tps=_tps_entry(item, data),
    )


def _tps_entry(item: Item, data: ItemData) -> TpsEntry | None:
    for given in data.all(TpsLines):
        return TpsEntry(given.lines, given.curves)
    if not item.y_up:
        return None
    # A project that was imported earlier may have no such record, but has IDs and curve names.
    curves = sorted((name for name in data.curves if name.startswith("curve ")), key=natural_order)
    return TpsEntry((f"ID={item.source_id}",), tuple(curves))


def _specimen_contents(study: Study, out: Path) -> Contents:
    items, protocol = item_entries(study).values(), landmark_names(study).values()
    return Contents(path=out, items=list(items), protocol=list(protocol))


def landmark_names(study: Study) -> dict[str, str]:
    names = distinct(landmark.name for landmark in study.landmarks.values())
    return dict(zip(study.landmarks, names, strict=True))


def item_curves(study: Study) -> list[CurveEntry]:
    return [
        CurveEntry(item.name, curve.vertices, name, curve.closed)
        for id, item in item_entries(study).items()
        for name, curve in study.data(id).curves.items()
    ]


def curves(study: Study, out: Path) -> Contents:
    """The specimens' own curves, and the consensus of each traced curve of the protocol."""
    entries = []
    for id, item in item_entries(study).items():
        own = dict(study.data(id).curves)
        for truth in curve_truths(study, id).values():
            if truth.traces:
                name = truth.entry.name
                own[f"{name} (traced)" if name in own else name] = truth.curve
        entries += [CurveEntry(item.name, c.vertices, name, c.closed) for name, c in own.items()]
    return replace(_specimen_contents(study, out), curves=entries)


def landmark_marks(study: Study, out: Path) -> Contents:
    names, entries = landmark_names(study), []
    places = {id: place for place, id in enumerate(names)}
    for id, item in item_entries(study).items():
        data = study.data(id)
        marks = [mark for mark in data.marks if mark.landmark in names]
        for mark in sorted(marks, key=lambda m: (m.annotator, m.repeat, places[m.landmark])):
            on = study.landmarks[mark.landmark].curve
            entries.append(
                MarkEntry(
                    item.name,
                    names[mark.landmark],
                    mark.place(data.curves.get(on)),
                    mark.annotator,
                    mark.repeat,
                    curve=on if study.curve_names else None,
                    position=mark.position_on(data.curves[on]) if on in data.curves else None,
                    occluded=mark.occluded,
                )
            )
    return replace(_specimen_contents(study, out), marks=entries)


def landmark_consensus(study: Study, out: Path) -> Contents:
    truth, items, names = landmark_truth(study), item_entries(study), landmark_names(study)
    means, occluded = [], _occluded(study)
    for row, column in np.argwhere(truth.n + truth.absent > 0).tolist():
        values = [float(of[row, column]) for of in (truth.x, truth.y, truth.position, truth.sd)]
        x, y, position, sd = (None if math.isnan(value) else value for value in values)
        item, landmark = items[truth.items[row]].name, names[truth.landmarks[column]]
        is_occluded = x is not None and (truth.items[row], truth.landmarks[column]) in occluded
        n = int(truth.n[row, column])
        means.append(MeanEntry(item, landmark, n, x, y, position, sd, is_occluded))
    return replace(_specimen_contents(study, out), means=means)


def _occluded(study: Study) -> set[tuple[str, str]]:
    """The items and landmarks on which at least half of the marks that count are occluded."""
    votes: Counter[tuple[str, str]] = Counter()
    for id in study.items:
        data = study.data(id)
        if not any(mark.occluded for mark in data.marks):
            continue
        corrections = corrections_in_force(data).values()
        changed = {(one.annotator, one.repeat, one.landmark): one for one in corrections}
        for mark in data.marks:
            one = changed.get((mark.annotator, mark.repeat, mark.landmark))
            is_out = mark.annotator in study.catalogue.left_out or (one and one.action == "exclude")
            if mark.point and not is_out:
                votes[id, (one and one.partner) or mark.landmark] += 1 if mark.occluded else -1
    return {key for key, vote in votes.items() if vote >= 0}


def proposals(study: Study, out: Path) -> Contents:
    items, names = item_entries(study), landmark_names(study)
    found, warnings = exported_proposals(study)
    entries = [
        ProposalEntry(items[item].name, names[id], each.x, each.y, each.position, each.uncertainty)
        for item, own in found.items()
        for id, each in own.landmarks.items()
    ]
    for item, own in found.items():
        for entry in (entry for entry in study.protocol_curves.values() if entry.id in own.curves):
            each = own.curves[entry.id]
            curve = Drawing.of(Trace(item, "", entry.id, each.knots), closed=entry.closed).curve()
            points = curve.at(semilandmark_positions(entry)).tolist() if curve else []
            entries += [
                ProposalEntry(items[item].name, f"{entry.name} {k}", x, y, None, each.uncertainty)
                for k, (x, y) in enumerate(points, 1)
            ]
    if not entries:
        advice = " ".join(warnings) or "Mark a few specimens, and propose."
        raise StudioError(f"There are no proposals to export. {advice}")
    return Contents(path=out, proposals=entries, warnings=warnings)


def correspondence(study: Study, out: Path, run: Correspondence) -> Contents:
    items, fit = item_entries(study), coverage(study, run)
    if not run.items:
        raise StudioError(f"The run {quoted(run.name)} has none of these specimens.")
    if not fit.current:
        raise StudioError(f"Every curve has changed since the run {quoted(run.name)} was made.")
    rows = dict(zip(run.items, run.positions, strict=True))
    traced = {id: study.data(id).curves[run.curve] for id in fit.current}
    entries = [
        PointsEntry(items[id].name, run.curve, rows[id], curve.at(rows[id]), closed=curve.closed)
        for id, curve in traced.items()
    ]
    changed = listed(items[id].name for id in fit.out_of_date)
    warning = f"Left out specimens whose curves have changed since the run: {changed}."
    remarks = [warning] if changed else []
    return replace(_specimen_contents(study, out), correspondence=entries, warnings=remarks)


def _box_table(study: Study, by_item: dict[str, Sequence[Box | TrueBox]]) -> BoxTable:
    classes = class_entries(study)
    extras = StoredExtras(study, classes)
    items = extras.on_images(item_entries(study))
    boxes = [box for own in by_item.values() for box in own]
    classes |= {box.label: ClassEntry(box.label) for box in boxes if box.label not in classes}
    places = {id: place for place, id in enumerate(classes)}
    corners = [box.corners if isinstance(box, TrueBox) else corners_of(box) for box in boxes]
    areas = np.array([box.area for box in boxes], dtype=np.float64)
    return BoxTable(
        images=[items[id] for id in by_item],
        classes=list(classes.values()),
        image_index=np.array([i for i, own in enumerate(by_item.values()) for _ in own], np.int64),
        class_index=np.array([places[box.label] for box in boxes], dtype=np.int64),
        corners=np.array(corners, dtype=np.float64).reshape(-1, 4),
        difficult=np.array([box.difficult for box in boxes], dtype=bool),
        crowd=np.array([box.crowd for box in boxes], dtype=bool),
        area=None if np.isnan(areas).all() else areas,
        extras=[each for id, own in by_item.items() for each in extras.of_boxes(id, own)],
    )


def _with_every_image(study: Study, out: Path, table: BoxTable) -> Contents:
    images = StoredExtras(study, class_entries(study)).on_images(item_entries(study))
    return Contents(path=out, items=list(images.values()), boxes=table)


def box_marks(study: Study, out: Path) -> Contents:
    every = {id: study.data(id) for id in study.items}
    seen = {id: data for id, data in every.items() if data.boxes or data.finished}
    finished = [
        (place, AnnotatorRepeat(record.annotator, record.repeat))
        for place, data in enumerate(seen.values())
        for record in data.finished
    ]
    table = replace(
        _box_table(study, {id: data.boxes for id, data in seen.items()}),
        repeats=[
            AnnotatorRepeat(box.annotator, box.repeat)
            for data in seen.values()
            for box in data.boxes
        ],
        finished=finished,
    )
    return _with_every_image(study, out, table)


def box_consensus(study: Study, out: Path) -> Contents:
    scored = {id: truth.boxes for id, truth in box_truths(study).items() if truth.scored}
    boxes = [box for own in scored.values() for box in own]
    sd = np.array([box.sd or (np.nan,) * 4 for box in boxes], dtype=np.float64).reshape(-1, 4)
    table = replace(
        _box_table(study, dict(scored)),
        repeats=[CONSENSUS] * len(boxes),
        finished=[(place, CONSENSUS) for place in range(len(scored))],
        statistics={
            "n": np.array([box.n for box in boxes], dtype=np.int64),
            **{f"sd_{corner}": sd[:, edge] for edge, corner in enumerate(CORNERS)},
        },
    )
    return _with_every_image(study, out, table)


def detections(study: Study, out: Path, run: Detections) -> Contents:
    items, classes = item_entries(study), class_entries(study)
    used = set(run.items)
    items |= {name: ItemEntry(name, name) for name in run.items if name not in items}
    labels = tuple(study.catalogue.class_merges.get(label, label) for label in run.labels)
    classes |= {name: ClassEntry(name, name) for name in labels if name not in classes}
    images = {id: item for id, item in items.items() if id in used}
    table = BoxTable(
        images=list(images.values()),
        classes=list(classes.values()),
        image_index=_places(run.items, list(images))[run.item_index],
        class_index=_places(labels, list(classes))[run.label_index],
        corners=run.corners,
        scores=run.scores if run.scored else None,
        repeats=[AnnotatorRepeat(run.name)] * len(run.scores),
    )
    scored = {id for id, truth in box_truths(study).items() if truth.scored}
    return Contents(
        path=out,
        items=list(StoredExtras(study, classes).on_images(items).values()),
        detections=table,
        unmarked=frozenset(item.name for id, item in items.items() if scored and id not in scored),
    )


def _places(ids: Sequence[str], among: list[str]) -> Ints:
    places = {id: place for place, id in enumerate(among)}
    return np.array([places[id] for id in ids], dtype=np.int64)


BY_KIND: dict[tuple[str, str], Callable[[Study, Path], Contents]] = {
    ("landmarks", "consensus"): landmark_consensus,
    ("landmarks", "marks"): landmark_marks,
    ("boxes", "consensus"): box_consensus,
    ("boxes", "marks"): box_marks,
}
