"""A simulated annotator, who marks by the same path as the window. It runs in a child process."""

import errno
import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Key, LandmarkMark
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.open_project import OpenProject

from .promises import Click, Found, Point

NOBODY = 65534  # the customary id of the user and group with no rights
_LONGEST_PAUSE = 0.03  # seconds between clicks: some share a save, and some have their own


@dataclass(frozen=True)
class Shown:
    status: str


@dataclass(frozen=True)
class Survey:
    """What an open project holds."""

    marks: Found
    items: int
    runs: int
    conflicts: int
    warnings: list[str]


class Marker:
    """Reports each click before making it, and each state of saving that it sees."""

    _project: OpenProject

    def __init__(self, report: Callable[[Click | Shown], None], seed: int) -> None:
        self._report = report
        self._rng = random.Random(seed)
        self._full: Path | None = None

    def open(self, folder: Path, annotator: str) -> None:
        self._project = OpenProject.open(folder, annotator)

    def mark(self, clicks: int, repeat: int) -> None:
        """Place, move and delete marks of one repeat, and undo some of that."""
        for _ in range(clicks):
            self._click(repeat)
            self._watch(self._rng.uniform(0, _LONGEST_PAUSE))
            if self._rng.random() < 0.4:  # or a busy machine would seldom get to promise anything
                while self._watch(0.002) == "saving":
                    pass
            if self._rng.random() < 0.1:
                self._project.refresh()

    def settle(self) -> str:
        """The state after a fresh attempt to save."""
        status = self._project.store.flush().status
        self._report(Shown(status))
        return status

    def wait_until_saved(self) -> None:
        """Nothing prompts the save: the product has to try again by itself."""
        while self._watch(0.01) != "saved":
            pass

    def survey(self) -> Survey:
        self._project.refresh()
        study = self._project.study
        marks: defaultdict[Key, set[Point | None]] = defaultdict(set)
        for item in study.items:
            for mark in study.data(item).marks:
                marks[mark.key].add(mark.point)
        for conflict in study.conflicts:
            for edit in conflict.others:
                if isinstance(edit.record, LandmarkMark):
                    marks[edit.record.key].add(None if edit.deleted else edit.record.point)
        counts = len(study.items), len(study.stored_runs), len(study.conflicts)
        return Survey(dict(marks), *counts, list(self._project.warnings))

    def close(self) -> bool:
        """Whether the project let itself be closed."""
        try:
            self._project.close()
        except StudioError:
            return False
        self._report(Shown(self._project.store.save_state.status))
        return True

    def give_up_root(self) -> None:
        """So that mode bits bind this process."""
        if os.geteuid() == 0:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)

    def limit_files(self, size: int | None) -> None:
        """Have the kernel cut every write short at this many bytes. None lifts the limit."""
        import resource  # absent on Windows

        _, highest = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (highest if size is None else size, highest))

    def fill(self, folder: Path | None) -> None:
        """Have each opening of a file for writing under `folder` fail. None ends that."""
        if self._full is None:
            sys.addaudithook(self._refuse_if_full)
        self._full = folder

    def _refuse_if_full(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._full is not None:
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR) and Path(str(path)).is_relative_to(self._full):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _click(self, repeat: int) -> None:
        project, rng = self._project, self._rng
        item = rng.choice(list(project.study.items))
        landmark = rng.choice(list(project.study.landmarks))
        marking = ItemMarking(project.study, item, project.annotator, repeat)
        before = marking.marks.get(landmark)
        if before is not None and rng.random() < 0.3:
            change, click = marking.delete(landmark), Click(before.key, None)
        else:
            point = rng.uniform(0, 100), rng.uniform(0, 100)
            change = marking.place(landmark, np.array(point))
            click = Click(change.put[0].key, point)
        self._report(click)
        project.apply(change)
        if rng.random() < 0.1:
            self._watch(0.0)
            self._report(Click(click.key, before.point if before else None))
            project.undo()

    def _watch(self, seconds: float) -> str:
        end, shown = time.monotonic() + seconds, ""
        while True:
            if (status := self._project.store.save_state.status) != shown:
                self._report(Shown(shown := status))
            if time.monotonic() >= end:
                return status
            time.sleep(0.002)
