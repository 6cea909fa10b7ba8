"""Merging and renaming many classes at once, and parting merged ones again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    BoxClass,
    ClassInstruction,
    ClassMapping,
    ClassMerge,
    DismissedCase,
    Record,
)
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import require_unlocked
from gcm_studio.project.boxes.class_numbers import fixing, keeping_numbers
from gcm_studio.project.classes.guide import instruction_of
from gcm_studio.project.detections.class_mapping import classes_of
from gcm_studio.text import listed, plain_name


def box_counts(study: Study) -> Counter[str]:
    """By class id, how many boxes all annotators have drawn."""
    return Counter(box.label for item in study.items for box in study.data(item).boxes)


def classes_by_new_name(study: Study, names: Mapping[str, str]) -> dict[str, list[BoxClass]]:
    """The classes that would have each of the new names. The first of them is the one that stays.

    `names` goes by class id. All change at once, so two classes can swap their names.
    """
    wanted = {label: plain_name(name) for label, name in names.items()}
    if not all(wanted.values()):
        raise StudioError("A class needs a name.")
    groups: defaultdict[str, list[BoxClass]] = defaultdict(list)
    for label in study.classes.values():
        groups[wanted.get(label.id, label.name)].append(label)
    return {
        name: sorted(groups[name], key=lambda one: (one.name != name, one.retired))
        for name in wanted.values()
        if [one.name for one in groups[name]] not in ([], [name])
    }


def describe_remap(study: Study, names: Mapping[str, str]) -> list[str]:
    """A sentence for each class that would be renamed, or have others merged into it."""
    lines = []
    for name, group in classes_by_new_name(study, names).items():
        if len(group) == 1:
            lines.append(f"Renames {listed([group[0].name])} to {listed([name])}.")
        else:
            others = [one.name for one in (group[1:] if group[0].name == name else group)]
            lines.append(f"Merges {listed(others)} into {listed([name])}.")
    return lines


def remap_classes(study: Study, names: Mapping[str, str]) -> Change:
    """Give classes new names, by id. Those that then share a name are merged."""
    groups = classes_by_new_name(study, names)
    if not groups:
        return Change("remap the classes")
    require_unlocked(study)
    put: list[Record] = []
    merges: dict[str, str] = {}
    for name, group in groups.items():
        stays, *others = group
        put.append(replace(stays, name=name, retired=all(one.retired for one in group)))
        for other in others:
            merges[other.id] = stays.id
            put += [replace(other, retired=True), ClassMerge(other.id, stays.id)]
        texts = dict.fromkeys(filter(None, (instruction_of(study, one.id) for one in group)))
        if (text := "\n".join(texts)) != instruction_of(study, stays.id):
            put.append(ClassInstruction(stays.id, text))
    put += _dismissals(study, merges)
    put += _run_mappings(study, study.with_records({one.key: one for one in put}))
    title = f"merge classes into {listed(groups)}" if merges else "remap the classes"
    return keeping_numbers(study, Change(title, tuple(put)))


def unmerge_class(study: Study, label: BoxClass) -> Change:
    """Boxes that are still stored under a merged class count as that class again."""
    require_unlocked(study)
    if any(one.name == label.name for one in study.classes.values()):
        raise StudioError(f"Rename the class “{label.name}” first: the merged one has its name.")
    stored = tuple(one for one in study.catalogue.all(ClassMerge) if one.label == label.id)
    return Change(f"unmerge class {label.name}", (replace(label, retired=False),), stored)


def renumber_classes(study: Study) -> Change:
    """YOLO numbers from 0 in the list's order, which closes the gaps that merges have left."""
    require_unlocked(study)
    ids = [*study.classes, *study.catalogue.class_merges]
    return Change("renumber the classes", tuple(fixing(dict(zip(ids, count())), study)))


def _dismissals(study: Study, merges: Mapping[str, str]) -> Iterator[DismissedCase]:
    """A dismissed case is named by its class, and stays dismissed under the new one."""
    for item in study.items if merges else ():
        for dismissed in study.data(item).all(DismissedCase):
            kind, _, rest = dismissed.case.partition(" ")
            label, *edges = rest.rsplit(" ", 4)
            if label in merges:
                yield replace(dismissed, case=" ".join([kind, merges[label], *edges]))


def _run_mappings(before: Study, after: Study) -> Iterator[ClassMapping]:
    """Keeps the classes of runs that joined the project's by a name which has now changed."""
    merges = after.catalogue.class_merges
    for run in before.runs(Detections).values():
        now = classes_of(after, run)
        lost = {
            name: label
            for name, label in classes_of(before, run).items()
            if label and now[name] != merges.get(label, label)
        }
        if lost:
            mapping = before.catalogue.class_mappings.get(run.id, {}) | lost
            yield ClassMapping(run.id, tuple(mapping), tuple(mapping.values()))
