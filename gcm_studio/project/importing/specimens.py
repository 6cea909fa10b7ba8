"""What files of shapes say about their items: the image, the scale and the direction of y."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from msgspec import structs

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.naming import counted, listed, quoted
from gcm_studio.formats.numbers import MILLIMETRES_IN
from gcm_studio.formats.stopping import stoppable
from gcm_studio.model.records import Item
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.image_search import ImageSearch, file_name, is_image_name
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.project.importing.pictures import is_there, link_to

_SAME_SCALE = 1e-3  # relative; tpsDig rounds its scales to six decimals


def add_specimens(draft: Draft, files: Sequence[Contents], project: Path) -> list[Contents]:
    """Makes the items of curves and marks. Returns the files, with y as their items count it."""
    shapes = [file for file in files if file.curves or file.marks or _describes(file)]
    if not any(map(_describes, shapes)) and draft.options.y_up is None:
        _note_unstated(draft, shapes)
        return list(files)
    items = _Items(draft, project, ImageSearch(files))
    # Files that state a direction come first, since the others follow their items.
    shapes.sort(key=lambda file: not any(entry.y_up is not None for entry in file.items))
    described = [items.describe(file) for file in shapes]
    turned = dict(zip(shapes, map(items.in_their_direction, described), strict=True))
    items.finish()
    if draft.options.scale_unit is None and any(file.scales_lack_unit for file in files):
        draft.summary.append(
            "TPS names no unit for SCALE. If the ruler was not read in mm, say so (--scale-unit)."
        )
    if draft.options.y_up is None:
        _note_unstated(draft, list(turned.values()))
    return [turned.get(file, file) for file in files]


def _describes(file: Contents) -> bool:
    return any(e.y_up is not None or e.scale or e.image_name for e in file.items)


def renamed(file: Contents, names: dict[str, str]) -> Contents:
    if all(old == new for old, new in names.items()):
        return file
    return replace(
        file,
        items=[replace(e, name=names.get(e.name, e.name)) for e in file.items],
        curves=[replace(e, item=names.get(e.item, e.item)) for e in file.curves],
        marks=[replace(e, item=names.get(e.item, e.item)) for e in file.marks],
    )


def item_names(file: Contents) -> list[str]:
    names = [entry.name for entry in file.items]
    names += [entry.item for entry in file.curves] + [entry.item for entry in file.marks]
    return list(dict.fromkeys(names))


class _Items:
    """The project's items as the files fill them in. Studies of a file a specimen have
    thousands of files, so the draft gets the items once, at the end."""

    def __init__(self, draft: Draft, project: Path, search: ImageSearch) -> None:
        self.draft, self.project, self.search = draft, project, search
        self.by_name = {item.name: item for item in draft.study.items.values()}
        self.by_image: defaultdict[str, list[str]] = defaultdict(list)
        for item in self.by_name.values():
            self.by_image[item.image].append(item.name)
        self.touched: dict[str, None] = {}
        self.marked: set[tuple[str, str]] = set()  # item and annotator, in this import
        self.directed: set[str] = set()
        self.lost: dict[str, None] = {}
        self.scaled: set[str] = set()
        self.corrected = 0  # scales
        self.rescaled: dict[str, None] = {}
        self.turned: dict[str, None] = {}

    def describe(self, file: Contents) -> Contents:
        """Finds or makes the file's items, and returns it in their names."""
        stated = {entry.name: entry for entry in file.items}
        entries = [stated.get(name) or ItemEntry(name) for name in item_names(file)]
        images = {
            entry.name: self.search.find(entry, file.path.parent) for entry in stoppable(entries)
        }
        names = self._existing(file, entries, images)
        new = [entry for entry in entries if entry.name not in names]
        for name, id in (self.draft.items_for(new) if new else {}).items():
            item = self.draft.items.records[id]
            names[name] = self.by_name.setdefault(item.name, item).name
        for entry in stoppable(entries):
            item = self._with_image(
                self.by_name[names[entry.name]], entry, images[entry.name], file
            )
            item = self._with_scale(item, entry, file)
            self.by_name[item.name], self.touched[item.name] = item, None
        file = renamed(replace(file, items=entries), names)
        self.marked |= {(mark.item, mark.annotator) for mark in file.marks}
        return file

    def _with_scale(self, item: Item, entry: ItemEntry, file: Contents) -> Item:
        """The first scale stands, unless the user names a unit to correct an earlier import."""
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
        """By name or, where a file has one specimen on a picture, by that picture."""
        names = {entry.name: entry.name for entry in entries if entry.name in self.by_name}
        if len(names) == len(entries):
            return names
        found = self.draft.items.match(entry.name for entry in entries)
        names = {name: item.name for name, item in found.items()}
        links = {
            name: link_to(image.image, self.project)
            for name, image in images.items()
            if image and image.image
        }
        uses, taken = Counter(links.values()), set(names.values())
        people = {mark.annotator for mark in file.marks}
        for name, link in links.items():
            if name not in names and uses[link] == 1 and len(self.by_image[link]) == 1:
                (owner,) = self.by_image[link]
                if owner not in taken and not any((owner, each) in self.marked for each in people):
                    names[name] = owner
        return names

    def _with_image(
        self, item: Item, entry: ItemEntry, image: ItemEntry | None, file: Contents
    ) -> Item:
        if is_there(item, self.project):
            return item
        if image and image.image:
            link = link_to(image.image, self.project)
            self.by_image[link].append(item.name)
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

    def in_their_direction(self, file: Contents) -> Contents:
        """An item takes the direction of its first coordinates. Later ones are turned to it."""
        heights: dict[str, int] = {}
        asked = self.draft.options.y_up
        placed = {e.item for e in file.curves} | {e.item for e in file.marks}
        for entry in file.items:
            item, y_up = self.by_name[entry.name], entry.y_up if asked is None else asked
            if y_up is None:
                continue
            data = self.draft.before.data(item.id)
            if not (item.name in self.directed or data.curves or data.marks or data.boxes):
                self.by_name[item.name] = structs.replace(item, y_up=y_up)
            elif y_up != item.y_up and item.name in placed:
                if item.height is None:
                    raise _no_height(file, item)
                heights[item.name], self.turned[file.path.name] = item.height, None
            self.directed |= {item.name} & placed
        return _turned(file, heights) if heights else file

    def finish(self) -> None:
        draft, items = self.draft, [self.by_name[name] for name in self.touched]
        draft.put([item for item in items if draft.study.items[item.id] != item])
        before = draft.before.items
        if shown := sum(
            bool(item.image)
            and item.name not in self.lost
            and (item.id not in before or before[item.id].image != item.image)
            for item in items
        ):
            draft.summary.append(f"Found the image of {counted(shown, 'item')}.")
        draft.summary += _directions([i for i in items if i.name in self.directed]) + _scales(items)
        if self.corrected:
            draft.summary.append(f"Replaces the scale of {counted(self.corrected, 'item')}.")
        if self.turned:
            draft.summary.append(
                f"Turned over by the image's height, to count y as their items do: "
                f"{listed(self.turned)}."
            )
        if self.lost:
            names = dict.fromkeys(PurePosixPath(self.by_name[n].image).name for n in self.lost)
            draft.warnings.append(
                f"{counted(len(names), 'image')} not found: {listed(names, 3)}. "
                "Import their folder, now or later, to see the marks on them."
            )
        if self.rescaled:
            draft.warnings.append(f"Scales differ; the first is kept: {listed(self.rescaled)}.")


def _no_height(file: Contents, item: Item) -> InputError:
    theirs, ours = ("upward", "downward") if item.y_up else ("downward", "upward")
    return InputError(
        f"it counts y {ours}, but {quoted(item.name)} has coordinates that count y {theirs}, and "
        "there is no image size to turn them over by. Import the image too, or give its size "
        f"(--size WxH). If both count alike, say that y runs {theirs} "
        f"({'--y-up' if item.y_up else '--y-down'})",
        file=file.path,
    )


def _turned(file: Contents, heights: dict[str, int]) -> Contents:
    curves = [
        replace(e, vertices=e.vertices * (1, -1) + (0, heights[e.item])) if e.item in heights else e
        for e in file.curves
    ]
    marks = [
        replace(e, point=(e.point[0], heights[e.item] - e.point[1]))
        if e.point and e.item in heights
        else e
        for e in file.marks
    ]
    return replace(file, curves=curves, marks=marks)


def _directions(items: list[Item]) -> list[str]:
    ways = {True: "upward from the bottom edge", False: "downward from the top edge"}
    uses = Counter(item.y_up for item in items)
    return [f"y runs {ways[y_up]} on {counted(number, 'item')}." for y_up, number in uses.items()]


def _scales(items: list[Item]) -> list[str]:
    scales = [item.scale for item in items if item.scale]
    if not scales:
        return ["No scale: lengths are in the file's own units."]
    low, high = f"{min(scales):.4g}", f"{max(scales):.4g}"
    span = low if low == high else f"{low} to {high}"
    line = f"Scale on {counted(len(scales), 'item')}: one unit is taken as {span} mm."
    bare = [item.name for item in items if not item.scale]
    return [f"{line} None on {listed(bare, 3)}." if bare else line]


def _note_unstated(draft: Draft, files: list[Contents]) -> None:
    upward = NameIndex(item for item in draft.study.items.values() if item.y_up)
    if silent := [
        file.path.name
        for file in (files if upward.records else ())
        if all(entry.y_up is None for entry in file.items) and upward.match(item_names(file))
    ]:
        draft.summary.append(
            f"No direction of y is stated in {listed(silent)}, so it runs upward, as on its items."
        )
