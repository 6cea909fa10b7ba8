"""Which of the project's classes each class of a run stands for."""

from collections.abc import Mapping

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.change import Change
from gcm_studio.model.name_matching import match_classes
from gcm_studio.model.records import BoxClass, ClassMapping, Record
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import class_named
from gcm_studio.project.boxes.class_numbers import keeping_numbers

NEW_CLASS = "+"  # in place of a class id: the project gains a class of the run's name for it


def class_numbers_of(study: Study, run: Detections) -> Ints:
    """The index in `study.classes` of each of a run's labels, or -1: as mapped, or by name."""
    numbers = match_classes(run.labels, list(study.classes.values()))
    mapping = study.catalogue.class_mappings.get(run.id, {})
    number_of = {label: number for number, label in enumerate(study.classes)}
    for index, name in enumerate(run.labels):
        if name in mapping:
            numbers[index] = number_of.get(mapping[name], -1)
    return numbers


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
    change = Change("add a detector's classes", put=tuple(made))
    return mapping, keeping_numbers(study, change) if made else change


def map_classes(study: Study, run: Detections, chosen: Mapping[str, str]) -> Change:
    """`chosen` gives a class id, `NEW_CLASS` or nothing for labels of the run."""
    mapping, added = with_new_classes(study, chosen)
    record: Record = ClassMapping(run.id, tuple(mapping), tuple(mapping.values()))
    return Change(f"map the classes of {run.name}", (record, *added.put), added.delete)
