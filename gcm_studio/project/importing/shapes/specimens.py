"""Importing specimens: their images, scales and directions of y."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from msgspec import structs

from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.parsing.numbers import MILLIMETRES_IN
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import Item
from gcm_studio.project.images.links import link_to
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.images.copies import file_key
from gcm_studio.project.importing.images.image_items import has_image_file
from gcm_studio.project.importing.images.search import ImageSearch, file_name, is_image_name
from gcm_studio.project.importing.shapes.y_direction import Directions, note_unstated
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, counted, listed, unused

_SAME_SCALE = 1e-3  # relative; tpsDig rounds its scales to six decimals
_NUMBER = re.compile(r" \([0-9]+\)$")  # that `unused` adds


def add_specimens(draft: Draft, files: Sequence[Contents], project: Path) -> list[Contents]:
    """Makes the items of curves and marks. Returns the files, with y as their items count it."""
    shapes = [file for file in files if file.curves or file.marks or _describes(file)]
    if not any(map(_describes, shapes)) and draft.options.y_up is None:
        note_unstated(draft, shapes)
        return list(files)
    items = _ImportedItems(draft, project, ImageSearch(files))
    # Files that state a direction come first, since the others follow their items.
    shapes.sort(key=lambda file: not any(entry.y_up is not None for entry in file.items))
    described = [items.describe(file) for file in shapes]
    directions = Directions(draft, items.by_name)
    flipped = dict(zip(shapes, map(directions.settle, described), strict=True))
    items.finish(directions.summary())
    if draft.options.scale_unit is None and any(file.scales_lack_unit for file in files):
        draft.summary.append(
            "TPS names no unit for SCALE. If the ruler was not read in mm, say so (--scale-unit)."
        )
    if draft.options.y_up is None:
        note_unstated(draft, list(flipped.values()))
    return [flipped.get(file, file) for file in files]


def _describes(file: Contents) -> bool:
    return any(e.y_up is not None or e.scale or e.image_name for e in file.items)


class _ImportedItems:
    """The project's items as the files fill them in. Studies with a file per specimen have
    thousands of files, so the draft gets the items once, at the end."""

    def __init__(self, draft: Draft, project: Path, search: ImageSearch) -> None:
        self.draft, self.project, self.search = draft, project, search
        self.by_name = {item.name: item for item in draft.study.items.values()}
        self.by_image: defaultdict[str, list[str]] = defaultdict(list)
        for item in draft.study.for_task("boxes").items.values():
            self.by_image[item.image].append(item.name)
        self.touched: dict[str, None] = {}
        self.marked: set[tuple[str, str]] = set()  # item and annotator, in this import
        self.lost: dict[str, None] = {}
        self.scaled: set[str] = set()
        self.corrected = 0  # scales
        self.rescaled: dict[str, None] = {}

    def describe(self, file: Contents) -> Contents:
        """Finds or makes the file's items, and returns it in their names."""
        stated = {entry.name: entry for entry in file.items}
        entries = [stated.get(name) or ItemEntry(name) for name in file.item_names]
        images = {
            entry.name: self.search.find(entry, file.path.parent) for entry in cancellable(entries)
        }
        apart = {entry.name: self._own_name(entry, images[entry.name]) for entry in entries}
        file = file.with_items_renamed(apart)
        entries = [replace(entry, name=apart[entry.name]) for entry in entries]
        images = {apart[name]: image for name, image in images.items()}
        names = self._existing(file, entries, images)
        new = [entry for entry in entries if entry.name not in names]
        for name, id in (self.draft.items_for(new) if new else {}).items():
            item = self.draft.items.records[id]
            names[name] = self.by_name.setdefault(item.name, item).name
        for entry in cancellable(entries):
            item = self._with_image(
                self.by_name[names[entry.name]], entry, images[entry.name], file
            )
            item = self._with_scale(item, entry, file)
            self.by_name[item.name] = item
            self.touched[item.name] = None
        file = replace(file, items=entries).with_items_renamed(names)
        self.marked |= {(mark.item, mark.annotator) for mark in file.marks}
        return file

    def _own_name(self, entry: ItemEntry, image: ItemEntry | None) -> str:
        """A specimen's name: a new one if it is named after its image and another image has it."""
        if not entry.image_name or image is None or image.image is None:
            return entry.name
        is_group = entry.name.startswith(f"{image.name} ")  # as labelme's are named
        if not is_group and path_parts(entry.name) != path_parts(image.name):
            return entry.name
        link = self.draft.copies.link(image.image)
        for owner in self.by_image[link]:
            if owner == entry.name or _NUMBER.sub("", owner).endswith(f"/{entry.name}"):
                return owner
        items = self.draft.items
        found = items.match([entry.name]).get(entry.name)
        other = found and self.by_name.get(found.name)
        if not other or file_key(other.image) != file_key(link):
            return entry.name
        if other.name in self.by_image[link] or not has_image_file(other, self.project):
            return entry.name
        name = as_text(f"{image.image.resolve().parent.name}/{entry.name}")
        name = unused(name, self.by_name)
        self.by_name[name] = Item(unused(name, items.records), name, items.next_order)
        self.draft.put([self.by_name[name]])
        return name

    def _with_scale(self, item: Item, entry: ItemEntry, file: Contents) -> Item:
        """The item with a scale. The first is kept, unless the user names a unit to correct it."""
        if not entry.scale:
            return item
        unit = self.draft.options.scale_unit if file.scales_lack_unit else None
        scale = entry.scale * MILLIMETRES_IN[unit or "mm"]
        is_first = item.name not in self.scaled
        self.scaled.add(item.name)
        if item.scale and math.isclose(item.scale, scale, rel_tol=_SAME_SCALE):
            return item
        if item.scale and not (unit and is_first):
            self.rescaled[f"{item.name} ({item.scale:g}, not {scale:g})"] = None
            return item
        self.corrected += bool(item.scale)
        return structs.replace(item, scale=scale)

    def _existing(
        self, file: Contents, entries: list[ItemEntry], images: dict[str, ItemEntry | None]
    ) -> dict[str, str]:
        """The project's specimens that the entries match: by name, or by an image of their own."""
        names = {entry.name: entry.name for entry in entries if entry.name in self.by_name}
        if len(names) == len(entries):
            return names
        found = self.draft.items.match(entry.name for entry in entries)
        names = {name: item.name for name, item in found.items()}
        links = {
            name: self.draft.copies.link(image.image)
            for name, image in images.items()
            if image and image.image
        }
        uses, taken = Counter(links.values()), set(names.values())
        annotators = {mark.annotator for mark in file.marks}
        for name, link in links.items():
            if name not in names and uses[link] == 1 and len(self.by_image[link]) == 1:
                (owner,) = self.by_image[link]
                if owner not in taken and not any(
                    (owner, each) in self.marked for each in annotators
                ):
                    names[name] = owner
        return names

    def _with_image(
        self, item: Item, entry: ItemEntry, image: ItemEntry | None, file: Contents
    ) -> Item:
        if has_image_file(item, self.project):
            return item
        if image and image.image:
            link = link_to(image.image, self.project)
            self.by_image[self.draft.copies.link(image.image)].append(item.name)
            self.lost.pop(item.name, None)
            return structs.replace(item, image=link, width=image.width, height=image.height)
        if not item.image and is_image_name(entry.image_name):
            self.lost[item.name] = None  # the link keeps the name, for relinking and export
            place = file.path.parent / file_name(entry.image_name)
            item = structs.replace(item, image=link_to(place, self.project))
        size = (entry.width, entry.height) if entry.height else self.draft.options.size
        if size and item.height is None:
            item = structs.replace(item, width=size[0], height=size[1])
        return item

    def finish(self, directions: list[str]) -> None:
        draft, items = self.draft, [self.by_name[name] for name in self.touched]
        draft.put([item for item in items if draft.study.items[item.id] != item])
        before = draft.before.items
        if shown := sum(
            bool(item.image)
            and item.name not in self.lost
            and (item.id not in before or before[item.id].image != item.image)
            for item in items
        ):
            draft.summary.append(f"Found the image of {counted(shown, 'specimen')}.")
        draft.summary += directions + _scales(items)
        if self.corrected:
            draft.summary.append(f"Replaces the scale of {counted(self.corrected, 'specimen')}.")
        if self.lost:
            names = dict.fromkeys(PurePosixPath(self.by_name[n].image).name for n in self.lost)
            draft.warnings.append(
                f"{counted(len(names), 'image')} not found: {listed(names, 3)}. "
                "Import their folder, now or later, to see the marks on them."
            )
        if self.rescaled:
            draft.warnings.append(f"Scales differ; the first is kept: {listed(self.rescaled)}.")


def _scales(items: list[Item]) -> list[str]:
    scales = [item.scale for item in items if item.scale]
    if not scales:
        return ["No scale: lengths are in the file's own units."]
    low, high = f"{min(scales):.4g}", f"{max(scales):.4g}"
    span = low if low == high else f"{low} to {high}"
    line = f"Scale on {counted(len(scales), 'specimen')}: one unit is taken as {span} mm."
    bare = [item.name for item in items if not item.scale]
    return [f"{line} None on {listed(bare, 3)}." if bare else line]
