"""All that is to be saved, and how far one attempt to save it gets."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from gcm_studio.fault_log import RepeatingFaults
from gcm_studio.storage.destinations import Destination
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.document import BadContent
from gcm_studio.storage.hdf5.edit_tables import Tables
from gcm_studio.storage.imports import NewFiles
from gcm_studio.storage.journal import Journal
from gcm_studio.storage.recovery import recover
from gcm_studio.storage.timeouts import TimedCaller


@dataclass(frozen=True)
class SaveState:
    """`status` is "saved" only while the project's folder holds every edit and run."""

    status: Literal["saved", "saving", "safety_only", "failed"]
    message: str = ""


SAVED = SaveState("saved", "Saved")
SAVING = SaveState("saving", "Saving…")


class Backlog:
    """Any thread may add to it. One thread at a time saves it."""

    def __init__(self, folder: Destination, safety: Destination) -> None:
        self._folder, self._safety = folder, safety
        self._edits: deque[tuple[str, Tables]] = deque()
        self._recoveries: deque[tuple[Path, bytes]] = deque()
        self._renewals: deque[tuple[Path, bytes]] = deque()
        self._journals: dict[str, Journal] = {}
        self._new_files: deque[NewFiles] = deque()
        self._drive = TimedCaller()
        self._faults = RepeatingFaults()

    def add_edits(self, author: str, tables: Tables) -> None:
        self._edits.append((author, tables))

    def add_files(self, files: NewFiles) -> None:
        self._new_files.append(files)

    def add_recoveries(self, sources: Mapping[Path, bytes]) -> None:
        """Files of the safety copy that the folder needs."""
        self._recoveries.extend(sources.items())

    def add_renewals(self, sources: Mapping[Path, bytes]) -> None:
        """Files of the folder that the safety copy needs."""
        self._renewals.extend(sources.items())

    def save(self) -> SaveState:
        """Try once to bring both places up to date. Where they are, this only compares stamps."""
        while self._renewals:
            self._attempt(partial(recover, *self._renewals.popleft(), self._safety))
        state = self._write()
        if state is SAVED and self._tidy() and (state := self._write()) is SAVED:
            self._tidy()
        return state

    def close(self) -> None:
        if self._drive.stuck:
            return  # a write may yet go through, so its file stays claimed
        for journal in self._journals.values():
            journal.close()
        self._journals.clear()

    def _write(self) -> SaveState:
        if problem := self._attempt(self._build_files):
            return _failed(problem)
        files = [(journal, journal.snapshot()) for journal in self._journals.values()]
        # The safety copy goes first: it is local, and the folder may be slow to answer.
        not_kept = [self._attempt(partial(file.in_safety.write, now)) for file, now in files]
        new_files = list(self._new_files)
        not_kept += [self._attempt(partial(new.write, self._safety)) for new in new_files]
        not_recovered = self._on_drive(self._recover) if self._recoveries else ""
        not_saved = [self._on_drive(partial(file.in_folder.write, now)) for file, now in files]
        not_saved += [self._save_new(new) for new in new_files]
        for in_folder, in_safety in zip(not_saved, not_kept, strict=True):
            if in_folder and in_safety:
                return _failed(f"project folder: {in_folder}; safety copy: {in_safety}")
        if problem := next(filter(None, not_saved), not_recovered):
            return SaveState(
                "safety_only",
                f"The project folder cannot be written ({problem}). Your edits are safe on this "
                "computer. They go to the folder when it can take them, now or at a later opening.",
            )
        return SAVED

    def _save_new(self, files: NewFiles) -> str:
        if not (problem := self._on_drive(partial(files.write, self._folder))):
            self._new_files.remove(files)
        return problem

    def _tidy(self) -> bool:
        """Clear away backup files. Returns whether some held edits, which are now to be saved."""
        took_in = False
        for journal in self._journals.values():
            if journal.may_have_backups:
                found: list[Tables] = []
                step = partial(journal.tidy, journal.snapshot(), found.append)
                if not self._on_drive(step) and found:
                    journal.add(found[0])
                    took_in = True
        return took_in

    def _on_drive(self, step: Callable[[], None]) -> str:
        return self._attempt(partial(self._drive.call, step))

    def _attempt(self, step: Callable[[], None]) -> str:
        """Why a step failed, or nothing if it worked."""
        try:
            step()
        except Exception as error:  # saving must go on, and its state stay true, whatever the fault
            self._faults.log(error)
            return f"a file {error}" if isinstance(error, BadContent) else reason(error)
        return ""

    def _build_files(self) -> None:
        while self._edits:
            author, tables = self._edits[0]
            if author not in self._journals:
                self._journals[author] = Journal(author, self._folder, self._safety)
            self._journals[author].add(tables)
            self._edits.popleft()
        for journal in self._journals.values():
            journal.snapshot()

    def _recover(self) -> None:
        while self._recoveries:
            recover(*self._recoveries[0], self._folder)
            self._recoveries.popleft()


def _failed(problem: str) -> SaveState:
    return SaveState(
        "failed",
        f"Your latest edits are not saved ({problem}). Keep the project open: saving is retried.",
    )
