"""Stores a pretrained detector's run with its class mapping, for the command line and the API."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.class_mapping import classes_of, map_by_name, typed_classes
from gcm_studio.project.items.subsets import lost_results
from gcm_studio.project.models.detecting import detect, open_detector
from gcm_studio.project.open_project import OpenProject
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.text import listed

_DOWNLOAD = 0.1  # of the progress


@dataclass(frozen=True)
class DetectorRequest:
    subset: Study
    model: str | Path
    classes: Mapping[str, str]  # from the detector's names to the project's
    least_score: float
    run: str | None


def detect_into(
    project: OpenProject, request: DetectorRequest, progress: Progress = no_progress
) -> tuple[Detections, list[str]]:
    """The stored run, and warnings. The project gains the classes that the request names."""
    detector = open_detector(request.model, part_of(progress, 0, _DOWNLOAD))
    named = typed_classes(detector.model.title, detector.class_names, request.classes)
    warnings: list[str] = []
    run = detect(
        request.subset,
        detector,
        least_score=request.least_score,
        name=request.run,
        progress=part_of(progress, _DOWNLOAD, 1),
        warn=warnings.append,
    )
    study = project.study
    if not named and not study.classes:
        named = {label: label for label in run.labels}
    warnings += lost_results(study, request.subset, run)
    project.add_import(map_by_name(study, run, named).put if named else [], [run])
    return run, [*warnings, *_unmapped(project.study, run)]


def _unmapped(study: Study, run: Detections) -> list[str]:
    counts, ids = np.bincount(run.label_index, minlength=len(run.labels)), classes_of(study, run)
    by_count = sorted(zip(run.labels, counts.tolist(), strict=True), key=lambda pair: -pair[1])
    left = [f"{label} ({count:,})" for label, count in by_count if not ids[label]]
    if not left:
        return []
    return [f"The project has no class for {listed(left)}. Those detections count once it has."]
