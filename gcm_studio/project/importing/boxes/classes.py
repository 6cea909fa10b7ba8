"""Names the classes of box files: one spelling for each, and names for those that have numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.class_names import names_near
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents
from gcm_studio.model.records import ClassNumber
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import fixing, yolo_numbers
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import counted, listed, plain_name


def with_class_names(
    draft: Draft, files: Sequence[Contents], named: Sequence[Path]
) -> list[Contents]:
    """The files, with names for their numbered classes. `named` are the paths the user gave."""
    lists = [file for file in files if file.class_names]
    result, used = [], set()
    for file in files:
        for part in ("boxes", "detections"):
            table: BoxTable | None = getattr(file, part)
            if table is None:
                continue
            table = _plainly_named(table)
            file = file.with_table(table, is_run=part == "detections")
            if not _is_numbered(table):
                continue
            chosen = _list_for(file, table, lists, named)
            if chosen and (table.in_fractions or not _are_names(draft, table, chosen)):
                chosen = _with_blanks_settled(draft, chosen, files)
                table = _from_list(draft, table, chosen, file.path)
                file = file.with_table(table, is_run=part == "detections")
                used.add(chosen.path)
        result.append(file)
    draft.summary += [f"Class names from {path.name}." for path in sorted(used)]
    has_boxes = any(file.boxes is not None or file.detections is not None for file in files)
    if lists and not has_boxes and all(map(_is_by_number, lists)):
        _make_classes(draft, lists)
    elif lists and not used:
        names = listed(each.path.name for each in lists)
        draft.warnings.append(f"No boxes here have numbered classes, so {names} was not used.")
    return result


def _is_by_number(names: Contents) -> bool:
    return next(iter(names.class_names)).isdecimal()


def _make_classes(draft: Draft, lists: Sequence[Contents]) -> None:
    """Classes to draw with, from lists that came with no boxes."""
    for each in lists:
        known = len(draft.classes.records)
        draft.classes_for([ClassEntry(name, id) for id, name in each.class_names.items()])
        if new := len(draft.classes.records) - known:
            draft.summary.append(f"{counted(new, 'new class')}, from {each.path.name}.")


def fix_class_numbers(draft: Draft, files: Sequence[Contents]) -> None:
    """Keep the YOLO numbers that a project's boxes have or, if it has none, take the files'."""
    before, stated = draft.before, list(_stated_numbers(draft, files))
    if not stated and before.classes == draft.study.classes:
        return
    is_in_use = any(before.data(item).boxes for item in before.items)
    numbers = yolo_numbers(before) if is_in_use else {}
    taken = set(numbers.values())
    for label, number in stated:
        if label not in numbers and number not in taken:
            numbers[label] = number
            taken.add(number)
    if numbers and (fixed := fixing(numbers, draft.study)):
        # Numbers that were fixed before there were boxes give way.
        rest = [label for label in draft.classes.records if label not in numbers]
        draft.put([*fixed, *map(ClassNumber, rest, count(max(numbers.values()) + 1))])
    now, classes = yolo_numbers(draft.study), draft.classes.records
    moved = (f"{classes[id].name} is {now[id]}, not {n}" for id, n in stated if now[id] != n)
    if differing := listed(dict.fromkeys(moved), most=3):
        draft.warnings.append(
            f"The project numbers its classes otherwise, and so will a YOLO export: {differing}."
        )


def _stated_numbers(draft: Draft, files: Sequence[Contents]) -> Iterator[tuple[str, int]]:
    """Class ids with the numbers that YOLO labels, or lists that come alone, give them."""
    tables = [f.boxes for f in files if f.boxes is not None and _is_yolo(f.boxes, f.path)]
    pairs = [(e.name, e.source_id) for t in tables for e in t.classes if e.name != e.source_id]
    if all(file.boxes is None and file.detections is None for file in files):
        pairs = [(name, id) for file in files for id, name in file.class_names.items()]
    found = draft.classes.match(name for name, _ in pairs)
    for name, number in dict.fromkeys(pairs):
        if name in found and number.isdecimal():
            yield found[name].id, int(number)


def _plainly_named(table: BoxTable) -> BoxTable:
    """Class names in one spelling, so that text from a web page or a Mac makes no new class."""
    classes = [replace(each, name=plain_name(each.name) or each.name) for each in table.classes]
    return replace(table, classes=classes)


def _is_numbered(table: BoxTable) -> bool:
    names = [entry.name for entry in table.classes]
    are_ids = all(name.isdecimal() or name.startswith(("/m/", "/g/")) for name in names)
    return are_ids and (bool(names) or table.in_fractions)


def _are_names(draft: Draft, table: BoxTable, chosen: Contents) -> bool:
    """Whether the numbers are the classes' own names, as in a set of digits."""
    names = {*chosen.class_names.values(), *(each.name for each in draft.study.classes.values())}
    return all(entry.name in names for entry in table.classes)


def _is_yolo(table: BoxTable, path: Path) -> bool:
    return table.in_fractions and path.is_dir()


def _list_for(
    file: Contents, table: BoxTable, lists: list[Contents], named: Sequence[Path]
) -> Contents | None:
    """A table's file of class names: imported from above it, named, nearby, or any imported."""
    by_number = all(entry.name.isdecimal() for entry in table.classes)
    lists = [each for each in lists if _is_by_number(each) == by_number]
    place = file.path.resolve()
    folders = {each: each.path.parent.resolve() for each in lists}
    depths = {
        each: len(folder.parts) for each, folder in folders.items() if place.is_relative_to(folder)
    }
    above = [each for each in depths if depths[each] == max(depths.values())]
    chosen = [each for each in lists if each.path in named]
    fitting = (
        [each for each in above if each in chosen]
        or above
        or chosen
        or (names_near(place) if _is_yolo(table, place) else [])
        or lists
    )
    if any(each.class_names != fitting[0].class_names for each in fitting):
        names = listed(each.path.name for each in fitting)
        cause = f"{names} name its classes differently; add the right one to the import by name"
        raise InputError(cause, file=file.path)
    return fitting[0] if fitting else None


def _with_blanks_settled(draft: Draft, chosen: Contents, files: Sequence[Contents]) -> Contents:
    """A list whose blank lines take no number, where the labels show that they took none."""
    names = chosen.class_names
    is_lines = _is_by_number(chosen) and chosen.path.suffix.lower() not in (".yaml", ".yml")
    closed_up = {str(number): name for number, name in enumerate(names.values())}
    if not is_lines or closed_up == names:
        return chosen
    tables = [
        t for f in files for t in (f.boxes, f.detections) if t is not None and _is_numbered(t)
    ]
    used = {entry.name for table in tables for entry in table.classes}
    skips = used <= closed_up.keys() and not used <= names.keys()
    outcome = "they take no number, as the labels use one" if skips else "each takes a number"
    warning = f"{chosen.path.name} has blank lines among its classes: {outcome}."
    if warning not in draft.warnings:
        draft.warnings.append(warning)
    return replace(chosen, class_names=closed_up) if skips else chosen


def _from_list(draft: Draft, table: BoxTable, chosen: Contents, path: Path) -> BoxTable:
    if unnamed := [entry.name for entry in table.classes if entry.name not in chosen.class_names]:
        draft.warnings.append(
            f"{chosen.path.name} has no name for {counted(len(unnamed), 'class')} "
            f"in {path.absolute().name}: {listed(unnamed)}."
        )
    return _renamed(table, chosen.class_names, declare=path.is_dir())


def _renamed(table: BoxTable, names: Mapping[str, str], *, declare: bool) -> BoxTable:
    """The table with named classes. `declare` keeps those with no box, and all their numbers."""
    used = [entry.name for entry in table.classes]
    places = {
        id: place for place, id in enumerate(dict.fromkeys([*names, *used] if declare else used))
    }
    return replace(
        table,
        classes=[ClassEntry(names.get(id, id), id) for id in places],
        class_index=np.array([places[id] for id in used], dtype=np.int64)[table.class_index],
    )


def as_the_project_numbers(draft: Draft, table: BoxTable, path: Path) -> BoxTable:
    """The table, with unnamed YOLO classes read as in the project's own YOLO export."""
    if not _is_yolo(table, path) or any(each.name != each.source_id for each in table.classes):
        return table
    classes = draft.classes.records.values()
    name = path.absolute().name
    are_numbered = any(entry.source_id.isdecimal() for entry in classes)
    if not are_numbered and not _fits_the_export(draft.before, table):
        draft.warnings.append(
            f"Nothing names the classes of {name}, so they go by their numbers. "
            "Add their data.yaml or names file to the import."
        )
        return table
    known = Study.of([*classes, *draft.before.catalogue.all(ClassNumber)])
    names = {str(number): known.classes[id].name for id, number in yolo_numbers(known).items()}
    if all(id == label for id, label in names.items()):
        return table
    examples = listed((f"{id} is {names[id]}" for id in sorted(names, key=int)), most=3)
    taken = f"The class numbers of {name} are taken as the project's: {examples}."
    if are_numbered:
        draft.summary.append(taken)
    else:
        advice = "If the model did not learn from this project's YOLO export, add its data.yaml."
        draft.warnings.append(f"{taken} {advice}")
    named = _renamed(table, names, declare=False)
    entries = [ClassEntry(e.name) if e.source_id in names else e for e in named.classes]
    return replace(named, classes=entries)


def _fits_the_export(study: Study, table: BoxTable) -> bool:
    """Whether these could be the predictions of a model trained on the project's YOLO export."""
    used = {entry.name for entry in table.classes}
    if table.scores is None or used & {entry.name for entry in study.classes.values()}:
        return False
    return used <= {str(number) for number in yolo_numbers(study).values()}
