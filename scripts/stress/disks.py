"""Disks that fill up, turn read-only or vanish, and that come back."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from .marker import NOBODY, Marker
from .program import Program
from .promises import require
from .trial import OFFICE, Trial

Outage = Callable[[Trial, Program], AbstractContextManager[str]]
"""A fault, for the length of a block. It gives the state that saving must show meanwhile."""


def full_disk(trial: Trial, rounds: int) -> str:
    outages: list[Outage] = [_no_room_in_folder, _no_room_on_computer]
    if sys.platform != "win32":  # Windows has no limit on the size of a process's files
        outages.insert(0, _no_room)
    for number in range(rounds):
        _live_through(outages[number % len(outages)], trial, trial.open(OFFICE))
    return ""


def read_only_folder(trial: Trial, rounds: int) -> str:
    for _ in range(rounds):
        if os.geteuid() == 0:
            for path in [trial.root, *trial.root.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
        program = trial.start(OFFICE)
        program.do(Marker.give_up_root)
        program.do(Marker.open, trial.folder, "ana")
        _live_through(_read_only, trial, program)
    return ""


def vanishing_folder(trial: Trial, rounds: int) -> str:
    for _ in range(rounds):
        _live_through(_vanished, trial, trial.open(OFFICE))
    return ""


def _live_through(outage: Outage, trial: Trial, program: Program) -> None:
    """Mark before and during an outage, and outlast it, close or be killed. Then mark again."""
    repeat = trial.new_pass()
    ending = trial.rng.choice(["outlast", "close", "kill"])
    # The last save is still under way when the outage starts.
    program.do(Marker.mark, trial.rng.randrange(4), repeat)
    with outage(trial, program) as expected:
        program.do(Marker.mark, trial.rng.randint(1, 5), repeat)
        status = program.do(Marker.settle)
        require(status == expected, f"Saving showed {status!r} where {expected!r} was true.")
        if ending == "close" and status == "failed":
            require(not program.do(Marker.close), "The project closed on edits kept nowhere.")
            ending = "outlast"
        if ending == "close":
            trial.close(program)
        elif ending == "kill":
            program.kill()
    if ending == "outlast":
        program.do(Marker.wait_until_saved)
        warnings = trial.check(program).warnings
        require(not warnings, f"Warnings outlive the outage: {warnings}")
        trial.close(program)
    trial.check_afresh()
    trial.visit(OFFICE)
    # All that was safe on the computer has now been shown as saved.
    program.promises.in_folder = program.promises.on_computer
    trial.check_afresh()
    trial.require_tidy()


@contextmanager
def _no_room(trial: Trial, program: Program) -> Iterator[str]:
    program.do(Marker.limit_files, trial.rng.randrange(4000))  # less than any file of edits
    yield "failed"
    if program.running:
        program.do(Marker.limit_files, None)


@contextmanager
def _no_room_in_folder(trial: Trial, program: Program) -> Iterator[str]:
    with _filled(trial.folder, program):
        yield "safety_only"


@contextmanager
def _no_room_on_computer(trial: Trial, program: Program) -> Iterator[str]:
    with _filled(trial.home(OFFICE) / "data", program):
        yield "saved"


@contextmanager
def _filled(folder: Path, program: Program) -> Iterator[None]:
    program.do(Marker.fill, folder)
    yield
    if program.running:
        program.do(Marker.fill, None)


@contextmanager
def _read_only(trial: Trial, _: Program) -> Iterator[str]:
    folders = [trial.folder, trial.folder / "edits", trial.folder / "runs"]
    for folder in folders:
        folder.chmod(0o555)
    try:
        yield "safety_only"
        reader = trial.start(OFFICE)
        reader.do(Marker.give_up_root)
        reader.do(Marker.open, trial.folder, "ana")
        trial.check(reader)
        trial.close(reader)
    finally:
        for folder in folders:
            folder.chmod(0o755)


@contextmanager
def _vanished(trial: Trial, program: Program) -> Iterator[str]:
    """A lost drive may leave an empty mount point behind, which must stay empty."""
    drive = trial.folder.parent
    away = drive.rename(drive.with_name("away"))
    if trial.rng.random() < 0.5:
        drive.mkdir()
    program.do(Marker.survey)
    yield "safety_only"
    require(not trial.folder.exists(), "The project was made anew in place of the lost one.")
    if drive.exists():
        drive.rmdir()
    away.rename(drive)
