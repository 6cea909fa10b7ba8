"""A project's folder, as the rest of the program sees it. docs/storage.md has the reasons."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.model.edits import Edit
from gcm_studio.model.runs import Run
from gcm_studio.storage.backlog import Backlog, SaveState
from gcm_studio.storage.destinations import Destination
from gcm_studio.storage.folder import stamp
from gcm_studio.storage.hdf5.document import BadContent
from gcm_studio.storage.hdf5.edit_tables import encode_edits
from gcm_studio.storage.identity import (
    Identity,
    create_project,
    identify,
    is_project,
    note_folder,
    safety_copies,
)
from gcm_studio.storage.imports import NewFiles, write_import
from gcm_studio.storage.names import PROJECT_FILE
from gcm_studio.storage.recovery import sound_copies
from gcm_studio.storage.saver import CLOSING_SECONDS, Saver
from gcm_studio.storage.stranded import StrandedWork, decline, find_stranded, is_declined
from gcm_studio.storage.watcher import FolderChanges, Watcher

__all__ = ["PollResult", "ProjectStore", "SaveState", "is_project"]

_RESTORED = "was damaged. Its content is back from the safety copy on this computer."
_RENEWED = (
    "was a safety copy, and was damaged. It is made again from the project's folder. Edits that "
    "had not reached the folder are missing."
)


@dataclass(frozen=True)
class PollResult:
    """What is new since the last poll, other than what this store was itself given."""

    edits: tuple[Edit, ...] = ()
    runs: tuple[Run, ...] = ()
    warnings: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()  # earlier warnings whose cause has passed


class ProjectStore:
    """Reads everyone's edits and runs, and saves this program's. Any thread may use it."""

    def __init__(self, folder: Path, identity: Identity) -> None:
        self.folder = folder
        self.project_id = project = identity.project
        self.on_save_state: Callable[[], None] | None = None  # called on the saving thread
        self._fault = identity.fault
        self._home = Destination(folder, project)
        self._safety = Destination(safety_copies(folder) / project, project, copy_of=folder)
        self._watcher = Watcher(project)
        self._backlog = Backlog(self._home, self._safety)
        self._saver = Saver(self._backlog.save, self._announce)
        # What the files hold and the reader has yet to merge. The reader removes each once it has.
        self.arrivals: deque[PollResult] = deque()
        self.stranded: dict[StrandedWork, bool] = {}  # with whether the user has yet to decide
        self._found, self._found_in_safety = FolderChanges(), FolderChanges()  # by an unended read
        self._polling = threading.Lock()  # held while the drive is used: not for a window's thread
        self._polled = self._closed = False

    @classmethod
    def create(cls, folder: Path) -> "ProjectStore":
        """Make a project in a folder that is absent or empty. Raises StudioError."""
        folder = folder.resolve()
        return cls(folder, create_project(folder))

    @classmethod
    def open(cls, folder: Path) -> "ProjectStore":
        """Raises StudioError if the folder holds no project, or one of a newer format."""
        folder = folder.resolve()
        return cls(folder, identify(folder))

    @property
    def save_state(self) -> SaveState:
        return self._saver.state

    def read(self) -> None:
        """Add to `arrivals` everything at first, and then what is new.

        A file that is no good becomes a warning. If this raises, the next read goes on from there.
        """
        with self._polling:
            changes = self._watcher.look(self.folder, into=self._found)
            if not self._polled:
                self._add_safety_copy_changes(changes)
                self._look_for_stranded(changes)
                self._polled = True
            edits, runs = tuple(changes.edits), tuple(changes.runs)
            if edits or runs or changes.warnings or changes.withdrawn:
                withdrawn = tuple(changes.withdrawn)
                self.arrivals.append(PollResult(edits, runs, changes.warnings, withdrawn))
            self._found, self._found_in_safety = FolderChanges(), FolderChanges()

    def poll(self) -> PollResult:
        """Read, and take the oldest of `arrivals`. For a lone reader, which keeps the result."""
        self.read()
        return self.arrivals.popleft() if self.arrivals else PollResult()

    def history(self) -> PollResult:
        """Every edit there is, replaced ones too, read afresh. It does not disturb `poll`."""
        state = self.flush()
        if state.status in ("failed", "saving"):
            raise StudioError(state.message or "Your latest edits are still being saved.")
        watcher = Watcher(self.project_id)
        changes = watcher.look(self.folder)
        if stamp(self._safety.root) is not None:
            changes.edits += watcher.look(self._safety.root, changes.sources.values()).edits
        return PollResult(tuple(changes.edits), warnings=changes.warnings)

    def append(self, author: str, edits: Iterable[Edit]) -> None:
        """Have edits saved in the background. Raises StudioError for values that cannot be."""
        self.prepare(author, edits)()

    def prepare(self, author: str, edits: Iterable[Edit]) -> Callable[[], None]:
        """The long part of `append`, for any thread. Nothing is saved until the result is run."""
        edits = list(edits)
        try:
            tables = encode_edits(edits)
        except BadContent as error:
            raise StudioError(f"The change was not made, because it {error}.") from error

        def append() -> None:
            self._require_open()
            if edits:
                self._watcher.know(edits)
                self._backlog.add_edits(author, tables)
                self._saver.request()

        return append

    def append_files(self, edits: Iterable[Edit], runs: Iterable[Run]) -> None:
        """Have an import saved in the background, as `append` does. It waits for no drive."""
        self._require_open()
        edits, runs = list(edits), list(runs)
        try:
            files = NewFiles(edits, runs, self.project_id)
        except BadContent as error:
            raise StudioError(f"Nothing was stored, because the data {error}.") from error
        self._watcher.know(edits, runs)
        self._backlog.add_files(files)
        self._saver.request()

    def add_import(self, edits: Iterable[Edit], runs: Iterable[Run] = ()) -> None:
        """Store edits and runs before returning: all of them, or else raise StudioError."""
        self._require_open()
        edits, runs = list(edits), list(runs)
        with self._polling:  # or a poll could hand out an import that is then taken back
            write_import(edits, runs, self._home, self._safety)
            self._watcher.know(edits, runs)

    def add_stranded(self, work: StrandedWork) -> None:
        """Have it saved in the background, and put it among `arrivals`."""
        self.append_files(work.edits, work.runs)
        del self.stranded[work]
        self.arrivals.append(PollResult(work.edits, work.runs, withdrawn=(_warning_of(work),)))

    def decline(self, work: StrandedWork) -> None:
        """Warn of it no more, now or at later openings. Raises StudioError."""
        decline(work, self._safety)
        self.stranded[work] = False
        self.arrivals.append(PollResult(withdrawn=(_warning_of(work),)))

    def flush(self, timeout: float | None = CLOSING_SECONDS) -> SaveState:
        """Try now to save all that was appended, and wait for the outcome."""
        return self._saver.flush(timeout)

    def close(self) -> None:
        """Save and stop.

        Raises StudioError if edits could be kept nowhere. The store then stays open and goes on
        trying, so that the user can free some space and close it again.
        """
        state = self.flush()
        if state.status == "failed":
            raise StudioError(state.message)
        if state.status == "saving":
            raise StudioError("Your latest edits are still being saved. Try again in a moment.")
        self._closed = True
        self._saver.stop()
        self._backlog.close()

    def _add_safety_copy_changes(self, changes: FolderChanges) -> None:
        if self._fault:
            path = self.folder / PROJECT_FILE
            changes.problems[path] = f"{path} {self._fault}. It holds no marks; saving repairs it."
        if stamp(self._safety.root) is None:
            return
        kept = self._watcher.look(
            self._safety.root, changes.sources.values(), self._found_in_safety
        )
        changes.edits += kept.edits
        changes.runs += kept.runs
        recoveries = kept.sources | _repair(changes, self._safety, _RESTORED)
        renewals = _repair(kept, self._home, _RENEWED)
        changes.problems |= kept.problems
        if (recoveries or renewals) and not self._closed:
            self._backlog.add_recoveries(recoveries)
            self._backlog.add_renewals(renewals)
            self._saver.request()

    def _look_for_stranded(self, changes: FolderChanges) -> None:
        note_folder(self.folder)
        found = find_stranded(self._home, self._safety, self._watcher, changes.sources.values())
        self.stranded = {work: not is_declined(work, self._safety) for work in found}
        for work in filter(self.stranded.get, found):
            changes.problems[self._safety.root / work.key] = _warning_of(work)

    def _require_open(self) -> None:
        if self._closed:
            raise StudioError(f"The project {self.folder} has been closed.")

    def _announce(self) -> None:
        if callback := self.on_save_state:
            callback()


def _warning_of(work: StrandedWork) -> str:
    return (
        f"This computer keeps work that the project lacks: {work.summary} To add it or leave it "
        "out, use File > Recover edits… or `gcm-studio recover`."
    )


def _repair(changes: FolderChanges, other: Destination, outcome: str) -> dict[Path, bytes]:
    """The files of `other` that stand in for damaged ones, whose warnings then say so."""
    sources: dict[Path, bytes] = {}
    for path in changes.problems:
        if sound := sound_copies(path, other):
            changes.problems[path] = f"{path} {outcome}"
            sources |= sound
    return sources
