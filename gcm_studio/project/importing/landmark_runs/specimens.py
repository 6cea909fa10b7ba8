"""Joins the specimens of a file of predictions to the project's items."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import (
    BoxTable,
    ClassEntry,
    Contents,
    Instance,
    ItemEntry,
    MarkEntry,
    coded,
)
from gcm_studio.model.fields import items_where
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import Item
from gcm_studio.project.importing.boxes.run_images import run_images
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import by_source_id, match_names
from gcm_studio.project.importing.shapes.specimens import add_specimens
from gcm_studio.project.items.subsets import conditions_in, described
from gcm_studio.text import as_text, counted, listed, quoted

_EXPORTED = re.compile(
    r"(.+)[ _]#p[0-9]+"
)  # one of several predictions on an image, in a flat file
_FRAMES = "labeled-data"  # DeepLabCut's folder, in which each video numbers its own frames


@dataclass(frozen=True, eq=False)
class PredictedSpecimen:
    file: Contents
    entry: ItemEntry  # of its image, if it is one of several there
    instance: Instance
    marks: Sequence[MarkEntry]
    item: str = ""  # the id, once it is joined


def specimens_in(file: Contents) -> list[PredictedSpecimen]:
    """Raises InputError if a specimen has a landmark twice."""
    marks: defaultdict[str, dict[str, MarkEntry]] = defaultdict(dict)
    for mark in file.marks:
        first = marks[mark.item].setdefault(mark.landmark, mark)
        if first.point != mark.point:
            cause = f"{quoted(mark.landmark)} on {quoted(mark.item)} comes twice"
            advice = "A run holds one model's predictions, with no annotators or repeats"
            raise InputError(f"{cause}. {advice}", file=file.path, line=mark.line)
    entries = {entry.name: entry for entry in file.items}
    if not any(entry.instance for entry in file.items):  # as a TPS specimen of zeros has no marks
        marks |= {name: {} for name in entries if name not in marks}
    specimens = []
    for name, own in marks.items():
        entry = entries.get(name) or ItemEntry(name)
        instance = entry.instance or Instance(name)
        if entry.instance:
            entry = entries.get(instance.image) or replace(entry, name=instance.image)
        elif found := _EXPORTED.fullmatch(name):
            entry = replace(entry, name=found[1])
        if entry.name != name:
            entry = replace(entry, instance=instance)
        specimens.append(PredictedSpecimen(file, entry, instance, list(own.values())))
    return specimens


def has_boxes(specimens: Sequence[PredictedSpecimen]) -> bool:
    """Whether they are a detector's: each has a box, and a class."""
    return all(each.instance.corners and each.instance.label for each in specimens)


def join_items(
    draft: Draft, specimens: Sequence[PredictedSpecimen], run: str
) -> list[PredictedSpecimen]:
    """The specimens that have an item. Raises InputError if none has."""
    keeps_all = has_boxes(specimens)  # as a run of detections does, for a truth that comes later
    by_id = any(each.file.joins_by_id for each in specimens)
    if not (draft.study.items or keeps_all or by_id):
        _make_items(draft, specimens)
    entries = {each.entry.name: each.entry for each in specimens}
    study, path = draft.study, specimens[0].file.path
    are_images = any(entry.instance for entry in entries.values())
    every = [i for i in study.items.values() if not (are_images and study.data(i.id).region)]
    conditions = conditions_in(study, draft.options.where)
    within = set(items_where(study, conditions))
    if by_id and not conditions:  # splits may share ids
        within = {i.id for i in run_images(draft, _boxes(specimens), path, run).items}
    found = _find(draft, entries, [item for item in every if item.id in within], by_id=by_id)
    rest = {name: entry for name, entry in entries.items() if name not in found}
    others = [item for item in every if item.id not in within]
    outside = _find(draft, rest, others, by_id=by_id) if conditions else {}
    unknown = [name for name in rest if name not in outside]
    noun = "image" if are_images else "specimen"
    if not found and (outside or not keeps_all):
        names = listed((item.name for item in every if item.id in within), 3) or "none"
        subset = f" with {described(conditions)}" if conditions else ""
        raise InputError(
            f"none of its {noun}s is in the project{subset}. It has {listed(entries, 3)}, and the "
            f"project has {names}. Import the truth or the images first",
            file=path,
        )
    if outside:
        draft.warnings.append(
            f"Skipped the predictions on {counted(len(outside), noun)} outside "
            f"{described(conditions)}: {listed(outside)}."
        )
    if unknown:
        fate = "cannot be scored" if keeps_all else "are left out"
        advice = "" if keeps_all else " To keep them, import their images or marks first."
        draft.warnings.append(
            f"The project lacks, or has several of, {counted(len(unknown), noun)} of the run "
            f"{quoted(run)}, whose predictions {fate}: {listed(unknown)}.{advice}"
        )
    found |= {name: as_text(name) for name in unknown if keeps_all}
    joined = [replace(s, item=found[s.entry.name]) for s in specimens if s.entry.name in found]
    _refuse_two_files(joined)
    return joined


def _make_items(draft: Draft, specimens: Sequence[PredictedSpecimen]) -> None:
    """In an empty project, predictions bring their own items, to be reviewed there."""
    entries: defaultdict[Contents, dict[str, ItemEntry]] = defaultdict(dict)
    for each in specimens:
        entries[each.file][each.entry.name] = replace(each.entry, instance=None)
    for file, own in entries.items():
        bare = replace(file, items=list(own.values()), marks=(), curves=())
        (settled,) = add_specimens(draft, [bare], draft.project)
        draft.items_for(settled.items)


def _boxes(specimens: Sequence[PredictedSpecimen]) -> BoxTable:
    """The specimens as detections. One with no box of its own gets that of its landmarks."""
    images, index = coded(each.entry.source_id for each in specimens)
    names = {each.entry.source_id: each.entry.name for each in specimens}
    corners = []
    for each in specimens:
        points = np.array([mark.point for mark in each.marks if mark.point] or [(0.0, 0.0)])
        corners.append(each.instance.corners or (*points.min(axis=0), *points.max(axis=0)))
    return BoxTable(
        images=[ItemEntry("" if names[id] == id else names[id], id) for id in images],
        classes=[ClassEntry("")],
        image_index=index,
        class_index=np.zeros_like(index),
        corners=np.array(corners, dtype=np.float64),
        scores=np.array([each.instance.score or 0.0 for each in specimens]),
        joins_by_id=True,
    )


def _find(
    draft: Draft, entries: Mapping[str, ItemEntry], items: Sequence[Item], *, by_id: bool
) -> dict[str, str]:
    """Item ids by name: by the truth's ids, by names, by the images named, by file names alone."""
    numbered = by_source_id(items) if by_id else {}
    found = {n: numbered[n] for n, e in entries.items() if n == e.source_id and n in numbered}
    for name, item in match_names([n for n in entries if n not in found], items).items():
        found[name] = item.id
    for name, entry in entries.items():
        if entry.source_id in numbered:
            found.setdefault(name, numbered[entry.source_id])
    if len(found) == len(entries):
        return found
    ours = {item.id: item.image or item.name for item in items}
    theirs = {name: entry.image_name or name for name, entry in entries.items()}
    taken = set(found.values())
    pairs = _by_endings(theirs, ours).items()
    loose = {name: id for name, id in pairs if name not in found and id not in taken}
    if loose:
        names = (f"{name} as {draft.study.items[id].name}" for name, id in loose.items())
        draft.summary.append(f"Joined by the names of their image files: {listed(names, 3)}.")
    return found | loose


def _by_endings(theirs: Mapping[str, str], ours: Mapping[str, str]) -> dict[str, str]:
    """Pairs the keys of paths that end alike, with as many folders as tell all of them apart.

    >>> _by_endings({"a": "new/1.jpg"}, {"A": "old/1.png", "B": "old/2.png"})
    {'a': 'A'}
    >>> _by_endings({"a": "x/v2/1.jpg", "b": "x/v3/1.jpg"}, {"A": "v1/1.jpg", "B": "y/v2/1.jpg"})
    {'a': 'B'}
    """
    sides = [{k: tuple(path_parts(p.casefold())) for k, p in own.items()} for own in (theirs, ours)]
    are_frames = all(any(_FRAMES in parts for parts in side.values()) for side in sides)
    depth = 2 if are_frames else 1
    while any(len({p[-depth:] for p in side.values()}) < len(set(side.values())) for side in sides):
        depth += 1
    endings = [{key: parts[-depth:] for key, parts in side.items()} for side in sides]
    uses = [Counter(side.values()) for side in endings]
    keys = {end: key for key, end in endings[1].items() if uses[0][end] == uses[1][end] == 1}
    return {key: keys[end] for key, end in endings[0].items() if end in keys}


def _refuse_two_files(specimens: Sequence[PredictedSpecimen]) -> None:
    files: dict[str, Contents] = {}
    for each in specimens:
        first = files.setdefault(each.item, each.file)
        if first is not each.file:
            raise InputError(
                f"it and {first.path.name} both have {quoted(each.entry.name)}, so they cannot be "
                "one run. Import the truth first, and then each model's predictions by themselves",
                file=each.file.path,
            )
