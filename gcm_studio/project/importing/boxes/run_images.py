"""Which of a project's images a run may join: those of a subset, or of the split that it fits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import BoxTable, ItemEntry
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.fields import Condition, items_where
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.records import SPLIT, Item
from gcm_studio.model.splits import same_split
from gcm_studio.model.study import Study
from gcm_studio.project.detections.mismatch import FIT_IOU, RARE, SAMPLE
from gcm_studio.project.importing.boxes.image_search import Listing, place_of
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.fields.splits import split_of_path
from gcm_studio.project.importing.matching import by_source_id, match_names
from gcm_studio.project.items.subsets import conditions_in, described
from gcm_studio.text import counted, listed, quoted

_CLEARLY = 3  # how many times as well a run must fit one split as any other


@dataclass(frozen=True, eq=False)
class RunImages:
    table: BoxTable  # with the names of the items that its images were found to be
    items: Sequence[Item]  # that it may join
    conditions: Sequence[Condition] = ()  # as the user gave them


def run_images(draft: Draft, table: BoxTable, path: Path, run: str) -> RunImages:
    """Raises ChoiceNeeded where names or ids repeat across splits, and nothing tells them apart."""
    study = draft.study
    if conditions := conditions_in(study, draft.options.where):
        items = [study.items[id] for id in items_where(study, conditions)]
        named = _within(draft, _named(table, _found(table, items)), items, conditions, path)
        return RunImages(named, items, conditions)
    splits: defaultdict[str, list[Item]] = defaultdict(list)
    for item in study.items.values():
        splits[study.data(item.id).fields.get(SPLIT, "")].append(item)
    everything = RunImages(table, list(study.items.values()))
    if len(splits) < 2:
        return everything
    found = {split: _found(table, items) for split, items in splits.items()}
    most = max(map(len, found.values()))
    is_repeated = max(Counter(n for own in found.values() for n in own).values(), default=0) > 1
    if not is_repeated or len(_found(table, everything.items)) > most:
        return everything
    fitting = {split: own for split, own in found.items() if len(own) == most}
    split, cause = _choose(study, table, fitting, path)
    draft.summary.append(f"The run {quoted(run)} joins {described([(SPLIT, split)])}, {cause}.")
    return RunImages(_named(table, found[split]), splits[split])


def _label(entry: ItemEntry) -> str:
    return entry.name or entry.source_id


def _found(table: BoxTable, items: Sequence[Item]) -> dict[int, Item]:
    """The item of each of the table's images that has one among these, by its place."""
    by_name = match_names(map(_label, table.images), items)
    records, numbered = {item.id: item for item in items}, by_source_id(items)
    found = {}
    for place, entry in enumerate(table.images):
        by_id = records.get(numbered.get(entry.source_id if table.joins_by_id else entry.name, ""))
        named = by_name.get(_label(entry))
        if item := (named or by_id) if entry.name else (by_id or named):
            found[place] = item
    return found


def _named(table: BoxTable, found: dict[int, Item]) -> BoxTable:
    images = [
        replace(entry, name=found[place].name) if place in found else entry
        for place, entry in enumerate(table.images)
    ]
    return replace(table, images=images)


def _within(
    draft: Draft, table: BoxTable, items: list[Item], conditions: list[Condition], path: Path
) -> BoxTable:
    """The table without the images that only items outside the subset fit."""
    names, own = list(map(_label, table.images)), {item.name for item in items}
    if not any(item.source_id for item in items) and not any(e.name for e in table.images):
        return table  # its ids can only be those of an export
    fits = match_items(names, list(draft.study.items.values())).tolist()
    outside = [name for name, n in zip(names, fits, strict=True) if n >= 0 and name not in own]
    if not outside:
        return table
    if own.isdisjoint(names):
        cause = f"none of its images has {described(conditions)}: it has {listed(outside, 3)}"
        raise InputError(cause, file=path)
    gone = set(outside)
    images = [replace(e, name=_label(e)) if _label(e) in gone else e for e in table.images]
    kept = replace(table, images=images).without_images(gone)
    draft.warnings.append(
        f"Skipped {counted(len(table) - len(kept), 'detection')} on "
        f"{counted(len(outside), 'image')} outside {described(conditions)}: {listed(outside)}."
    )
    return kept


def _choose(
    study: Study, table: BoxTable, fitting: dict[str, dict[int, Item]], path: Path
) -> tuple[str, str]:
    """The split that a run is of, and what tells so."""
    if len(fitting) == 1:
        return next(iter(fitting)), "which has the most of its images"
    fits = {split: _fit(study, table, found) for split, found in fitting.items()}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    is_clear = fits[best] >= RARE and fits[best] > _CLEARLY * fits[second]
    written = split_of_path(path)
    named = [split for split in fitting if written and same_split(split, written)]
    if len(named) == 1 and not (is_clear and named != [best]):
        return named[0], "as its name says"
    if is_clear and not named:
        return best, "whose true boxes it fits"
    raise ChoiceNeeded(
        "Several splits have these images' names or ids. Which was the detector run on?",
        option="where",
        choices=[
            Choice(split or "No split", f"{SPLIT}={split}", f"--where {SPLIT}={split}")
            for split in fitting
        ],
        file=path,
    )


def _fit(study: Study, table: BoxTable, found: dict[int, Item]) -> float:
    """The share of the most confident detections that lie on a true box."""
    rows = np.argsort(-table.ranking_scores(), kind="stable")[:SAMPLE].tolist()
    hits = 0
    for row in rows:
        item = found.get(int(table.image_index[row]))
        if item and (boxes := study.data(item.id).boxes):
            sides = (item.width or 0, item.height or 0) * 2 if table.in_fractions else (1,) * 4
            true = np.array([corners_of(box) for box in boxes])
            hits += bool((iou(true, table.corners[row] * np.array(sides)) >= FIT_IOU).any())
    return hits / max(len(rows), 1)


def listed_images(table: BoxTable, path: Path, items: Sequence[Item]) -> tuple[str, ...]:
    """The ids of all the images that a run was made on. Empty if its files do not tell.

    They tell where they name an image with no detections, or hold copies of the images, as YOLO
    saves beside its labels. Otherwise an image with no file may be one where nothing was found.
    """
    folder = place_of(path)
    beside = Listing()[folder.parent].values() if folder.name == "labels" else ()
    copies = match_names((image.name for same in beside for image in same), items)
    if not copies and len(np.unique(table.image_index)) == len(table.images):
        return ()
    return tuple(dict.fromkeys(i.id for i in (*_found(table, items).values(), *copies.values())))
