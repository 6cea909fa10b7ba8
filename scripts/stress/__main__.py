"""Check that no mark shown as saved is lost. The seed fixes each choice, but not the timing."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import damage, disks, kills, moves, sharing
from .promises import Failure
from .trial import Trial
from .window.job import random_user


@dataclass(frozen=True)
class Job:
    run: Callable[[Trial, int], str]  # gives a remark on what happened
    rounds: int
    quick_rounds: int
    counts_edits: bool = True


JOBS = {
    job.run.__name__: job
    for job in (
        Job(kills.kills, 500, 4),
        Job(kills.kills_in_recovery, 50, 1),
        Job(disks.full_disk, 45, 3),
        Job(disks.read_only_folder, 20, 1),
        Job(disks.vanishing_folder, 20, 1),
        Job(moves.renamed_folder, 20, 1),
        Job(damage.damaged_files, 100, 2),
        Job(damage.spoilt_bytes, 20_000, 10),
        Job(sharing.conflict_copies, 30, 2),
        Job(sharing.two_computers, 20, 1),
        Job(sharing.cloned_computer, 20, 1),
        Job(sharing.many_writers, 20, 1),
        Job(random_user, 300, 15, counts_edits=False),
    )
}
if sys.platform == "win32":
    del JOBS["read_only_folder"]  # mode bits do not bind a folder there


def repeats(name: str, rounds: int, seed: int) -> bool:
    """Run one job in a temporary folder of its own, and print how it went."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="gcm-stress-") as root:
        try:
            with Trial(Path(root).resolve(), f"{seed} {name}") as trial:
                remark = JOBS[name].run(trial, rounds)
        except Failure as failure:
            print(f"FAILED  {name}: {failure}", flush=True)
            return False
    counts = f"{rounds:,} rounds"
    if JOBS[name].counts_edits:
        counts += f", {trial.clicks_promised:,} edits shown as safe, none lost"
    line = f"ok      {name}: {counts}, {time.monotonic() - start:.0f} s. {remark}"
    print(line.rstrip(), flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.stress", description=__doc__)
    parser.add_argument("--only", choices=JOBS, nargs="+", default=JOBS)
    parser.add_argument("--seed", type=int, default=1)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="a few rounds of each job")
    size.add_argument("--rounds", type=int, help="this many rounds of each job")
    options = parser.parse_args()
    outcomes = []
    for name in options.only:
        default_rounds = JOBS[name].quick_rounds if options.quick else JOBS[name].rounds
        outcomes.append(repeats(name, options.rounds or default_rounds, options.seed))
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
