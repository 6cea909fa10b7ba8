"""SIGKILL, or TerminateProcess on Windows, at random moments."""

from .marker import Marker
from .trial import OFFICE, Trial

_WITHOUT_END = 10**9


def kills(trial: Trial, rounds: int) -> str:
    """Kill a program that is marking. Then a colleague opens the project, and so does its owner."""
    in_mid_file = 0
    for _ in range(rounds):
        program = trial.open(OFFICE)
        trial.check(program)
        before = set(trial.root.rglob("*.tmp"))
        program.do(Marker.mark, trial.rng.randrange(6), repeat := trial.new_pass())
        program.begin(Marker.mark, _WITHOUT_END, repeat)
        program.kill_after(trial.rng.uniform(0, 0.2))
        in_mid_file += bool(set(trial.root.rglob("*.tmp")) - before)
        trial.check_afresh()
    _end_quietly(trial)
    return f"{in_mid_file} of them with a file half written"


def kills_in_recovery(trial: Trial, rounds: int) -> str:
    """Kill a program while it gives the folder what only the safety copy holds."""
    for _ in range(rounds):
        cut_off = trial.open(OFFICE)
        cut_off.do(Marker.fill, trial.folder)
        cut_off.do(Marker.mark, 3, trial.new_pass())
        cut_off.do(Marker.settle)
        cut_off.kill()
        program = trial.open(OFFICE)
        if trial.rng.random() < 0.5:
            program.begin(Marker.mark, _WITHOUT_END, trial.new_pass())
        program.kill_after(trial.rng.expovariate(1 / 0.04))
        trial.check_afresh()
        trial.check_afresh(OFFICE)
    _end_quietly(trial)
    return ""


def _end_quietly(trial: Trial) -> None:
    trial.visit(OFFICE)
    trial.check_afresh()
    trial.require_tidy()
