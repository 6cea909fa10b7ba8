"""An import in the making: what it has gathered, and the study as it would then be."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import msgspec

from gcm_studio.formats.contents import ClassEntry, ItemEntry
from gcm_studio.formats.naming import listed, quoted, unused
from gcm_studio.model.records import BoxClass, Item, Landmark, Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.importing.matching import Named, match_names
from gcm_studio.project.importing.options import ImportOptions

MAX_MARKS = 1_000_000  # landmark marks or true boxes in one file


class Draft:
    def __init__(self, before: Study, options: ImportOptions) -> None:
        self.before = before
        self.study = before
        self.options = options
        self.runs: list[Run] = []
        self.summary: list[str] = []
        self.warnings: list[str] = []
        self.second_traces: set[str] = set()  # names of curves that another annotator also drew
        self._records: dict[object, Record] = {}

    @property
    def records(self) -> tuple[Record, ...]:
        return tuple(self._records.values())

    def put(self, records: Iterable[Record]) -> None:
        updates = {record.key: record for record in records}
        self._records.update(updates.items())
        self.study = self.study.with_records(updates)

    def items_for(self, entries: Sequence[ItemEntry]) -> dict[str, str]:
        """The id of each entry's item, by name. Items are made, or filled in, as needed."""
        items = self._find_or_make(Item, [entry.name for entry in entries])
        for entry in entries:
            item = items[entry.name]
            size = (entry.width, entry.height) if entry.width and entry.height else None
            if item.width is None and (size := size or self.options.size):
                item = msgspec.structs.replace(item, width=size[0], height=size[1])
            source_id = item.source_id or entry.source_id
            items[entry.name] = msgspec.structs.replace(item, source_id=source_id)
        return self._put_changed(items)

    def items_named(self, names: Iterable[str]) -> dict[str, str]:
        return self.items_for([ItemEntry(name) for name in dict.fromkeys(names)])

    def classes_for(self, entries: Sequence[ClassEntry]) -> dict[str, str]:
        classes = self._find_or_make(BoxClass, [entry.name for entry in entries])
        for entry in entries:
            source_id = classes[entry.name].source_id or entry.source_id
            classes[entry.name] = msgspec.structs.replace(classes[entry.name], source_id=source_id)
        return self._put_changed(classes)

    def landmarks_named(self, names: Sequence[str]) -> dict[str, str]:
        return self._put_changed(self._find_or_make(Landmark, names))

    def _find_or_make(self, kind: type[Named], names: Sequence[str]) -> dict[str, Named]:
        existing = self.study.catalogue.all(kind)
        existing.sort(key=lambda record: (getattr(record, "retired", False), record.order))
        found = match_names(names, existing)
        taken = {record.id for record in existing}
        orders = count(max((record.order for record in existing), default=-1) + 1)
        for name in names:
            if name not in found:
                found[name] = kind(unused(name, taken), name, next(orders))
                taken.add(found[name].id)
        self.warn_of_lookalikes(names)
        return found

    def warn_of_lookalikes(self, names: Iterable[str]) -> None:
        spellings = defaultdict(list)
        for name in dict.fromkeys(names):
            spellings[" ".join(name.casefold().split()).rstrip(".")].append(name)
        if alike := [quoted(name) for same in spellings.values() if same[1:] for name in same]:
            self.warnings.append(f"These names look alike, but are kept apart: {listed(alike)}.")

    def _put_changed(self, by_name: dict[str, Named]) -> dict[str, str]:
        known = self.study.catalogue.records
        self.put(record for record in by_name.values() if known.get(record.key) != record)
        return {name: record.id for name, record in by_name.items()}
