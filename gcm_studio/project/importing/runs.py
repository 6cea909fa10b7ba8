"""Names the runs of an import, and hands each to the importer of its kind."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents
from gcm_studio.model.records import Item
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.importing.boxes.classes import as_the_project_numbers
from gcm_studio.project.importing.boxes.detections import add_detections
from gcm_studio.project.importing.boxes.sizes import in_pixels
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.project.importing.shapes.correspondences import add_correspondences
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, quoted, unused


def add_runs(draft: Draft, files: Sequence[Contents], sized: NameIndex[Item]) -> None:
    holders = [file for file in files if file.correspondence or file.detections is not None]
    given = (draft.options.run or "").strip()
    if given and len(holders) > 1:
        cause = f"one name cannot serve this run and {holders[0].path}; import them one at a time"
        raise InputError(cause, file=holders[1].path)
    if given and not holders:
        draft.warnings.append(f"No file holds a run, so the name {quoted(given)} was not used.")
    names = [given or file.run_name or _own_name(file.path) for file in holders]
    taken: set[str] = set()
    uses = Counter(names)
    for file, name in cancellable(zip(holders, names, strict=True)):
        if uses[name] > 1:
            name = unused(f"{file.path.resolve().parent.name} {name}", taken)
        taken.add(name)
        name = as_text(name)
        if file.detections is not None:
            table = as_the_project_numbers(draft, file.detections, file.path)
            add_detections(draft, in_pixels(draft, table, file.path, sized), name)
        if file.correspondence:
            add_correspondences(draft, file, f"{name} (imported)" if name == ARCLENGTH else name)


def _own_name(path: Path) -> str:
    if not path.is_dir():
        return path.stem
    folder = path.resolve()
    return folder.parent.name if folder.name == "labels" else folder.name  # as YOLO saves a run
