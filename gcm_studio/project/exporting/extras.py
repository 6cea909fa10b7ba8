"""The stored extras of a study's images and boxes, for a writer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gcm_studio.formats.boxes.extras.attributes import with_attributes
from gcm_studio.formats.contents import ClassEntry, ItemEntry
from gcm_studio.formats.extras import Extras, FileExtras
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.box_attributes import decode_attributes
from gcm_studio.model.records import Box, ImageExtras, SourceFile
from gcm_studio.model.study import Study


class StoredExtras:
    def __init__(self, study: Study, classes: Mapping[str, ClassEntry]) -> None:
        """`classes` are those of the export, by id."""
        self._study = study
        self._files = {
            file.id: _file_extras(study, file, classes) for file in study.catalogue.all(SourceFile)
        }

    def on_images(self, images: Mapping[str, ItemEntry]) -> dict[str, ItemEntry]:
        """The entries, by item id, with their extras."""
        return {id: replace(image, extras=self._of_image(id)) for id, image in images.items()}

    def _of_image(self, item: str) -> tuple[Extras, ...]:
        return tuple(
            Extras(one.format, one.text, one.place, self._files.get(one.source), name=one.name)
            for one in self._records(item)
            if one.text
        )

    def of_boxes(self, item: str, boxes: Sequence[Box | TrueBox]) -> list[tuple[Extras, ...]]:
        """A true box has the extras of the first box behind it that has any."""
        by_id: dict[str, tuple[Extras, ...]] = {}
        for record in self._records(item):
            for id, (text, place, source, corners) in record.by_box().items():
                extras = Extras(record.format, text, place, self._files.get(source), corners)
                by_id[id] = (*by_id.get(id, ()), extras)
        behind = (box.members if isinstance(box, TrueBox) else (box.id,) for box in boxes)
        given = (next((by_id[id] for id in ids if id in by_id), ()) for ids in behind)
        return [
            with_attributes(extras, decode_attributes(box.attributes))
            for extras, box in zip(given, boxes, strict=True)
        ]

    def _records(self, item: str) -> list[ImageExtras]:
        return sorted(self._study.data(item).all(ImageExtras), key=lambda record: record.format)


def _file_extras(study: Study, file: SourceFile, classes: Mapping[str, ClassEntry]) -> FileExtras:
    then = dict(zip(file.classes, file.names, strict=False))
    renamed = (id for id, label in study.classes.items() if then.get(id, label.name) != label.name)
    merged = {id: f"\0merged {id}" for id in study.catalogue.class_merges}  # no class's name
    return FileExtras(
        file.text,
        tuple(classes[id].name if id in classes else merged.get(id, "") for id in file.classes),
        frozenset(classes[id].name for id in renamed),
        frozenset(merged.values()),
    )
