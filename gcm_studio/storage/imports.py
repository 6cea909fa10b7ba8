"""Storing an import: files that are written once, together."""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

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


def write_import(
    edits: Sequence[Edit], runs: Sequence[Run], folder: Destination, safety: Destination
) -> None:
    """Raises StudioError, with the project as it was, unless the folder takes all of it."""
    try:
        files = _files(edits, runs, folder.project)
    except BadContent as error:
        raise StudioError(f"Nothing was stored, because the data {error}.") from error
    try:
        _write_new(files, folder)
    except OSError as error:
        raise StudioError(f"Nothing was stored in {folder.root}: {reason(error)}.") from error
    with suppress(OSError):
        _write_new(files, safety)


def _files(edits: Sequence[Edit], runs: Sequence[Run], project: str) -> dict[str, bytes]:
    # Edits go first, so that a kill in between never leaves a run without its items.
    documents = {}
    if edits:
        name = f"{EDITS}/import-{time.strftime('%Y%m%d-%H%M%S')}.{secrets.token_hex(4)}.h5"
        documents[name] = Document(project, "edits", encode_edits(edits))
    for run in runs:
        documents[f"{RUNS}/{safe_name(run.id)}.h5"] = Document(project, "run", encode_run(run))
    return {name: to_bytes(document) for name, document in documents.items()}


def _write_new(files: Mapping[str, bytes], place: Destination) -> None:
    paths = {place.prepare(name): content for name, content in files.items()}
    new = {path: content for path, content in paths.items() if not path.exists()}
    try:
        replace_files(new)
    except BaseException:
        for path in new:
            with suppress(OSError):
                path.unlink()
        raise
