"""The two places that files are written to, and the rule that replacing a file loses nothing."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.storage.atomic import remove_leftovers, rename, replace_file
from gcm_studio.storage.document import BadContent, NewerFormat, from_bytes, read_bytes
from gcm_studio.storage.edit_tables import Tables, decode_edits, edit_ids, understood
from gcm_studio.storage.folder import Stamp, set_aside, stamp
from gcm_studio.storage.identity import require_project
from gcm_studio.storage.names import digest


@dataclass(frozen=True)
class Place:
    """A project's folder, or its safety copy."""

    root: Path
    project: str
    is_safety_copy: bool = False

    def prepare(self, name: str) -> Path:
        """The path at which to write a file. Raises OSError or StudioError."""
        path = self.root / name
        if not self.is_safety_copy:
            # A folder made anew at the mount point of a lost drive would swallow the edits.
            require_project(self.root, self.project)
        path.parent.mkdir(parents=self.is_safety_copy, exist_ok=True)
        return path

    def continuable(self, name: str) -> Tables | None:
        """A file's tables, or None if they are another project's or version's.

        Raises OSError, or BadContent if the file is damaged.
        """
        try:
            document = from_bytes(read_bytes(self.root / name))
        except NewerFormat:
            return None
        ours = (document.project, document.content) == (self.project, "edits")
        return document.tables if ours and understood(document.tables) else None


@dataclass(frozen=True, eq=False)
class Edition:
    """A file of edits at one moment."""

    tables: Tables
    content: bytes


class Copy:
    """One place's copy of a file of edits that this program writes."""

    def __init__(self, place: Place, name: str) -> None:
        self._place, self._name = place, name
        self._written: Stamp | None = None
        self._edition: Edition | None = None

    def write(self, edition: Edition) -> None:
        """Store an edition, unless it is there. Raises OSError or StudioError."""
        untouched = self._untouched()
        if untouched and edition is self._edition:
            return
        path = self._place.prepare(self._name)
        if not untouched:
            remove_leftovers(path)
            self._make_way(path, edit_ids(edition.tables))
        replace_file(path, edition.content)
        self._written, self._edition = stamp(path), edition

    def _untouched(self) -> bool:
        return self._written is not None and stamp(self._place.root / self._name) == self._written

    def _make_way(self, path: Path, ids: Set[int]) -> None:
        """Move the present file to another name, unless its edits are all among `ids`."""
        try:
            tables = self._place.continuable(self._name)
            if tables is None or decode_edits(tables, known=ids):
                rename(path, path.with_suffix(f".kept-{digest(read_bytes(path))}.h5"))
        except FileNotFoundError:
            pass
        except BadContent:
            set_aside(path)
