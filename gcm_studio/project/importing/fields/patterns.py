"""Fields from the names and folders of the items that an import holds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gcm_studio.formats.contents import Contents
from gcm_studio.project.importing.boxes.image_search import place_of
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.items.field_sources import fields_from_folders, fields_from_name
from gcm_studio.text import counted, listed, quoted


def imported_items(draft: Draft, files: Sequence[Contents]) -> dict[str, Path]:
    """The id of each item that the files hold, with the first file or folder that holds it."""
    by_link = {item.image: item.id for item in draft.study.items.values()}
    found: dict[str, Path] = {}
    for file in files:
        images = [entry for entry in file.items if entry.image is not None]
        own = {entry.name for entry in images}
        names = [name for name in file.item_names if name not in own]
        names += [entry.name for entry in file.boxes.images] if file.boxes is not None else []
        for item in draft.items.match(names).values():
            found.setdefault(item.id, file.path)
        for entry in images:
            if entry.image and (id := by_link.get(draft.copies.link(entry.image))):
                found.setdefault(id, entry.image)
    return {id: found[id] for id in draft.study.items if id in found}


def read_patterns(draft: Draft, imported: Mapping[str, Path], project: Path) -> None:
    """Give the fields that the options `name_fields` and `folder_fields` ask for."""
    items = [draft.study.items[id] for id in imported]
    if pattern := draft.options.name_fields:
        found = {
            item.id: fields_from_name(pattern, item.name) or fields_from_name(pattern, item.image)
            for item in items
        }
        _give(draft, pattern, found)
    if pattern := draft.options.folder_fields:
        found = {}
        for item in items:
            source = imported[item.id]
            own_file = source / "file" if source.is_dir() else source
            place = project.resolve() / item.image if item.image else own_file
            found[item.id] = fields_from_folders(pattern, place_of(place).as_posix())
        _give(draft, pattern, found)


def _give(draft: Draft, pattern: str, found: Mapping[str, Mapping[str, str] | None]) -> None:
    for item, fields in found.items():
        draft.give_fields(item, fields or {})
    study = draft.study
    if not found:
        draft.warnings.append(f"The pattern {quoted(pattern)} has no {study.item_noun} to read.")
    if others := [study.items[item].name for item, fields in found.items() if not fields]:
        draft.warnings.append(
            f"The pattern {quoted(pattern)} does not fit {counted(len(others), study.item_noun)}: "
            f"{listed(others)}."
        )
