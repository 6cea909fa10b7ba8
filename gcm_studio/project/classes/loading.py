"""Taking a list of classes into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from gcm_studio.formats.boxes.class_lists import ListedClass
from gcm_studio.formats.boxes.yolo import class_numbers
from gcm_studio.formats.contents import ClassEntry
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, ClassInstruction, Record, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes, require_unlocked
from gcm_studio.project.boxes.class_numbers import fixing, yolo_numbers
from gcm_studio.project.classes.guide import instruction_of
from gcm_studio.project.importing.matching import match_names
from gcm_studio.text import listed


@dataclass(frozen=True)
class LoadedList:
    change: Change
    lines: list[str]  # what it does
    leaves_some_out: bool  # of the classes that the project offers


def load_classes(
    study: Study, entries: Sequence[ListedClass], *, retire_others: bool = False
) -> LoadedList:
    """Adds the classes that the project lacks, and puts those listed first, in the list's order."""
    require_unlocked(study)
    every, merges = study.catalogue.every_class, study.catalogue.class_merges
    known = [*study.classes.values(), *(every[label] for label in merges)]
    found = match_names((entry.name for entry in entries), known)
    is_in_use = any(study.data(item).boxes for item in study.items)
    used_ids = {label.source_id for label in known}
    taken: dict[str, tuple[BoxClass, ListedClass]] = {}
    read_as = []
    for entry in entries:
        label = found.get(entry.name) or BoxClass(new_id(), entry.name)
        label = every[merges[label.id]] if label.id in merges else label
        if not (is_in_use or label.source_id or entry.id in used_ids):
            label = replace(label, source_id=entry.id)
        if label.name != entry.name:
            read_as.append(f"{entry.name} as {label.name}")
        taken.setdefault(label.id, (replace(label, retired=False), entry))
    rest = [label for label in every.values() if label.id not in taken]
    rest = [replace(label, retired=True) for label in rest] if retire_others else rest
    ordered = [*(label for label, _ in taken.values()), *rest]
    put: list[Record] = [replace(label, order=n) for n, label in enumerate(ordered)]
    told = {
        id: entry.instruction
        for id, (_, entry) in taken.items()
        if entry.instruction not in ("", instruction_of(study, id))
    }
    put += [ClassInstruction(id, text) for id, text in told.items()]

    by_name = class_numbers([ClassEntry(entry.name, entry.id) for entry in entries])
    stated = {id: by_name[entry.name] for id, (_, entry) in taken.items()}
    numbers = yolo_numbers(study) if is_in_use else {}
    held = set(numbers.values())
    numbers |= {id: n for id, n in stated.items() if id not in numbers and n not in held}
    unnumbered = [label.id for label in ordered if label.id not in numbers]
    numbers |= dict(zip(unnumbered, count(max(numbers.values()) + 1), strict=False))
    put += fixing(numbers, study.with_records({one.key: one for one in put}))

    name_of = {label.id: label.name for label in ordered}
    others = [label.name for label in offered_classes(study) if label.id not in taken]
    parts = {
        "New": [name_of[id] for id in taken if id not in every],
        "In the project already": [name_of[id] for id in taken if id in every],
        "Read as the project's": read_as,
        "Instructions from the list": [name_of[id] for id in told],
        f"Not in the list, and {'retired' if retire_others else 'kept'}": others,
        "Their YOLO numbers differ from the list's, since the project has boxes": [
            f"{name_of[id]} is {numbers[id]}"
            for id, (_, entry) in taken.items()
            if entry.id.isdecimal() and numbers[id] != stated[id]
        ],
    }
    lines = [f"{title}: {listed(names, 12)}." for title, names in parts.items() if names]
    changed = tuple(one for one in put if study.catalogue.records.get(one.key) != one)
    return LoadedList(Change("load a list of classes", changed), lines, bool(others))
