"""Changes to the list of classes as a script asks for them, by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.class_lists import read_class_list
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, Key, Record
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import LOCKED, lock_classes
from gcm_studio.project.boxes.class_numbers import yolo_numbers
from gcm_studio.project.classes.guide import examples_of, instruction_of
from gcm_studio.project.classes.loading import load_classes
from gcm_studio.project.classes.remapping import (
    box_counts,
    describe_remap,
    remap_classes,
    renumber_classes,
    unmerge_class,
)
from gcm_studio.text import counted, listed, plain_name, quoted


@dataclass(frozen=True)
class ClassRequest:
    load: Path | None = None
    remap: Sequence[str] = ()  # as OLD=NEW
    unmerge: Sequence[str] = ()
    lock: bool = False
    unlock: bool = False
    renumber: bool = False

    def change(self, study: Study) -> tuple[Change, list[str]]:
        """All of it as one change, and sentences that say what it does. Raises StudioError."""
        put: dict[Key, Record] = {}
        delete: dict[Key, Record] = {}
        lines: list[str] = []

        def take(change: Change) -> None:
            nonlocal study
            new, gone = ({one.key: one for one in part} for part in (change.put, change.delete))
            put.update(new)
            delete.update(gone)
            study = study.with_records({**dict.fromkeys(gone), **new})

        if self.unlock:
            take(lock_classes(study, False))
        for name in self.unmerge:
            merged = [study.catalogue.every_class[id] for id in study.catalogue.class_merges]
            take(unmerge_class(study, _named(merged, name, "merged class")))
        names = _new_names(study, self.remap)
        lines += describe_remap(study, names)
        take(remap_classes(study, names))
        if self.load is not None:
            loaded = load_classes(study, read_class_list(self.load))
            lines += loaded.lines
            take(loaded.change)
        if self.renumber:
            take(renumber_classes(study))
        if self.lock:
            take(lock_classes(study, True))
        return Change("change the classes", (*put.values(),), (*delete.values(),)), lines


def describe_classes(study: Study) -> tuple[dict[str, Any], list[str]]:
    """For JSON, and as lines of text."""
    counts, numbers, catalogue = box_counts(study), yolo_numbers(study), study.catalogue
    rows, lines = [], []
    for id, label in study.classes.items():
        merged = [
            catalogue.every_class[m].name for m, to in catalogue.class_merges.items() if to == id
        ]
        rows.append(
            {
                "name": label.name,
                "number": numbers[id],
                "boxes": counts[id],
                "retired": label.retired,
                "merged": merged,
                "instruction": instruction_of(study, id),
                "examples": len(examples_of(study, id)),
            }
        )
        more = ", retired" * label.retired + f", with {listed(merged)} merged in" * bool(merged)
        lines.append(f"{numbers[id]} {listed([label.name])}: {counted(counts[id], 'box')}{more}")
    locked = study.settings.classes_locked
    lines = lines or ["This project has no classes."]
    return {"locked": locked, "classes": rows}, lines + [LOCKED] * locked


def _new_names(study: Study, pairs: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for pair in pairs:
        old, equals, new = pair.partition("=")
        if not equals:
            raise StudioError(f"Give --remap as OLD=NEW, not {quoted(pair)}.")
        label = _named(list(study.classes.values()), old, "class")
        if names.setdefault(label.id, new) != new:
            raise StudioError(f"The class {quoted(old)} is given two new names.")
    return names


def _named(among: Sequence[BoxClass], name: str, noun: str) -> BoxClass:
    """By its exact name, since names that differ in case are just what gets merged."""
    for label in among:
        if label.name == plain_name(name):
            return label
    has = listed((label.name for label in among), 100) or "none"
    raise StudioError(f"The project has no {noun} {quoted(name)}. It has {has}.")
