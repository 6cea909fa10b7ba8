"""The annotator's side: opening a pack, and saving the file to send back."""

import time
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from gcm_studio.errors import InputError, StudioError
from gcm_studio.model.edits import Edit, EditLog
from gcm_studio.model.records import Box, Item, ItemRecord, PackedRun, PreLabel
from gcm_studio.model.study import Study
from gcm_studio.project.team.packs.counts import count_marks
from gcm_studio.project.team.packs.making import SHARED_KINDS, is_own
from gcm_studio.project.team.packs.packed_run import is_whole
from gcm_studio.storage.names import digest
from gcm_studio.storage.packs.archive import (
    IMAGE_NAME,
    PackArchive,
    read_archive,
    write_archive,
)
from gcm_studio.storage.packs.pack_folder import folder_for, holds_newer, pack_label, unpack
from gcm_studio.storage.store import ProjectStore, is_project
from gcm_studio.storage.watcher import Watcher
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted, listed


@dataclass(frozen=True)
class OpenedPack:
    folder: Path
    remark: str = ""  # what became of earlier work
    warning: str = ""  # that some of it no longer fits


def open_pack(path: Path, progress: Progress = no_progress) -> OpenedPack:
    """Unpack to the annotator's project, which is made if there is none. Raises StudioError."""
    pack = read_archive(path)
    if pack.label.content != "pack":
        raise InputError("it is returned work. Drop it on the project it came from.", file=path)
    for record in (edit.record for edit in pack.edits):
        if not isinstance(record, SHARED_KINDS) and not is_own(record, pack.label.annotator):
            raise InputError("it holds other annotators' work, which no pack does.", file=path)
        if isinstance(record, Item) and record.image and not IMAGE_NAME.fullmatch(record.image):
            raise InputError("it links to a file outside itself.", file=path)
        if isinstance(record, PackedRun) and not is_whole(record):
            raise InputError("its pre-labels are damaged. Ask for it again.", file=path)
    folder = folder_for(pack)
    if holds_newer(folder, pack):
        return OpenedPack(folder, "You have opened a newer pack before, which stays in use.")
    remark = "Your earlier work is kept." if is_project(folder) else ""
    warning = _changed_under_work(pack, folder) if remark else ""
    unpack(path, pack, folder, progress)
    return OpenedPack(folder, remark, warning)


def _changed_under_work(pack: PackArchive, folder: Path) -> str:
    """Names the items that the annotator has marked, and that this pack shows differently."""
    before, after = (
        Study().with_records(EditLog().add(edits))
        for edits in (Watcher(pack.project).look(folder).edits, pack.edits)
    )
    names = [
        item.name
        for item in after.items.values()
        if item.id in before.items
        and before.data(item.id).annotators
        and item_digest(before, item.id) != item_digest(after, item.id)
    ]
    if not names:
        return ""
    return (
        f"The outline or image of {counted(len(names), after.item_noun)} that you have marked has "
        f"changed: {listed(names)}. Your marks are where you put them. "
        "Check them before you send them back."
    )


def item_digest(study: Study, item: str) -> str:
    """A digest of what an item is marked on: its outlines, and the size of its image."""
    record = study.items[item]
    versions = [curve.version for curve in study.data(item).curves.values()]
    return digest(f"{record.width} {record.height} {record.y_up} {' '.join(versions)}", 16)


def write_return(store: ProjectStore, study: Study, path: Path) -> str:
    """Save the annotator's work so far. Returns a count, as in "3 boxes on 2 images"."""
    label = pack_label(store.folder)
    if label is None:
        raise StudioError("This project did not come from a pack.")
    history = store.history()
    if history.warnings:
        raise StudioError(f"Some of your work could be left out. {history.warnings[0]}")
    own = [edit for edit in history.edits if is_own(edit.record, label.annotator)]
    if not own:
        raise StudioError("There is nothing to send yet. Mark something first.")
    marked = [record for record in EditLog().add(own).values() if isinstance(record, ItemRecord)]
    grounds = {item: item_digest(study, item) for item in {r.item for r in marked} & {*study.items}}
    # The annotator may have added a class, without which their boxes would have no name.
    every = study.catalogue.every_class
    used = {one.label for one in marked if isinstance(one, Box | PreLabel)} & {*every}
    classes: list[Edit] = [EditLog().next_edit(every[c], label.annotator) for c in used]
    label = replace(label, content="return", made=time.time(), grounds=grounds)
    write_archive(path, PackArchive(store.project_id, label, [*own, *classes]), {})
    return count_marks(marked, study.item_noun)
