"""The two places that files are written to, and the rule that replacing a file loses nothing."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.model.edits import Edit
from gcm_studio.storage.atomic import remove_leftovers, rename, replace_file
from gcm_studio.storage.backups import backup_path, copies_of, set_aside, sweep
from gcm_studio.storage.folder import Stamp, stamp
from gcm_studio.storage.hdf5.document import BadContent, NewerFormat, from_bytes, read_bytes
from gcm_studio.storage.hdf5.edit_tables import Tables, decode_edits, edit_ids, understood
from gcm_studio.storage.identity import note_folder, require_project


@dataclass(frozen=True)
class Destination:
    """A project's folder, or its safety copy."""

    root: Path
    project: str
    copy_of: Path | None = None  # for a safety copy, the project's folder

    def prepare(self, name: str) -> Path:
        """The path at which to write a file. Raises OSError or StudioError."""
        path = self.root / name
        if self.copy_of is None:
            # A folder made anew at the mount point of a lost drive would swallow the edits.
            require_project(self.root, self.project)
        path.parent.mkdir(parents=self.copy_of is not None, exist_ok=True)
        if self.copy_of is not None:
            note_folder(self.copy_of)
        return path

    def continuable(self, path: Path) -> Tables | None:
        """A file's tables, or None if they are another project's or version's.

        Raises OSError, or BadContent if the file is damaged.
        """
        try:
            document = from_bytes(read_bytes(path))
        except NewerFormat:
            return None
        ours = (document.project, document.content) == (self.project, "edits")
        return document.tables if ours and understood(document.tables) else None


@dataclass(frozen=True, eq=False)
class JournalSnapshot:
    """A file of edits at one moment."""

    tables: Tables
    content: bytes


class Copy:
    """One place's copy of a file of edits that this program writes."""

    def __init__(self, place: Destination, name: str) -> None:
        self.may_have_backups = True
        self._place, self._name, self._path = place, name, place.root / name
        self._written: Stamp | None = None
        self._snapshot: JournalSnapshot | None = None

    def write(self, snapshot: JournalSnapshot) -> None:
        """Store a snapshot, unless it is there. Raises OSError or StudioError."""
        present = stamp(self._path)
        untouched = present is not None and present == self._written
        if untouched and snapshot is self._snapshot:
            return
        self._place.prepare(self._name)
        if not untouched:
            remove_leftovers(self._path)
        if untouched or self._make_way(snapshot):
            present = Stamp.of(replace_file(self._path, snapshot.content))
        self._written, self._snapshot = present, snapshot

    def tidy(self, snapshot: JournalSnapshot) -> list[Edit]:
        """Delete the backups that a stored snapshot makes needless. Returns what the rest add."""
        if not self.may_have_backups or snapshot is not self._snapshot:
            return []
        sweep(self._place.root)
        ids, unsaved = edit_ids(snapshot.tables), []
        for backup in set(copies_of(self._path)) - {self._path}:
            with suppress(OSError, BadContent):
                if (tables := self._place.continuable(backup)) is not None:
                    unsaved += (more := decode_edits(tables, known=ids))
                    if not more:
                        backup.unlink()
        self.may_have_backups = bool(unsaved)
        return unsaved

    def _make_way(self, snapshot: JournalSnapshot) -> bool:
        """Move the present file to another name if it holds more than the snapshot.

        Returns False if it holds just the same: a sync tool may only have touched it.
        """
        path, ids = self._path, edit_ids(snapshot.tables)
        try:
            tables = self._place.continuable(path)
            if tables is not None and not decode_edits(tables, known=ids):
                return edit_ids(tables) != ids
            rename(path, backup_path(path, "kept", read_bytes(path)))
            self.may_have_backups = True
        except FileNotFoundError:
            pass
        except BadContent:
            set_aside(path, restored=self._written is not None)
        return True
