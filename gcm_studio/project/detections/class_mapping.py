"""Which of the project's classes each class of a run stands for."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.change import Change
from gcm_studio.model.name_matching import match_classes
from gcm_studio.model.records import BoxClass, ClassMapping, Record
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import class_named, require_unlocked
from gcm_studio.project.boxes.class_numbers import keeping_numbers
from gcm_studio.text import listed, plain_name, quoted

NEW_CLASS = "+"  # in place of a class id: the project gains a class of the run's name for it


def class_numbers_of(study: Study, run: Detections) -> Ints:
    """The index in `study.classes` of each of a run's labels, or -1: as mapped, or by name."""
    numbers = _matched(study, run.labels)
    mapping = study.catalogue.class_mappings.get(run.id, {})
    number_of = _number_of(study)
    for index, name in enumerate(run.labels):
        if name in mapping:
            numbers[index] = number_of.get(mapping[name], -1)
    return numbers


def _number_of(study: Study) -> dict[str, int]:
    """The index in `study.classes` that each class counts at, even a merged one."""
    own = {label: number for number, label in enumerate(study.classes)}
    return own | {label: own[into] for label, into in study.catalogue.class_merges.items()}


def _matched(study: Study, names: Sequence[str]) -> Ints:
    numbers = match_classes(names, list(study.classes.values()))
    if not study.catalogue.class_merges:
        return numbers
    every, number_of = study.catalogue.every_class, _number_of(study)
    counts_at = np.array([*(number_of[label] for label in every), -1], dtype=np.int64)
    with_merged = counts_at[match_classes(names, list(every.values()))]
    return np.where(with_merged >= 0, with_merged, numbers)


def classes_of(study: Study, run: Detections) -> dict[str, str]:
    """The class id for each of a run's labels. It is empty for one that is left out."""
    ids = np.array([*study.classes, ""], dtype=object)
    return dict(zip(run.labels, ids[class_numbers_of(study, run)].tolist(), strict=True))


def with_new_classes(study: Study, chosen: Mapping[str, str]) -> tuple[dict[str, str], Change]:
    """A mapping with an id for each `NEW_CLASS`, and the change that adds those classes."""
    mapping, grown = dict(chosen), study
    made: list[BoxClass] = []
    for name in (name for name, label in chosen.items() if label == NEW_CLASS):
        made.append(class_named(grown, name))
        mapping[name] = made[-1].id
        grown = grown.with_records({made[-1].key: made[-1]})
    if made:
        require_unlocked(study, (label.name for label in made))
    change = Change("add a detector's classes", put=tuple(made))
    return mapping, keeping_numbers(study, change) if made else change


def map_classes(study: Study, run: Detections, chosen: Mapping[str, str]) -> Change:
    """`chosen` gives a class id, `NEW_CLASS` or nothing for labels of the run."""
    mapping, added = with_new_classes(study, chosen)
    record: Record = ClassMapping(run.id, tuple(mapping), tuple(mapping.values()))
    return Change(f"map the classes of {run.name}", (record, *added.put), added.delete)


def label_named(owner: str, labels: Sequence[str], typed: str) -> str:
    """The one of a run's or a detector's labels that a user means."""
    (number,) = match_classes([plain_name(typed)], [BoxClass(name, name, 0) for name in labels])
    if number < 0:
        near = get_close_matches(typed, labels)
        hint = f"Did you mean {listed(near)}?" if near else f"It has {listed(labels, 100)}."
        raise StudioError(f"{owner} has no class {quoted(typed)}. {hint}")
    return labels[int(number)]


def typed_classes(
    owner: str, labels: Sequence[str], typed: Mapping[str, str | None]
) -> dict[str, str]:
    """From labels to names of classes, checked. None, which leaves a label out, becomes empty."""
    if not all(to is None or plain_name(to) for to in typed.values()):
        raise StudioError("A class needs a name.")
    return {label_named(owner, labels, own): plain_name(to or "") for own, to in typed.items()}


def map_by_name(study: Study, run: Detections, named: Mapping[str, str]) -> Change:
    """Maps labels to classes of these names, which are added if need be. Others stay as mapped."""
    known = list(study.classes.values())
    targets = [to for to in dict.fromkeys(named.values()) if to]
    numbers = zip(targets, _matched(study, targets).tolist(), strict=True)
    wanted = {to: known[number].id if number >= 0 else NEW_CLASS for to, number in numbers}
    ids, added = with_new_classes(study, wanted)
    chosen = {label: ids.get(to, "") for label, to in named.items()}
    change = map_classes(study, run, {**study.catalogue.class_mappings.get(run.id, {}), **chosen})
    return Change(f"map the classes of {run.name}", (*added.put, *change.put), added.delete)


def class_names_of(study: Study, run: Detections) -> dict[str, str | None]:
    """The name of the class for each of a run's labels. None for one that does not count."""
    ids = classes_of(study, run)
    return {label: study.classes[id].name if id else None for label, id in ids.items()}
