"""Finding work that only the safety copy of a project's earlier folder holds."""

import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.model.edits import Edit
from gcm_studio.model.runs import Run
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.destinations import Destination
from gcm_studio.storage.folder import reason, stored_files
from gcm_studio.storage.hdf5.document import BadContent, read_bytes
from gcm_studio.storage.identity import identify, noted_folder
from gcm_studio.storage.names import digest
from gcm_studio.storage.packs.pack_folder import pack_label
from gcm_studio.storage.timeouts import TimedCaller
from gcm_studio.storage.watcher import Watcher
from gcm_studio.text import counted, listed

_DECLINED = "declined"  # in a safety copy: an empty file for each `StrandedWork.key`


@dataclass(frozen=True, eq=False)
class StrandedWork:
    """Edits and runs that this computer made at another folder of the project."""

    edits: tuple[Edit, ...]
    runs: tuple[Run, ...]
    folder: Path | None  # None if its safety copy does not say
    folder_exists: bool  # and so is a copy of the project, which lacks them too

    @property
    def key(self) -> str:
        ids = sorted(edit.id for edit in self.edits), sorted(run.id for run in self.runs)
        return digest(repr(ids), 16)

    @property
    def summary(self) -> str:
        """How many, whose, and from which folder."""
        authors = Counter(edit.author for edit in self.edits).most_common()
        parts = [
            f"{counted(count, 'edit')} {f'by {author}' if author else 'from imports'}"
            for author, count in authors
        ]
        if self.runs:
            parts.append(
                f"{counted(len(self.runs), 'run')} ({listed([r.name for r in self.runs])})"
            )
        if self.edits:
            with suppress(OSError, OverflowError, ValueError):  # a clock that was far out
                last = time.localtime(max(edit.time for edit in self.edits))
                parts.append(f"last edited {time.strftime('%Y-%m-%d %H:%M', last)}")
        if self.folder is None:
            place = "another folder of this project, which may have been moved or copied"
        elif self.folder_exists:
            place = f"{self.folder}, a copy of this project that lacks them too"
        else:
            place = f"{self.folder}, which has been moved or is on a drive that is not connected"
        return f"{', '.join(parts)}, from {place}."


def find_stranded(
    home: Destination, safety: Destination, known: Watcher, already_read: Collection[bytes]
) -> list[StrandedWork]:
    """What `known` lacks of the project's other safety copies. Nothing is changed."""
    found = []
    for root in sorted(safety.root.parent.parent.glob("*")):
        if (other := root / home.project) != safety.root:
            with suppress(OSError, StudioError):
                if other.is_dir() and (work := _work_in(other, home, known, already_read)):
                    found.append(work)
    return found


def is_declined(work: StrandedWork, safety: Destination) -> bool:
    with suppress(OSError):
        return (safety.root / _DECLINED / work.key).exists()
    return False


def decline(work: StrandedWork, safety: Destination) -> None:
    """Remember not to offer it at this folder. It stays where it is."""
    try:
        replace_file(safety.prepare(f"{_DECLINED}/{work.key}"), b"")
    except OSError as error:
        raise StudioError(f"Your choice cannot be kept: {reason(error)}.") from error


def _work_in(
    copy: Path, home: Destination, known: Watcher, already_read: Collection[bytes]
) -> StrandedWork | None:
    folder, delivered = noted_folder(copy), list[bytes]()
    exists = False
    if folder is not None:
        with suppress(OSError, StudioError):
            TimedCaller().call(partial(_compare, copy, folder, home.project, delivered))
            exists = True
    passed_over = {*already_read, *delivered}
    kept = known.fork().look(copy, passed_over)
    if folder is not None and exists and (kept.edits or kept.runs):
        # The folder may hold them under other names.
        there = known.fork()
        there.look(folder, already_read)
        kept = there.look(copy, passed_over)
    edits, runs = kept.edits, kept.runs
    if pack := pack_label(
        home.root
    ):  # it shares the project's id, but must show no one else's work
        edits, runs = [edit for edit in edits if edit.author == pack.annotator], []
    return StrandedWork(tuple(edits), tuple(runs), folder, exists) if edits or runs else None


def _compare(copy: Path, folder: Path, project: str, delivered: list[bytes]) -> None:
    """Collect the files of a safety copy that its folder has too. Raises if that is gone."""
    if identify(folder).project != project:
        raise StudioError(f"{folder} now holds another project.")
    for path in stored_files(copy):
        with suppress(OSError, BadContent):
            if (content := read_bytes(path)) == read_bytes(folder / path.relative_to(copy)):
                delivered.append(content)
