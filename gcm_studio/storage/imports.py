"""Storing an import: files that are written once, together."""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.model.edits import Edit
from gcm_studio.model.runs import Run
from gcm_studio.storage.atomic import replace_files
from gcm_studio.storage.destinations import Destination
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.document import BadContent, Document, to_bytes
from gcm_studio.storage.hdf5.edit_tables import encode_edits
from gcm_studio.storage.hdf5.run_tables import encode_run
from gcm_studio.storage.names import EDITS, RUNS, safe_name


class NewFiles:
    """The files of some edits and runs. Raises BadContent for values that cannot be stored."""

    def __init__(self, edits: Sequence[Edit], runs: Sequence[Run], project: str) -> None:
        # Edits go first, so that a kill in between never leaves a run without its items.
        self._documents: dict[str, Document] = {}
        self._written: set[Destination] = set()
        if edits:
            name = f"{EDITS}/import-{time.strftime('%Y%m%d-%H%M%S')}.{secrets.token_hex(4)}.h5"
            self._documents[name] = Document(project, "edits", encode_edits(edits))
        for run in runs:
            name = f"{RUNS}/{safe_name(run.id)}.h5"
            self._documents[name] = Document(project, "run", encode_run(run))

    @cached_property
    def contents(self) -> dict[str, bytes]:
        return {name: to_bytes(document) for name, document in self._documents.items()}

    def write(self, place: Destination) -> None:
        """Store them, unless that is done. After a failure, those that were written stay."""
        if place not in self._written:
            replace_files(_absent(self.contents, place))
            self._written.add(place)


def write_import(
    edits: Sequence[Edit], runs: Sequence[Run], folder: Destination, safety: Destination
) -> None:
    """Raises StudioError, with the project as it was, unless the folder takes all of it."""
    try:
        files = NewFiles(edits, runs, folder.project).contents
    except BadContent as error:
        raise StudioError(f"Nothing was stored, because the data {error}.") from error
    try:
        _write_new(files, folder)
    except OSError as error:
        raise StudioError(f"Nothing was stored in {folder.root}: {reason(error)}.") from error
    with suppress(OSError):
        _write_new(files, safety)


def _absent(files: Mapping[str, bytes], place: Destination) -> dict[Path, bytes]:
    paths = {place.prepare(name): content for name, content in files.items()}
    return {path: content for path, content in paths.items() if not path.exists()}


def _write_new(files: Mapping[str, bytes], place: Destination) -> None:
    new = _absent(files, place)
    try:
        replace_files(new)
    except BaseException:
        for path in new:
            with suppress(OSError):
                path.unlink()
        raise
