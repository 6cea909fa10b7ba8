"""Stores the extras of an import's boxes and images, in one record for each image and format."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gcm_studio.formats.contents import BoxTable
from gcm_studio.formats.extras import Extras, FileExtras
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.records import Box, ImageExtras, SourceFile
from gcm_studio.project.importing.draft import Draft
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted

_Slot = tuple[str, str]  # an item's id, and a format


class ExtrasImport:
    """Gathers the extras of one import. Those of a later file replace an earlier one's."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._records: dict[_Slot, ImageExtras] = {}
        self._replaced = 0

    def add(
        self, table: BoxTable, items: Sequence[str], labels: Sequence[str], boxes: Mapping[int, Box]
    ) -> None:
        """`items` and `labels` are the ids of the table's images and classes; `boxes` go by row."""
        source = ""
        by_slot: defaultdict[_Slot, dict[str, tuple[Box, Extras]]] = defaultdict(dict)
        for item, image in zip(items, table.images, strict=True):
            for each in image.extras:
                if each.file and not source:
                    source = self._add_file(each.file, items, labels)
                name, slot = self._draft.items.records[item].name, (item, each.format)
                self._records[slot] = replace(
                    self._record(slot), name=name, text=each.text, place=each.place, source=source
                )
                by_slot[slot] = {}
        for row, own in enumerate(cancellable(table.extras or ())):
            for each in own:
                box = boxes[row]
                by_slot[box.item, each.format][box.id] = (box, each)
        for slot, found in cancellable(by_slot.items()):
            self._records[slot] = self._with_boxes(self._record(slot), found, source)

    def finish(self) -> None:
        data = self._draft.before.data
        self._draft.put(r for r in self._records.values() if data(r.item).records.get(r.key) != r)
        if self._replaced:
            self._draft.warnings.append(
                f"Replaces the extras of {counted(self._replaced, 'box')}, such as ids, masks "
                "and attributes, with those of the later file."
            )

    def _record(self, slot: _Slot) -> ImageExtras:
        blank = ImageExtras(*slot)
        stored = self._draft.before.data(blank.item).records.get(blank.key)
        return self._records.get(slot) or (stored if isinstance(stored, ImageExtras) else blank)

    def _add_file(self, file: FileExtras, items: Sequence[str], labels: Sequence[str]) -> str:
        in_order = iter(labels)  # a table's classes start with those of its categories
        classes = tuple(next(in_order) if name else "" for name in file.classes)
        known, merges = self._draft.classes.records, self._draft.before.catalogue.class_merges
        # The category of a merged class keeps that class, so that an export leaves it out.
        found = self._draft.classes.match(filter(None, file.classes))
        merged = {name: label.id for name, label in found.items() if label.id in merges}
        classes = tuple(map(merged.get, file.classes, classes))
        names = tuple(known[id].name if id else "" for id in classes)
        # Two splits may have the same text, and are still two files.
        record = SourceFile(_digest([file.text, *items]), file.text, classes, names)
        if record.key not in self._draft.before.catalogue.records:
            self._draft.put([record])
        return record.id

    def _with_boxes(
        self, record: ImageExtras, found: dict[str, tuple[Box, Extras]], source: str
    ) -> ImageExtras:
        entries = record.by_box()
        for id, (box, extras) in found.items():
            self._replaced += id in entries and entries[id][0] != extras.text
            entries[id] = (extras.text, extras.place, source, corners_of(box))
        return record.with_boxes(entries)


def _digest(texts: Iterable[str]) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
