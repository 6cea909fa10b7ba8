"""Studies that come as a file, or a folder, for each annotator."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import AnnotatorRepeat, Contents
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.model.splits import is_split
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.options import ImportOptions
from gcm_studio.text import as_text, listed

_ENDING = re.compile(r"(.+)([_ -])([^_ -]+)")
_CONTAINERS = ("labels", "annotations", "images", "jpegimages")
_SOURCE_TITLES = {"file": "File names", "ending": "Name endings", "folder": "Folders"}


def annotator_of(path: Path, source: str) -> str:
    """
    >>> [annotator_of(Path("/ann/wings_AB.tps"), each) for each in ("file", "ending", "folder")]
    ['wings_AB', 'AB', 'ann']
    """
    if path.is_dir():
        name = _annotator_folder(path.resolve(), skip_splits=True)
    else:  # test/a.tps beside retest/a.tps is no training split
        name = (
            _annotator_folder(path.absolute().parent, skip_splits=False)
            if source == "folder"
            else path.stem
        )
    ending = _ENDING.fullmatch(name)
    return ending[3] if ending and source == "ending" else name


def _annotator_folder(folder: Path, *, skip_splits: bool) -> str:
    """The nearest folder whose name says more than what it holds.

    >>> places = ("/ann", "/ann/Annotations", "/ann/labels/val", "/ann/train/labels")
    >>> {_annotator_folder(Path(place), skip_splits=True) for place in places}
    {'ann'}
    """
    for place in (folder, *folder.parents):
        is_skipped = skip_splits and is_split(place.name)
        if not is_skipped and place.name.lower() not in _CONTAINERS:
            return place.name
    return folder.name


def with_annotators(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    source = draft.options.annotator_from
    if source is None and draft.options.annotator is None:
        _point_out_endings(draft, files)
    if source is None:
        return list(files)
    return [_with_box_annotators(_with_mark_annotators(file, source), source) for file in files]


def _point_out_endings(draft: Draft, files: Sequence[Contents]) -> None:
    """Note file names such as skull_AB and skull_CD: two annotators, or two skulls."""
    endings = defaultdict(set)
    for file in files:
        found = _ENDING.fullmatch(file.path.stem)
        if found and found[3].isalpha() and file.marks and not file.marks[0].annotator:
            endings[found[1]].add(found[3])
    if annotators := sorted({each for own in endings.values() if len(own) > 1 for each in own}):
        draft.summary.append(
            f"File names differ in their endings: {listed(annotators)}. If those are annotators, "
            "say so (--annotator-from ending)."
        )


def _with_box_annotators(file: Contents, source: str) -> Contents:
    if file.boxes is None:
        return file
    annotator, table = as_text(annotator_of(file.path, source)), file.boxes

    def attributed(by: AnnotatorRepeat) -> AnnotatorRepeat:
        return AnnotatorRepeat(by.annotator or annotator, by.repeat)

    repeats = [attributed(table.repeat_of(row)) for row in range(len(table))]
    finished = [(image, attributed(by)) for image, by in table.finished]
    return replace(file, boxes=replace(table, repeats=repeats, finished=finished))


def _with_mark_annotators(file: Contents, source: str) -> Contents:
    if not file.marks:
        return file
    annotator = as_text(annotator_of(file.path, source))
    marks = [replace(mark, annotator=mark.annotator or annotator) for mark in file.marks]
    file = replace(file, marks=marks)
    if source != "ending":
        return file
    # A specimen that is named like its file, as skull_AB is, is the skull of every annotator.
    endings = [_ENDING.fullmatch(name) for name in file.item_names]
    return file.with_items_renamed({e[0]: e[1] for e in endings if e and e[3] == annotator})


def conflict_error(
    subject: str,
    options: ImportOptions,
    files: tuple[Path, Path],
    line: int | None,
    advice: str = "",
) -> InputError:
    """The error for two files that disagree: a question, if their names may be annotators'."""
    endings = enumerate(zip(*(p.absolute().parts[::-1] for p in files), strict=False), start=1)
    depth = next((depth for depth, (one, other) in endings if one != other), 2)
    first, second = (Path(*path.absolute().parts[-depth:]) for path in files)
    cause = f"{first} and {second} differ on {subject}"
    choices = []
    for source, title in _SOURCE_TITLES.items():
        annotators = [annotator_of(path, source) for path in files]
        is_new = source != "ending" or annotators != [path.stem for path in files]
        if source != "folder" and any(path.is_dir() for path in files):
            continue
        if annotators[0] != annotators[1] and is_new and source != options.annotator_from:
            label = f"{title}, such as {listed([annotators[0][:24]])}"
            choices.append(Choice(label, source, f"--annotator-from {source}"))
    if not choices:
        return InputError(cause, file=files[1], line=line)
    return ChoiceNeeded(
        f"{cause}. {advice}If each is one annotator's work, what names the annotators?",
        option="annotator_from",
        choices=choices,
        file=files[1],
        line=line,
    )
