"""A project's folder that is renamed while it is open."""

from pathlib import Path

from gcm_studio.project.open_project import OpenProject

from .marker import Marker
from .promises import require
from .trial import OFFICE, Trial


def renamed_folder(trial: Trial, rounds: int) -> str:
    """Marking goes on after the rename, and ends in closing or a kill."""
    for number in range(rounds):
        program, repeat = trial.open(OFFICE), trial.new_pass()
        program.do(Marker.mark, trial.rng.randrange(4), repeat)
        trial.folder = trial.folder.rename(trial.folder.with_name(f"renamed {number}.gcm"))
        program.do(Marker.mark, trial.rng.randint(1, 5), repeat)
        status = program.do(Marker.settle)
        require(status == "safety_only", f"Saving showed {status!r} with the folder gone.")
        if trial.rng.random() < 0.5:
            trial.close(program)
        else:
            program.kill()
        recovery = trial.start(OFFICE)
        recovery.do(_add_stranded, trial.folder)
        recovery.kill()
        program.promises.in_folder = program.promises.on_computer
        trial.check_afresh()
        trial.check_afresh(OFFICE)  # which is offered nothing twice
    return ""


def _add_stranded(_: Marker, folder: Path) -> None:
    with OpenProject.open(folder) as project:
        for work in list(project.store.stranded):
            project.add_stranded(work)
