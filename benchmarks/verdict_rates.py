"""How often the verdict on a model is wrong, and the verdict on a real set.

    python -m benchmarks.verdict_rates [TRIALS]
    python -m benchmarks.verdict_rates ceph_two_doctors

The rates are of simulated marks, with 19 landmarks. A real set is a folder of photos/landmarks/ in
GCM_STUDIO_DATA. Its landmarks are proposed from five seeds, at equal steps through the names.
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.photographs.sets import real_folders
from gcm_studio import Project
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.predictions.bias import bias_of
from gcm_studio.project.predictions.gross_errors import gross_errors_of
from gcm_studio.project.predictions.pairing import paired, scorable_runs
from gcm_studio.project.predictions.verdict import verdict_of
from tests.support.simulated_verdicts import verdict_rates


def rates(trials: int) -> None:
    print("In %. As good: called worse, better, worse on any landmark, better on any.")
    print("Twice the scatter: called worse, and the landmarks on which it is.")
    for specimens in (7, 12, 20, 50):
        for annotators in (2, 4):
            for heavy in (False, True):
                same = verdict_rates(trials, specimens, annotators, heavy=heavy)
                bad = verdict_rates(trials // 5, specimens, annotators, heavy=heavy, times=2)
                shares = [same[key] for key in ("worse", "better", "any worse", "any better")]
                print(
                    f"{specimens:3} specimens, {annotators} annotators,",
                    "heavy tails:" if heavy else "normal:     ",
                    *(f"{100 * one:5.1f}" for one in (*shares, bad["worse"], bad["each worse"])),
                    flush=True,
                )


def real(folder: Path) -> None:
    names = sorted(path.stem for path in (folder / "images").iterdir())
    seeds = {"item", *(names[k] for k in np.linspace(0, len(names) - 1, 5).astype(int))}
    with tempfile.TemporaryDirectory() as scratch:
        given, project = Path(scratch) / "seeds.csv", Project(Path(scratch) / "set.gcm")
        with (folder / "marks.csv").open() as marks, given.open("w", newline="") as file:
            csv.writer(file).writerows(row for row in csv.reader(marks) if row[0] in seeds)
        project.import_files(folder / "images", given)
        project.propagate()
        project.import_files(folder / "marks.csv")
        with OpenProject.open(project.folder) as opened:
            study = opened.study
    ((name, run),) = scorable_runs(study).items()
    pairs = paired(study, run)
    for one in (
        verdict_of(study, pairs, name),
        bias_of(study, pairs),
        gross_errors_of(study, pairs),
    ):
        print(one.sentence)


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "500"
    if argument.isdecimal():
        rates(int(argument))
    else:
        real(real_folders([argument])[0])
