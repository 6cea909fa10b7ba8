"""A run of predicted landmarks as `Contents`, for any format of landmarks to write."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, Instance, ItemEntry, MarkEntry
from gcm_studio.formats.shapes.point_rows import point_or_none
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.contents import item_entries, landmark_names
from gcm_studio.text import quoted


def landmark_predictions(study: Study, out: Path, run: LandmarkPredictions) -> Contents:
    """Where an image has several predictions they are "a.jpg #p1" and so on.

    Those names differ from its true specimens', whose order they need not have.
    """
    if not run.items:
        raise StudioError(f"The run {quoted(run.name)} has none of these specimens.")
    known, names = item_entries(study.whole or study), landmark_names(study)
    names |= {name: name for name in run.landmarks if name not in names}
    columns = {id: column for column, id in enumerate(run.landmarks)}
    images = [known.get(id) or ItemEntry(id, id) for id in run.items]
    are_instances = len(run.item_index) > len(run.items) or bool(
        run.corners.size or run.scores.size or run.tracks
    )
    numbers: Counter[int] = Counter()
    items, marks, points = list(images), [], run.points.tolist()
    for row, place in enumerate(run.item_index.tolist()):
        entry = images[place]
        if are_instances:
            numbers[place] += 1
            instance = _instance(study, run, row, entry.name)
            entry = replace(entry, name=f"{entry.name} #p{numbers[place]}", instance=instance)
            items.append(replace(entry, source_id="", tps=None))
        for id, name in names.items():
            column = columns.get(id)
            point = None if column is None else point_or_none(points[row][column])
            rated = column is not None and run.confidences.size
            confidence = float(run.confidences[row, column]) if rated else -1
            marks.append(
                MarkEntry(
                    entry.name, name, point, confidence=None if confidence < 0 else confidence
                )
            )
    return Contents(
        path=out,
        items=[replace(entry, fields={}) for entry in items],
        marks=marks,
        protocol=list(names.values()),
        run_name=run.name,
        is_predicted=True,
    )


def _instance(study: Study, run: LandmarkPredictions, row: int, image: str) -> Instance:
    label = run.labels[row] if run.labels else ""
    known = study.classes.get(study.catalogue.class_merges.get(label, label))
    return Instance(
        image,
        tuple(run.corners[row].tolist()) if run.corners.size else None,
        known.name if known else label,
        run.tracks[row] if run.tracks else "",
        float(run.scores[row]) if run.scores.size else None,
    )
