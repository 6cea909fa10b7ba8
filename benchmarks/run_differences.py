"""The interval of a difference in mAP: how often it covers the truth, and how long it takes.

    python -m benchmarks.run_differences coverage [TRIALS]
    python -m benchmarks.run_differences speed

All data are simulated. The true difference is that on a population of 20,000 images.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.box_workload import write_workload
from gcm_studio import Project
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.comparing.detections import SideBySide
from gcm_studio.project.open_project import OpenProject
from tests.support.simulated_detectors import scene, study_with

CLASSES = ("a", "b", "c", "d")


def side_by_side(study: Study) -> SideBySide:
    return SideBySide(study, list(study.runs(Detections).values()), Scoring())


def coverage(trials: int) -> None:
    random = np.random.default_rng(0)
    population = scene(random, 20_000, {"old": 1, "new": 1.3}, CLASSES)
    truth = side_by_side(study_with(population, CLASSES)).overall(0).differences["new"].value
    print(f"True difference {truth:+.4f}")
    for images in (20, 100):
        covered = []
        for _ in range(trials):
            sample = [population[n] for n in random.integers(len(population), size=images)]
            gap = side_by_side(study_with(sample, CLASSES)).overall().differences["new"]
            if gap.interval:
                covered.append(gap.interval[0] <= truth <= gap.interval[1])
        print(f"{images} images: covered in {sum(covered)} of {len(covered)} trials", flush=True)


def speed() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_workload(folder)
        for name in ("truth.json", "detections.json"):
            Project(folder / "p.gcm").import_files(folder / name)
        with OpenProject.open(folder / "p.gcm") as project:
            study = project.study
    (run,) = study.runs(Detections).values()
    study = study.with_runs([replace(run, id="moved", name="moved", corners=run.corners + 0.5)])
    start = time.process_time()
    runs = side_by_side(study)
    scoring = time.process_time() - start
    print(f"Scoring two runs from cold: {scoring:.2f} s of CPU")
    for step in (runs.overall, runs.by_class, runs.by_size):
        start = time.process_time()
        step()
        took = time.process_time() - start
        print(f"Then {step.__name__}, 1,000 draws: {took:.2f} s, {took / scoring:.1f} times that")


if __name__ == "__main__":
    if sys.argv[1:2] == ["speed"]:
        speed()
    else:
        coverage(int(sys.argv[2]) if sys.argv[2:] else 1000)
