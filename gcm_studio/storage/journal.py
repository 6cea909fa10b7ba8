"""One person's growing file of edits."""

from contextlib import suppress

from gcm_studio.model.edits import Edit
from gcm_studio.storage.claim import claim_file
from gcm_studio.storage.document import BadContent, Document, to_bytes
from gcm_studio.storage.edit_tables import Tables, decode_edits, encode_edits, joined
from gcm_studio.storage.places import Copy, Place


class Journal:
    """Keeps the file's columns in memory, so that a save converts only the new edits."""

    def __init__(self, author: str, folder: Place, safety: Place) -> None:
        self._claim = claim_file(author, safety.root)
        self._copies = {place: Copy(place, self._claim.name) for place in (folder, safety)}
        self._parts = [self._earlier_edits()]
        self._version = 0
        self._content: bytes | None = None

    def add(self, tables: Tables) -> None:
        self._parts.append(tables)
        self._version += 1
        self._content = None

    def save_to(self, place: Place) -> None:
        """Bring one place up to date, if it is not. Raises if that fails."""
        copy = self._copies[place]
        if not copy.holds(self._version):
            if self._content is None:
                self._parts = [joined(self._parts)]
                self._content = to_bytes(Document(place.project, "edits", self._parts[0]))
            copy.write(self._content, self._parts[0], self._version)

    def close(self) -> None:
        self._claim.release()

    def _earlier_edits(self) -> Tables:
        """The longer copy of the file. Whatever else either holds, `Copy.write` keeps."""
        longest: list[Edit] = []
        for place in self._copies:
            with suppress(OSError, BadContent):
                tables = place.continuable(self._claim.name) or {}
                if sum(len(table.get("edit_id", ())) for table in tables.values()) > len(longest):
                    longest = decode_edits(tables)
        return encode_edits(longest)
