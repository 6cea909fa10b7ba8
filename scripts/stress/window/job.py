"""Starts a random user on each sample, in a process of its own, and tells how to replay a fault."""

import os
import subprocess
import sys

from ..promises import Failure
from ..trial import Trial

SAMPLES = ("sharks", "fruit", "wings")  # landmarks on curves; boxes; landmarks on photographs
_SHORT = 15  # steps; such a run leaves out the last sample, whose outlines take long


def random_user(trial: Trial, steps: int) -> str:
    """`steps` are taken on each sample."""
    checkpoints = 0
    for sample in SAMPLES if steps > _SHORT else SAMPLES[:-1]:
        seed = trial.rng.randrange(1_000_000)
        words = ["-m", "scripts.stress.window", sample, f"--seed={seed}", f"--steps={steps}"]
        run = subprocess.run(
            [sys.executable, *words, f"--home={trial.home(sample)}"],
            env={"QT_QPA_PLATFORM": "offscreen", **os.environ},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if run.returncode:
            logs = trial.home(sample).rglob("errors.log")
            logged = "".join(log.read_text(encoding="utf-8") for log in logs)
            raise Failure(
                f"exit code {run.returncode} after these steps:\n{run.stdout}{logged}\n"
                f"Replay them with: python {' '.join(words)}"
            )
        checkpoints += run.stdout.count("checked:")
    return f"The screen equalled the files at {checkpoints:,} checkpoints."
