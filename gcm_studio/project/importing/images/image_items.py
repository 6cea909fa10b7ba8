"""Importing image files: each joins the item of its name, or becomes a new one."""

import filecmp
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.model.records import Item
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import match_names
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, counted, listed, unused


def add_images(
    draft: Draft, files: Sequence[Contents], project: Path, named: Sequence[Path]
) -> None:
    """Link or add the images, after all else that makes items. `named` are the user's paths."""
    entries = {e.image: e for file in files for e in file.items if e.image is not None}
    if not entries:
        return
    links = {path: draft.copies.link(path) for path in cancellable(entries)}
    firsts: dict[str, Path] = {}
    for path, link in links.items():
        firsts.setdefault(link, path)
    linked = {item.image for item in draft.study.items.values()}
    names = _names([path for link, path in firsts.items() if link not in linked])
    found = draft.items.match(names.values())
    found |= _with_missing_images(draft, names, project)
    joined: dict[Path, Item] = {}
    earlier = {item.image for item in draft.before.items.values()}
    copies = sum(link in earlier for link in firsts)
    for path, name in cancellable(list(names.items())):
        item = found.get(name)
        if item is None:
            continue
        if not has_image_file(item, project):
            joined[path] = item
        elif filecmp.cmp((project / item.image).resolve(), path, shallow=False):
            copies += 1
            del names[path]
    in_use = (linked - earlier) | {links[path] for path in joined}
    used = {path for path, link in links.items() if link in in_use}
    beside_tables = _unrelated(files, list(links.keys() - set(named)), used)
    wanted = {link for path, link in links.items() if path not in beside_tables}
    unrelated = {path for path in names if links[path] not in wanted}
    if duplicates := sum(
        link not in earlier and link != draft.copies.own_link(path) for path, link in links.items()
    ):
        draft.summary.append(f"Identical to another of its name: {counted(duplicates, 'image')}.")
    new = _new_items(
        draft, {p: n for p, n in names.items() if p not in joined and p not in unrelated}
    )
    _report(
        draft, {path: (item, entries[path]) for path, item in joined.items()}, copies, unrelated
    )
    draft.put(
        replace(item, image=links[path], width=entries[path].width, height=entries[path].height)
        for path, item in (joined | new).items()
    )
    for path, item in (joined | new).items():
        draft.give_fields(item.id, entries[path].fields)
    if new and len(draft.study.items) > len(new):
        unmatched = listed(item.name for item in new.values())
        draft.warnings.append(
            f"Images that matched no name in the project were added: {unmatched}."
        )


def _with_missing_images(draft: Draft, names: dict[Path, str], project: Path) -> dict[str, Item]:
    """Items by the name of their missing image, which need not be their own name."""
    lost = [
        replace(item, name=item.image.rpartition("/")[2])
        for item in cancellable(draft.study.for_task("boxes").items.values())
        if item.image and not has_image_file(item, project)
    ]
    uses = Counter(item.name for item in lost)
    found = match_names(names.values(), [item for item in lost if uses[item.name] == 1])
    return {name: draft.study.items[item.id] for name, item in found.items()}


def has_image_file(item: Item, project: Path) -> bool:
    """Whether an item's image exists, even before the project's folder does, for any name."""
    return bool(item.image) and os.path.isfile(os.path.realpath(project / item.image))  # noqa: PTH113


def _names(paths: list[Path]) -> dict[Path, str]:
    """File names, with as many folders as it takes to tell them apart."""
    parts = {path: (path.parent.resolve() / path.name).parts for path in paths}
    names = {path: path.name for path in paths}
    for depth in range(2, max(map(len, parts.values()), default=0)):
        uses = Counter(names.values())
        names |= {p: "/".join(parts[p][-depth:]) for p, name in names.items() if uses[name] > 1}
    return names


def _unrelated(files: Sequence[Contents], paths: list[Path], joined: set[Path]) -> set[Path]:
    """Images that lie beside tables and match nothing in them, such as a figure."""
    tables = [
        f
        for f in files
        if f.curves or f.marks or f.instances or (f.boxes is not None and f.path.is_file())
    ]
    folders = {file.path.parent for file in tables} - {path.parent for path in joined}
    return {path for path in paths if path.parent in folders}


def _new_items(draft: Draft, names: dict[Path, str]) -> dict[Path, Item]:
    items = draft.study.items.values()
    taken = {item.id for item in items} | {item.name for item in items}
    first = max((item.order for item in items), default=-1) + 1
    new = {}
    for order, (path, name) in enumerate(names.items(), start=first):
        longer = f"{path.absolute().parent.name}/{path.name}"
        free = unused(as_text(longer if as_text(name) in taken else name), taken)
        taken.add(free)
        new[path] = Item(free, free, order)
    return new


def _report(
    draft: Draft, joined: dict[Path, tuple[Item, ItemEntry]], copies: int, unrelated: set[Path]
) -> None:
    if joined:
        draft.summary.append(f"{counted(len(joined), 'image')} linked by name.")
    if copies:
        draft.summary.append(f"Already in the project: {counted(copies, 'image')}.")
    if unrelated:
        names = listed(sorted(path.name for path in unrelated))
        draft.warnings.append(
            f"Skipped {counted(len(unrelated), 'image')} that no file names: {names}."
        )
    if resized := [
        path.name
        for path, (item, entry) in joined.items()
        if item.width and (item.width, item.height) != (entry.width, entry.height)
    ]:
        draft.warnings.append(
            f"These images are not of the size that their marks were made for: {listed(resized)}."
        )
