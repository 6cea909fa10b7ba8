"""Importing true instances: each becomes a specimen on its image, with its marks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry, MarkEntry
from gcm_studio.formats.pose.box_poses import box_around_marks, instances_in
from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.records import Box, Item, Region
from gcm_studio.project.importing.boxes.true_boxes import StoredBoxes
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.instances.matching import PlacedInstance, match_instances
from gcm_studio.project.importing.instances.skeleton import pairs_by_name
from gcm_studio.project.importing.shapes.marks import add_marks
from gcm_studio.project.specimens.making import specimen_id, specimen_records
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, counted, quoted, unused


def with_instances_aside(files: Sequence[Contents]) -> list[Contents]:
    """The files as if they held only their images, until those are items."""
    result = []
    for file in files:
        if instances := {entry.name: entry for entry in file.items if entry.instance}:
            marks = [mark for mark in file.marks if mark.item in instances]
            file = replace(
                file,
                items=[entry for entry in file.items if not entry.instance],
                marks=[mark for mark in file.marks if mark.item not in instances],
                instances=list(instances.values()),
                instance_marks=marks,
            )
        result.append(file)
    return result


def add_instances(
    draft: Draft, files: Sequence[Contents], stored: Mapping[Contents, StoredBoxes]
) -> list[Contents]:
    """Adds the specimens and their marks. Returns the files, with those marks among their own."""
    if not any(file.instances or (file.boxes and file.boxes.poses) for file in files):
        return list(files)
    specimens, marked = _Specimens(draft), {}
    for file in files:
        own = stored.get(file)
        if own and (poses := own.table.poses):
            found = instances_in(own.table, file, is_run=False)
            entries = [entry for entry in found.items if entry.instance]
            boxes = {e.name: own.boxes[row] for e, row in zip(entries, poses.rows, strict=True)}
            marks = specimens.marks(found, entries, found.marks, boxes)
            pairs = found.pairs or pairs_by_name(poses.names)
            marked[file] = replace(found, items=file.items, marks=marks, pairs=pairs)
        elif file.instances:
            marks = specimens.marks(file, file.instances, file.instance_marks, {})
            marked[file] = replace(file, marks=marks)
    if specimens.new:
        draft.summary.append(
            f"{counted(len(specimens.new), 'specimen')} in boxes on "
            f"{counted(len({region.image for region in specimens.new}), 'image')}."
        )
    add_marks(draft, list(marked.values()))
    return [
        replace(marked[f], marks=[*f.marks, *marked[f].marks]) if f in marked else f for f in files
    ]


class _Specimens:
    """The specimens on each image, as the files of one import add to them."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._study = draft, draft.study
        self._names = {item.name for item in draft.items.records.values()}
        self._regions: defaultdict[str, dict[str, Region]] = defaultdict(dict)  # by image and name
        for id, region in self._study.regions.items():
            if id in self._study.items:
                self._regions[region.image][self._study.items[id].name] = region
        self.new: list[Region] = []

    def marks(
        self,
        file: Contents,
        entries: Sequence[ItemEntry],
        marks: Sequence[MarkEntry],
        boxes: Mapping[str, Box],
    ) -> list[MarkEntry]:
        """The marks, on specimens. `boxes` are those that the entries are stored as, by name."""
        groups: defaultdict[tuple[str, str, int], list[PlacedInstance]] = defaultdict(list)
        for image, one in self._placed(file, entries, marks, boxes):
            by = one.marks[0]
            groups[image.id, self._draft.options.annotator_for(by.annotator), by.repeat].append(one)
        result = []
        for (id, annotator, repeat), instances in cancellable(groups.items()):
            image, drawn = self._draft.items.records[id], self._study.data(id).boxes
            own = {box.id for box in drawn if (box.annotator, box.repeat) == (annotator, repeat)}
            found = match_instances(instances, self._regions[id], own if boxes else set())
            for one in instances:
                if name := found.get(one):
                    self._follow_box(self._regions[id][name], one)
                else:
                    name = self._add(image, one)
                result += [replace(mark, item=name) for mark in one.marks]
        return result

    def _placed(
        self,
        file: Contents,
        entries: Sequence[ItemEntry],
        marks: Sequence[MarkEntry],
        boxes: Mapping[str, Box],
    ) -> Iterator[tuple[Item, PlacedInstance]]:
        by_item = defaultdict(list)
        for mark in marks:
            by_item[mark.item].append(mark)
        named = (e.instance.image for e in entries if e.instance and e.name not in boxes)
        ids, stated = self._draft.items_named(named), {e.name: e.y_up for e in file.items}
        numbers: defaultdict[str, int] = defaultdict(int)
        for entry in entries:
            instance, box, own = entry.instance, boxes.get(entry.name), by_item[entry.name]
            assert instance is not None
            image = self._draft.items.records[box.item if box else ids[instance.image]]
            corners = instance.corners
            asked = None if box else self._draft.options.y_up
            if image.y_up != bool(stated.get(instance.image) if asked is None else asked):
                own, corners = _flipped(file, image, own, corners)
            corners = corners_of(box) if box else corners
            corners = corners or box_around_marks(own, image.width, image.height)
            if corners and own:
                numbers[image.id] += 1
                name = as_text(f"{image.name} {instance.track or f'#{numbers[image.id]}'}")
                yield image, PlacedInstance(entry, name, corners, own, box)

    def _add(self, image: Item, one: PlacedInstance) -> str:
        instance, box, regions = one.entry.instance, one.box, self._regions[image.id]
        assert instance is not None
        items, number = self._draft.items.records, 1
        if regions:
            number += max(items[region.item].number for region in regions.values())
        name = unused(one.name if one.is_named else f"{image.name} #{number}", self._names)
        id = specimen_id(image.id, box.id if box else name)
        while id in items or id in self._study.catalogue.removed_items:
            id = specimen_id(image.id, id)  # that of a removed one would bring its marks back
        records = specimen_records(
            image,
            name,
            one.corners,
            number=number,
            id=id,
            box=box.id if box else "",
            label=box.label if box else "",
            area=instance.area,
            crowd=instance.crowd,
        )
        self._draft.put(records)
        self._draft.give_fields(id, one.entry.fields)
        regions[name] = next(record for record in records if isinstance(record, Region))
        self._names.add(name)
        self.new.append(regions[name])
        return name

    def _follow_box(self, region: Region, one: PlacedInstance) -> None:
        """A specimen moves with its box, where this import replaces that."""
        box = one.box
        if box and box.id == region.box and self._draft.holds(box):
            corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), one.corners, strict=True))
            moved = structs.replace(
                region, label=box.label, area=box.area, crowd=box.crowd, **corners
            )
            self._draft.put([moved])


def _flipped(
    file: Contents, image: Item, marks: list[MarkEntry], corners: Corners | None
) -> tuple[list[MarkEntry], Corners | None]:
    if (height := image.height) is None:
        raise InputError(
            f"it counts y the other way from {quoted(image.name)}, and there is no image size to "
            "flip it by. Import the image too, or give its size (--size WxH)",
            file=file.path,
        )
    marks = [replace(m, point=m.point and (m.point[0], height - m.point[1])) for m in marks]
    return marks, corners and (corners[0], height - corners[3], corners[2], height - corners[1])
