"""A project that is open: the one path by which anything in it changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit, EditLog
from gcm_studio.model.records import AnnotatorRecord, Key, Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.originals import as_edited_by
from gcm_studio.project.specimens.following import with_specimens_following
from gcm_studio.storage.store import PollResult, ProjectStore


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

    def store_import(self, records: Iterable[Record], runs: Sequence[Run]) -> Callable[[], None]:
        """`add_import` for another thread. Call what it returns on the project's own."""
        before, edit_log = self.study, self._edit_log.copy()
        edits = self._import_edits(before, edit_log, records)
        self.store.add_import(edits, runs)
        after = before.with_records(edit_log.add(edits)).with_runs(runs)

        def take_in() -> None:
            if self.study is before:
                self._edit_log, self.study = edit_log, after
                self._announce((), ())
            else:  # a colleague's edits came in meanwhile
                self._announce(edits, runs)

        return take_in

    def add_run(self, run: Run) -> None:
        """Store a run before returning."""
        self.add_import((), (run,))

    def refresh(self) -> None:
        """Read what other annotators have saved since the last look."""
        self.take_in(self.store.poll())

    def take_in(self, arrivals: PollResult) -> None:
        """The second half of `refresh`, for callers that poll the store on another thread."""
        self.warnings[:] = [one for one in self.warnings if one not in arrivals.withdrawn]
        self.warnings.extend(arrivals.warnings)
        if arrivals.edits or arrivals.runs or arrivals.warnings or arrivals.withdrawn:
            self._announce(arrivals.edits, arrivals.runs)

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
        last = {record.key: record for record in change.put}
        fresh = [record for key, record in last.items() if edit_log.current(key) != record]
        return [edit_log.next_edit(record, self._author_of(record)) for record in fresh]

    def _author_of(self, record: Record) -> str:
        return record.annotator if isinstance(record, AnnotatorRecord) else self.annotator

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

    def _announce(self, edits: Iterable[Edit], runs: Iterable[Run]) -> None:
        study = self.study.with_records(self._edit_log.add(edits)).with_runs(runs)
        self.study = study.with_conflicts(self._edit_log.conflicts())
        for listener in self.listeners:
            listener()


def _opposite(edit_log: EditLog, change: Change) -> Change:
    touched: dict[Key, Record] = {r.key: r for r in (*change.delete, *change.put)}
    before = {key: edit_log.current(key) for key in touched}
    return replace(
        change,
        put=tuple(record for record in before.values() if record is not None),
        delete=tuple(touched[key] for key, record in before.items() if record is None),
    )
