"""Reading what is new in a project's folder."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gcm_studio.fault_log import RepeatingFaults
from gcm_studio.model.edits import Edit
from gcm_studio.model.runs import Run
from gcm_studio.storage.backups import awaits_recovery
from gcm_studio.storage.folder import Stamp, reason, stamp, stored_files
from gcm_studio.storage.hdf5.document import BadContent, NewerFormat, from_bytes, read_bytes
from gcm_studio.storage.hdf5.edit_tables import KINDS, decode_edits
from gcm_studio.storage.hdf5.run_tables import decode_run

_MOST_LISTINGS = 4


@dataclass
class FolderChanges:
    """What is new in a folder since it was last read."""

    edits: list[Edit] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)  # a warning for each
    withdrawn: list[str] = field(default_factory=list)  # earlier warnings that hold no longer
    sources: dict[Path, bytes] = field(default_factory=dict)  # the files that held something new

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.problems.values())


class Watcher:
    """Hands out each edit, run and warning once. It never writes. One `look` at a time."""

    def __init__(self, project: str) -> None:
        self._project = project
        self._edits: set[int] = set()
        self._runs: set[str] = set()
        self._stamps: dict[Path, Stamp] = {}
        self._problems: dict[Path, str] = {}
        self._faults = RepeatingFaults()

    def know(self, edits: Iterable[Edit], runs: Iterable[Run] = ()) -> None:
        """Leave these out from now on. Any thread may call this, also during a look."""
        self._edits.update([edit.id for edit in edits])
        self._runs.update([run.id for run in runs])

    def fork(self) -> "Watcher":
        """Another that leaves out what this one has seen so far."""
        other = Watcher(self._project)
        other._edits, other._runs = self._edits.copy(), self._runs.copy()
        return other

    def look(
        self, folder: Path, already_read: Collection[bytes] = (), into: FolderChanges | None = None
    ) -> FolderChanges:
        """Files whose content is among `already_read` are passed over.

        What is found is added to `into`, which thus keeps it even if the look is cut short.
        """
        changes = into or FolderChanges()
        listed: list[Path] | None = None
        # Edits can move from one file to another during a look, so one listing could miss them.
        for _ in range(_MOST_LISTINGS):
            try:
                paths = stored_files(folder)
            except OSError as error:
                problem = f"cannot be reached ({reason(error)})"
                self._report(folder, f"{problem}. Work saved there shows when it is back", changes)
                return changes
            for path in paths:
                present = stamp(path)
                if present is None or present != self._stamps.get(path):
                    self._visit(path, present, changes, already_read)
            if paths == listed:
                break
            listed = paths
        for path in self._problems.keys() - set(paths):
            if path.is_relative_to(folder):
                self._stamps.pop(path, None)
                self._withdraw(path, changes)
        return changes

    def _visit(
        self, path: Path, present: Stamp | None, changes: FolderChanges, skip: Collection[bytes]
    ) -> None:
        try:
            if (content := read_bytes(path)) not in skip:
                self._read(path, content, changes)
        except FileNotFoundError:
            return
        except (OSError, MemoryError) as error:
            # The cause may pass with no change to the file, so it is tried again.
            self._report(path, f"cannot be read ({reason(error)})", changes)
            return
        except NewerFormat as error:
            self._report(path, str(error), changes)
        except BadContent as error:
            self._report(path, f"{error}, so it was not read", changes)
        except Exception as error:  # one file must not keep the others from being read
            self._faults.log(error)
            self._report(path, f"cannot be read ({reason(error)})", changes)
            return
        else:
            self._withdraw(path, changes)
        if present is not None:
            self._stamps[path] = present

    def _read(self, path: Path, content: bytes, changes: FolderChanges) -> None:
        document = from_bytes(content)
        if document.project != self._project:
            raise BadContent("belongs to another project")
        edits = decode_edits(document.tables, self._edits) if document.content == "edits" else []
        runs = [decode_run(document.tables)] if document.content == "run" else []
        runs = [run for run in runs if run.id not in self._runs]
        if edits or runs:
            changes.edits += edits
            changes.runs += runs
            changes.sources[path] = content
            self.know(edits, runs)
        if document.content == "edits" and not document.tables.keys() <= KINDS.keys():
            raise NewerFormat("also holds kinds of record that only a newer GCM Studio shows")

    def _report(self, path: Path, problem: str, changes: FolderChanges) -> None:
        if self._problems.get(path) != (warning := f"{path} {problem}."):
            self._withdraw(path, changes)
            self._problems[path] = changes.problems[path] = warning

    def _withdraw(self, path: Path, changes: FolderChanges) -> None:
        warning = self._problems.pop(path, None)
        if warning and not awaits_recovery(path) and not changes.problems.pop(path, None):
            changes.withdrawn.append(warning)
