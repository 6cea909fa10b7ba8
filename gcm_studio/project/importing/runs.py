"""Names the runs of an import, and hands each to its kind's line in `RUN_IMPORTERS`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents
from gcm_studio.model.records import Item
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.importing.boxes.classes import as_the_project_numbers
from gcm_studio.project.importing.boxes.detections import add_detections
from gcm_studio.project.importing.boxes.run_images import listed_images, run_images
from gcm_studio.project.importing.boxes.sizes import in_pixels
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.landmark_runs.building import add_landmark_run
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.project.importing.shapes.correspondences import add_correspondences
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, quoted, unused


@dataclass(frozen=True)
class RunImporter:
    is_in: Callable[[Contents], bool]  # whether a file holds a run of this kind
    add: Callable[[Draft, Contents, str, NameIndex[Item]], None]  # with its name and image sizes


def _detections(draft: Draft, file: Contents, name: str, sized: NameIndex[Item]) -> None:
    assert file.detections is not None
    table = as_the_project_numbers(draft, file.detections, file.path)
    images = run_images(draft, table, file.path, name)
    listed = listed_images(images.table, file.path, images.items)
    table = in_pixels(draft, images.table, file.path, sized)
    add_detections(draft, replace(images, table=table), name, listed)


def _correspondence(draft: Draft, file: Contents, name: str, _sized: NameIndex[Item]) -> None:
    add_correspondences(draft, file, f"{name} (imported)" if name == ARCLENGTH else name)


def _landmarks(draft: Draft, file: Contents, name: str, _sized: NameIndex[Item]) -> None:
    add_landmark_run(draft, file.predictions, name)


RUN_IMPORTERS = [
    RunImporter(lambda file: bool(file.predictions), _landmarks),
    RunImporter(lambda file: file.detections is not None, _detections),
    RunImporter(lambda file: bool(file.correspondence), _correspondence),
]


def holds_run(file: Contents) -> bool:
    return any(importer.is_in(file) for importer in RUN_IMPORTERS)


def add_runs(draft: Draft, files: Sequence[Contents], sized: NameIndex[Item]) -> None:
    run_files = [file for file in files if holds_run(file)]
    given = (draft.options.run or "").strip()
    if given and len(run_files) > 1:
        cause = f"one name cannot serve this run and {run_files[0].path}; import them one at a time"
        raise InputError(cause, file=run_files[1].path)
    if given and not run_files:
        draft.warnings.append(f"No file holds a run, so the name {quoted(given)} was not used.")
    if draft.options.by_order and not any(file.predictions for file in files):
        draft.warnings.append("No file holds predicted landmarks, so --by-order was not used.")
    if draft.options.where and not any(f.detections is not None or f.predictions for f in files):
        draft.warnings.append(
            f"No file holds detections, so {draft.options.where[0]} was not used."
        )
    names = [given or file.run_name or _own_name(file.path) for file in run_files]
    taken: set[str] = set()
    uses = Counter(names)
    for file, name in cancellable(zip(run_files, names, strict=True)):
        if uses[name] > 1:
            name = unused(f"{file.path.resolve().parent.name} {name}", taken)
        taken.add(name)
        for importer in RUN_IMPORTERS:
            if importer.is_in(file):
                importer.add(draft, file, as_text(name), sized)


def _own_name(path: Path) -> str:
    if not path.is_dir():
        return path.stem
    folder = path.resolve()
    return folder.parent.name if folder.name == "labels" else folder.name  # as YOLO saves a run
