"""The numbers of a project's classes in YOLO files, which outlast any change to the classes."""

from collections.abc import Mapping
from dataclasses import replace

from gcm_studio.formats.contents import ClassEntry
from gcm_studio.model.change import Change
from gcm_studio.model.records import ClassNumber
from gcm_studio.model.study import Study
from gcm_studio.text import distinct


def class_entries(study: Study) -> dict[str, ClassEntry]:
    """Each class under a name of its own, by id. The number of a merged one is left unused."""
    entries = _every_entry(study)
    if not study.catalogue.class_merges:
        return entries
    numbers = yolo_numbers(study)
    return {id: replace(entries[id], number=numbers[id]) for id in study.classes}


def _every_entry(study: Study) -> dict[str, ClassEntry]:
    every = study.catalogue.every_class
    fixed = {record.label: record.number for record in study.catalogue.all(ClassNumber)}
    ids = [*study.classes, *study.catalogue.class_merges]
    names = dict(zip(ids, distinct(every[id].name for id in ids), strict=True))
    return {id: ClassEntry(names[id], own.source_id, fixed.get(id)) for id, own in every.items()}


def yolo_numbers(study: Study) -> dict[str, int]:
    """By class id, with merged classes, which older files and models still number."""
    # Imported here, since the formats would slow the launch.
    from gcm_studio.formats.boxes.yolo import class_numbers

    entries = _every_entry(study)
    numbers = class_numbers(list(entries.values()))
    return {id: numbers[entry.name] for id, entry in entries.items()}


def fixing(numbers: Mapping[str, int], after: Study) -> list[ClassNumber]:
    """The records that give classes these numbers. None, if they have them as it is."""
    if numbers.items() <= yolo_numbers(after).items():
        return []
    return [ClassNumber(label, number) for label, number in numbers.items()]


def keeping_numbers(study: Study, change: Change) -> Change:
    """A change to the classes, with what it takes to leave their numbers as they are."""
    after = study.with_records({record.key: record for record in change.put})
    return replace(change, put=(*change.put, *fixing(yolo_numbers(study), after)))
