"""An import being planned: what it has gathered, and the study as it would then be."""

import dataclasses
import unicodedata
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gcm_studio.formats.contents import ClassEntry, ItemEntry
from gcm_studio.model.records import BoxClass, Item, Key, Landmark, LandmarkMark, Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import require_unlocked
from gcm_studio.project.importing.images.copies import Copies
from gcm_studio.project.importing.matching import Named, NameIndex
from gcm_studio.project.importing.options import ImportOptions
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, listed, plain_name, quoted, unused

_METADATA = ("id", "created", "method", "options", "used_items", "used_annotators")


class Draft:
    """The records, runs and messages that an import has gathered so far.

    A study may come as thousands of files. What is done for each file goes by `items`,
    `landmarks` and `classes`, since each new `study` costs as much as the project is large.
    """

    def __init__(self, before: Study, options: ImportOptions, project: Path) -> None:
        self.before, self.project = before, project
        self.copies = Copies(project, (item.image for item in before.items.values()))
        self.items = NameIndex(before.items.values())
        self.landmarks = NameIndex(sorted(before.catalogue.all(Landmark), key=_precedence))
        self.classes = NameIndex(sorted(before.catalogue.every_class.values(), key=_precedence))
        self.options = options
        self.runs: list[Run] = []
        self.summary: list[str] = []
        self.warnings: list[str] = []
        self.second_traces: set[str] = set()  # names of curves that another annotator also drew
        self.given_fields: list[tuple[str, Mapping[str, str]]] = []  # by item id, yet to be put
        self._records: dict[Key, Record] = {}
        removed = before.catalogue.removed_items.values()
        self._removed = NameIndex(Item(one.id, one.name) for one in removed)
        self._once_removed: list[str] = []  # names that this import adds again
        self._study = before
        self._pending: dict[Key, Record] = {}

    @property
    def study(self) -> Study:
        if self._pending:
            self._study, self._pending = self._study.with_records(self._pending), {}
        return self._study

    @property
    def records(self) -> tuple[Record, ...]:
        return tuple(self._records.values())

    def put(self, records: Iterable[Record]) -> None:
        for record in cancellable(records):
            key = record.key
            self._records[key] = self._pending[key] = record
            if isinstance(record, Item):
                self.items.put(record)
            elif isinstance(record, Landmark):
                self.landmarks.put(record)
            elif isinstance(record, BoxClass):
                self.classes.put(record)

    def put_marks(self, marks: Mapping[Key, LandmarkMark]) -> None:
        """`put`, for a multitude whose keys are known."""
        self._records.update(marks)
        self._pending.update(marks)

    def holds(self, record: Record) -> bool:
        """Whether this import adds or replaces a record."""
        return record.key in self._records

    def add_run(self, run: Run, description: str) -> None:
        present = self.study.runs(type(run)).get(run.name)
        if present and _same_results(run, present):
            self.summary.append(f"Already in the project: the run {quoted(run.name)}.")
            return
        self.runs.append(run)
        self.summary.append(f"The run {quoted(run.name)}: {description}.")
        if present:
            self.summary.append(f"Replaces the earlier run {quoted(run.name)}.")

    def give_fields(self, item: str, fields: Mapping[str, str]) -> None:
        if fields:
            self.given_fields.append((item, fields))

    def items_for(self, entries: Sequence[ItemEntry]) -> dict[str, str]:
        """The id of each entry's item, by name. Items are made, or filled in, as needed."""
        items = self._find_or_make(Item, self.items, [entry.name for entry in entries])
        for entry in entries:
            item = items[entry.name]
            self.give_fields(item.id, entry.fields)
            size = (entry.width, entry.height) if entry.width and entry.height else None
            if item.width is None and (size := size or self.options.size):
                item = msgspec.structs.replace(item, width=size[0], height=size[1])
            source_id = item.source_id or entry.source_id
            items[entry.name] = msgspec.structs.replace(item, source_id=source_id)
        return self._put_changed(self.items, items)

    def items_named(self, names: Iterable[str]) -> dict[str, str]:
        return self.items_for([ItemEntry(name) for name in dict.fromkeys(names)])

    def classes_for(self, entries: Sequence[ClassEntry]) -> dict[str, str]:
        """By name, the id of each entry's class, or of the one that it was merged into."""
        classes = self._find_or_make(BoxClass, self.classes, [entry.name for entry in entries])
        known, merges = self.before.catalogue.every_class, self.before.catalogue.class_merges
        if new := [name for name, label in classes.items() if label.id not in known]:
            require_unlocked(self.before, new)
        for entry in entries:
            source_id = classes[entry.name].source_id or entry.source_id
            classes[entry.name] = msgspec.structs.replace(classes[entry.name], source_id=source_id)
        ids = self._put_changed(self.classes, classes)
        moved = (f"{name} as {known[merges[id]].name}" for name, id in ids.items() if id in merges)
        if (names := listed(moved)) and (line := f"Merged classes: {names}.") not in self.summary:
            self.summary.append(line)
        return {name: merges.get(id, id) for name, id in ids.items()}

    def landmarks_named(self, names: Sequence[str]) -> dict[str, str]:
        return self._put_changed(
            self.landmarks, self._find_or_make(Landmark, self.landmarks, names)
        )

    def _find_or_make(
        self, kind: type[Named], index: NameIndex[Named], names: Sequence[str]
    ) -> dict[str, Named]:
        found = index.match(names)
        removed = self.before.catalogue.removed_items if kind is Item else {}
        if removed:
            self._note_removed(name for name in names if name not in found)
        for name in names:
            if name not in found:
                text = as_text(name)
                # The id of a removed item would bring its marks back.
                taken = ChainMap[str, Any](index.records, removed)
                found[name] = kind(unused(text, taken), text, index.next_order)
                self.put([found[name]])
        self.warn_of_lookalikes(names)
        return found

    def _note_removed(self, names: Iterable[str]) -> None:
        self._once_removed += self._removed.match(names)
        if self._once_removed:
            start = "Removed from this project earlier, and added anew without their old marks"
            self.warnings[:] = [line for line in self.warnings if not line.startswith(start)]
            self.warnings.append(f"{start}: {listed(self._once_removed)}.")

    def warn_of_lookalikes(self, names: Iterable[str]) -> None:
        spellings = defaultdict(list)
        for name in dict.fromkeys(names):
            loose = unicodedata.normalize("NFKC", plain_name(name)).casefold()
            spellings[loose.rstrip(".")].append(name)
        if alike := [quoted(name) for same in spellings.values() if same[1:] for name in same]:
            warning = f"These names look alike, but are kept apart: {listed(alike)}."
            if warning not in self.warnings:
                self.warnings.append(warning)

    def _put_changed(self, index: NameIndex[Named], by_name: dict[str, Named]) -> dict[str, str]:
        self.put(record for record in by_name.values() if index.records[record.id] != record)
        return {name: record.id for name, record in by_name.items()}


def _same_results(run: Run, other: Run) -> bool:
    names = [each.name for each in dataclasses.fields(run) if each.name not in _METADATA]
    return all(np.array_equal(getattr(run, name), getattr(other, name)) for name in names)


def _precedence(record: Landmark | BoxClass) -> tuple[bool, int, str]:
    return (record.retired, record.order, record.id)
