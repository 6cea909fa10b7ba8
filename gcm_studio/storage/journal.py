"""One person's growing file of edits."""

from gcm_studio.storage.claim import claim_file
from gcm_studio.storage.document import BadContent, Document, to_bytes
from gcm_studio.storage.edit_tables import Tables, decode_edits, encode_edits, joined
from gcm_studio.storage.places import Copy, Edition, Place


class Journal:
    """Keeps the file's columns in memory, so that a save converts only the new edits."""

    def __init__(self, author: str, folder: Place, safety: Place) -> None:
        self._project = folder.project
        self._claim = claim_file(author, safety.root)
        self.in_folder = Copy(folder, self._claim.name)
        self.in_safety = Copy(safety, self._claim.name)
        self._parts = [_earlier_edits(safety, self._claim.name)]
        self._edition: Edition | None = None

    def add(self, tables: Tables) -> None:
        self._parts.append(tables)
        self._edition = None

    def edition(self) -> Edition:
        """The file as it should be now. Raises BadContent if it has grown past the limit."""
        if self._edition is None:
            tables = joined(self._parts)
            self._parts = [tables]
            self._edition = Edition(tables, to_bytes(Document(self._project, "edits", tables)))
        return self._edition

    def close(self) -> None:
        self._claim.release()


def _earlier_edits(safety: Place, name: str) -> Tables:
    """The file as this computer left it. Whatever else either copy holds, `Copy.write` keeps."""
    try:
        return encode_edits(decode_edits(safety.continuable(name) or {}))
    except (OSError, BadContent):
        return {}
