"""Sync tools, several computers, and many annotators at once."""

import shutil
from pathlib import Path

from .marker import Marker
from .promises import require
from .trial import OFFICE, Trial

WRITERS = 11
_COPY_NAMES = (
    "{stem} (conflicted copy {number}).h5",
    "{stem}.sync-conflict-{number}.h5",
    "{stem}-LAPTOP-{number}.h5",
    "{stem} ({number}).H5",
)


def conflict_copies(trial: Trial, rounds: int) -> str:
    """A sync tool renames an annotator's file, and puts an older state in its place."""
    states: list[bytes] = []
    program = trial.open(OFFICE)
    for number in range(rounds):
        program.do(Marker.mark, 3, trial.new_pass())
        program.do(Marker.settle)
        if closed := trial.rng.random() < 0.5:
            trial.close(program)
        path = min((trial.folder / "edits").glob("ana.*.h5"), key=lambda one: len(one.name))
        states.append(path.read_bytes())
        name = trial.rng.choice(_COPY_NAMES).format(stem=path.stem, number=number)
        _deliver(states[-1], path.with_name(name))
        _deliver(trial.rng.choice(states), path)
        trial.check_afresh()
        if closed:
            program = trial.open(OFFICE)
    trial.close(program)
    trial.check_afresh()
    trial.require_tidy()
    return ""


def two_computers(trial: Trial, rounds: int) -> str:
    """One annotator makes the same repeat in two copies of the folder, which are then synced."""
    carried = shutil.copytree(trial.folder, trial.root / "carried.gcm")
    conflicts = 0
    for _ in range(rounds):
        repeat = trial.new_pass()
        programs = [trial.open(OFFICE), trial.open("laptop", folder=carried)]
        for program in programs:
            program.begin(Marker.mark, 10, repeat)
        for program in programs:
            program.finish()
            program.do(Marker.settle)
        _sync(trial.folder, carried)
        surveys = [trial.check(program) for program in programs]
        require(surveys[0] == surveys[1], "Two computers show different studies.")
        for program in programs:
            trial.close(program)
        conflicts = trial.check_afresh(conflicts=True).conflicts
    trial.require_tidy()
    return f"{conflicts} conflicts, each with both sides kept"


def cloned_computer(trial: Trial, rounds: int) -> str:
    """Two computers with one name and a copied app-data folder write the same file at once."""
    trial.visit(OFFICE)
    shutil.copytree(trial.home(OFFICE), trial.home("clone"))
    for _ in range(rounds):
        programs = [trial.open(OFFICE), trial.open("clone")]
        for program in programs:
            program.begin(Marker.mark, 5, trial.new_pass())
        for program in programs:
            program.finish()
        # One may replace what the other has just saved, which the other's next check repairs.
        for program in programs:
            program.do(Marker.settle)
        for program in programs:
            trial.close(program)
        trial.check_afresh()
    return ""


def many_writers(trial: Trial, rounds: int) -> str:
    """Eleven programs mark at once. The last two are one annotator's two windows."""
    annotators = [f"annotator {min(number, WRITERS - 2)}" for number in range(WRITERS)]
    programs = [trial.open(f"computer of {annotator}", annotator) for annotator in annotators]
    for _ in range(rounds):
        for program in programs:
            program.begin(Marker.mark, 5, trial.new_pass())
        trial.check_afresh()
        for program in programs:
            program.finish()
    for program in programs:
        program.do(Marker.wait_until_saved)
    for program in programs:
        require(not trial.check(program).warnings, "A writer was warned of another's file.")
        trial.close(program)
    trial.check_afresh()
    trial.require_tidy()
    return ""


def _deliver(content: bytes, path: Path) -> None:
    draft = path.with_name("download.part")
    draft.write_bytes(content)
    draft.replace(path)


def _sync(one: Path, other: Path) -> None:
    """The newer file wins, as with the plainest sync tools."""
    for source, target in ((one, other), (other, one)):
        for path in (source / "edits").glob("*.h5"):
            copy = target / "edits" / path.name
            if not copy.exists() or copy.stat().st_mtime_ns < path.stat().st_mtime_ns:
                shutil.copy2(path, copy)
