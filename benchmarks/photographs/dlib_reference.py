"""dlib's shape predictor, the engine of ML-morph, on the seeds of a study."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.photographs.sets import true_points
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study


@dataclass(frozen=True)
class DlibResult:
    points: dict[str, Floats]  # by item, (landmarks, 2)
    cpu: float  # seconds
    clock: float


def run_dlib(python: Path, full: Study, seeds: Sequence[str], threads: int = 1) -> DlibResult:
    """One thread is ML-morph's default."""
    files = {id: str((full.folder / item.image).resolve()) for id, item in full.items.items()}
    others = [item for item in full.items if item not in seeds]
    truth = true_points(full)
    job = {
        "seeds": [files[item] for item in seeds],
        "points": [
            [None if np.isnan(x) else (x, y) for x, y in truth[item].tolist()] for item in seeds
        ],
        "others": [files[item] for item in others],
        "threads": threads,
    }
    command = [python, "-I", Path(__file__).with_name("dlib_predictor.py")]
    found = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    points = dict(zip(others, np.array(found["points"], float), strict=True))
    return DlibResult(points, found["cpu"], found["clock"])
