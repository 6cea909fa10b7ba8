"""A project that is open: the one path by which anything in it changes."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gcm_studio.fault_log import RepeatingFaults
from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit, EditLog
from gcm_studio.model.records import Key, Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.originals import as_edited_by
from gcm_studio.project.specimens.following import with_specimens_following
from gcm_studio.storage.store import PollResult, ProjectStore
from gcm_studio.storage.stranded import StrandedWork

_NOT_MERGED = (
    "Some work in the project's folder is not shown yet, through a fault in GCM Studio, so scores "
    "may be out of date. It is tried again, and the details are in errors.log."
)


@dataclass(frozen=True)
class _Step:
    done: Change
    opposite: Change  # of the latest doing or undoing of it


@dataclass(frozen=True)
class PreparedChange:
    study: Study  # as it will be
    commit: Callable[[], bool]  # on the project's thread; false, with no effect, if out of date


class OpenProject:
    """Applies changes, has them saved, and announces each new `study`. Use it from one thread."""

    def __init__(self, store: ProjectStore, annotator: str = "") -> None:
        self.store = store
        self.annotator = annotator
        self.study = Study(folder=store.folder)
        self.warnings: list[str] = []
        self.listeners: list[Callable[[], None]] = []
        self._edit_log = EditLog()
        self._undo: dict[str, list[_Step]] = {}
        self._redo: dict[str, list[_Step]] = {}
        self._faults = RepeatingFaults()
        self._half_merged = False  # whether the edit log may be ahead of `study`
        self._unheard = False  # whether the listeners have yet to hear of an arrival
        self.refresh()

    @classmethod
    def open(cls, folder: Path, annotator: str = "") -> "OpenProject":
        return cls(ProjectStore.open(folder), annotator)

    @classmethod
    def create(cls, folder: Path, annotator: str = "") -> "OpenProject":
        return cls(ProjectStore.create(folder), annotator)

    def __enter__(self) -> "OpenProject":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        if (state := self.store.save_state).status == "safety_only":
            logging.getLogger(__name__).warning("Warning: %s", state.message)

    def close(self) -> None:
        """Wait for the last save. Raises StudioError if edits could be kept nowhere."""
        self.store.close()

    @property
    def folder(self) -> Path:
        return self.store.folder

    def apply(self, change: Change) -> None:
        """Make a change as the present annotator. It is saved in the background."""
        change = self._in_full(self.study, change)
        if change.put or change.delete:
            step = _Step(change, _opposite(self._edit_log, change))
            edits = self._save(change)
            self._remember(step)
            self._announce(edits, ())

    def apply_without_undo(self, change: Change) -> None:
        """For results that arrive while the user works, whose Undo is meant for their own edits."""
        if change.put or change.delete:
            self._announce(self._save(change), ())

    def prepare(self, make: Callable[[Study], Change]) -> PreparedChange:
        """The long part of `apply`, for another thread. It changes nothing."""
        before, edit_log = self.study, self._edit_log.copy()
        change = self._in_full(before, make(before))
        step, edits = _Step(change, _opposite(edit_log, change)), self._edits(edit_log, change)
        save = self.store.prepare(self.annotator, edits)
        after = before.with_records(edit_log.add(edits))

        def commit() -> bool:
            if self.study is not before:
                return False
            if edits:
                save()
                self._remember(step)
                self._edit_log, self.study = edit_log, after
                self._announce((), ())
            return True

        return PreparedChange(after, commit)

    def add_import(self, records: Sequence[Record], runs: Sequence[Run] = ()) -> None:
        """Store what an import read, on behalf of the annotators it names, before returning."""
        edits = self._import_edits(self.study, self._edit_log, records)
        self.store.add_import(edits, runs)
        self._announce(edits, runs)

    def add_last_import(self, records: Sequence[Record], runs: Sequence[Run]) -> None:
        """`add_import` just before closing, which spares the merge: `study` stays as it is."""
        self.store.add_import(self._import_edits(self.study, self._edit_log, records), runs)

    def store_import(self, records: Iterable[Record], runs: Sequence[Run]) -> Callable[[], None]:
        """`add_import` for another thread. Call what it returns on the project's own."""
        before, edit_log = self.study, self._edit_log.copy()
        edits = self._import_edits(before, edit_log, records)
        self.store.add_import(edits, runs)
        after = before.with_records(edit_log.add(edits)).with_runs(runs)
        arrival = PollResult(tuple(edits), tuple(runs))
        self.store.arrivals.append(arrival)  # so that it is merged even if nobody makes the call

        def take_in() -> None:
            if self.study is before:  # or else other edits came in meanwhile
                self._edit_log, self.study = edit_log, after
                self.store.arrivals.remove(arrival)
                self._announce((), ())
            self.take_in_arrivals()

        return take_in

    def add_run(self, run: Run) -> None:
        """Store a run before returning."""
        self.add_import((), (run,))

    def add_in_background(self, records: Sequence[Record] = (), runs: Sequence[Run] = ()) -> None:
        """`add_import` with no wait for the drive: it is saved, and retried, as edits are."""
        edits = self._import_edits(self.study, self._edit_log, records)
        self.store.append_files(edits, runs)
        self._announce(edits, runs)

    def add_stranded(self, work: StrandedWork) -> None:
        """Take in one of `store.stranded`, under the names of those who made it."""
        self.store.add_stranded(work)
        self._merge_arrivals()

    def refresh(self) -> None:
        """Read what other annotators have saved since the last look."""
        self.store.read()
        self._merge_arrivals()

    def take_in_arrivals(self) -> None:
        """The second half of `refresh`, to call again and again while another thread reads.

        A fault is logged, and the next call takes up what it cut short.
        """
        try:
            self._merge_arrivals()
        except Exception as error:
            self._faults.log(error)
            if _NOT_MERGED not in self.warnings:
                self.warnings.append(_NOT_MERGED)
                with suppress(Exception):  # the listener may be what is at fault
                    self._tell_listeners()
            self._unheard = True

    @property
    def next_undo(self) -> Change | None:
        steps = self._steps(self._undo)
        return steps[-1].done if steps else None

    @property
    def next_redo(self) -> Change | None:
        steps = self._steps(self._redo)
        return steps[-1].done if steps else None

    def undo(self) -> Change | None:
        """Take back the present annotator's last change, and return it."""
        return self._reverse(self._steps(self._undo), self._steps(self._redo))

    def redo(self) -> Change | None:
        return self._reverse(self._steps(self._redo), self._steps(self._undo))

    def _reverse(self, source: list[_Step], target: list[_Step]) -> Change | None:
        if not source:
            return None
        step = source[-1]
        # Taken from the present, so that what others have changed since can be had back too.
        way_back = _opposite(self._edit_log, step.opposite)
        edits = self._save(step.opposite)
        source.pop()
        target.append(_Step(step.done, way_back))
        self._announce(edits, ())
        return step.done

    def _steps(self, history: dict[str, list[_Step]]) -> list[_Step]:
        return history.setdefault(self.annotator, [])

    def _in_full(self, study: Study, change: Change) -> Change:
        return as_edited_by(study, with_specimens_following(study, change), self.annotator)

    def _import_edits(
        self, study: Study, edit_log: EditLog, records: Iterable[Record]
    ) -> list[Edit]:
        change = with_specimens_following(study, Change("", tuple(records)))
        return edit_log.edits_to_put({record.key: record for record in change.put}, self.annotator)

    def _remember(self, step: _Step) -> None:
        self._steps(self._undo).append(step)
        self._steps(self._redo).clear()

    def _edits(self, edit_log: EditLog, change: Change) -> list[Edit]:
        put = {record.key: record for record in change.put}
        delete = {record.key: record for record in change.delete if record.key not in put}
        edits = [edit_log.next_edit(r, self.annotator) for r in put.values()]
        return edits + [
            edit_log.next_edit(r, self.annotator, deleted=True) for r in delete.values()
        ]

    def _save(self, change: Change) -> list[Edit]:
        edits = self._edits(self._edit_log, change)
        self.store.append(self.annotator, edits)
        return edits

    def _merge_arrivals(self) -> None:
        """An arrival stays with the store until `study` holds it."""
        arrivals = self.store.arrivals
        while arrivals:
            arrival, again, self._half_merged = arrivals[0], self._half_merged, True
            records = self._edit_log.add(arrival.edits)
            if again:  # the edit log gives only what is new to it
                keys = (edit.record.key for edit in arrival.edits)
                records = {key: self._edit_log.current(key) for key in keys}
            self._update_study(records, arrival.runs)
            kept = [one for one in self.warnings if one not in arrival.withdrawn]
            self.warnings[:] = [*kept, *arrival.warnings]
            self._half_merged, self._unheard = False, True
            arrivals.popleft()
        if self._unheard:
            self.warnings[:] = [one for one in self.warnings if one != _NOT_MERGED]
            self._tell_listeners()
            self._unheard = False

    def _announce(self, edits: Iterable[Edit], runs: Iterable[Run]) -> None:
        self._update_study(self._edit_log.add(edits), runs)
        self._tell_listeners()

    def _update_study(self, records: dict[Key, Record | None], runs: Iterable[Run]) -> None:
        study = self.study.with_records(records).with_runs(runs)
        self.study = study.with_conflicts(self._edit_log.conflicts())

    def _tell_listeners(self) -> None:
        """All are called, even if one raises."""
        with ExitStack() as calls:
            for listener in reversed(self.listeners):
                calls.callback(listener)


def _opposite(edit_log: EditLog, change: Change) -> Change:
    touched: dict[Key, Record] = {r.key: r for r in (*change.delete, *change.put)}
    before = {key: edit_log.current(key) for key in touched}
    return replace(
        change,
        put=tuple(record for record in before.values() if record is not None),
        delete=tuple(touched[key] for key, record in before.items() if record is None),
    )
