"""One annotator's growing file of edits."""

from collections.abc import Callable

from gcm_studio.storage.claim import claim_file
from gcm_studio.storage.destinations import Copy, Destination, JournalSnapshot
from gcm_studio.storage.hdf5.document import BadContent, Document, to_bytes
from gcm_studio.storage.hdf5.edit_tables import Tables, decode_edits, encode_edits, joined


class Journal:
    """Keeps the file's columns in memory, so that a save converts only the new edits."""

    def __init__(self, author: str, folder: Destination, safety: Destination) -> None:
        self._project = folder.project
        self._claim = claim_file(author, safety.root)
        self.in_folder = Copy(folder, self._claim.name)
        self.in_safety = Copy(safety, self._claim.name)
        self._parts = [_earlier_edits(safety, self._claim.name)]
        self._snapshot: JournalSnapshot | None = None

    def add(self, tables: Tables) -> None:
        self._parts.append(tables)
        self._snapshot = None

    def snapshot(self) -> JournalSnapshot:
        """The file as it should be now. Raises BadContent if it has grown past the limit."""
        if self._snapshot is None:
            tables = joined(self._parts)
            self._parts = [tables]
            self._snapshot = JournalSnapshot(
                tables, to_bytes(Document(self._project, "edits", tables))
            )
        return self._snapshot

    @property
    def may_have_backups(self) -> bool:
        return self.in_folder.may_have_backups or self.in_safety.may_have_backups

    def tidy(self, snapshot: JournalSnapshot, hand_over: Callable[[Tables], None]) -> None:
        """Delete needless backups of the file, and hand over the edits that only the rest hold."""
        unsaved = [*self.in_safety.tidy(snapshot), *self.in_folder.tidy(snapshot)]
        if unsaved:
            hand_over(encode_edits({edit.id: edit for edit in unsaved}.values()))

    def close(self) -> None:
        self._claim.release()


def _earlier_edits(safety: Destination, name: str) -> Tables:
    """The file as this computer left it. Whatever else either copy holds, `Copy.write` keeps."""
    try:
        return encode_edits(decode_edits(safety.continuable(safety.root / name) or {}))
    except (OSError, BadContent):
        return {}
