"""The changes to the list of box classes."""

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import keeping_numbers


def offered_classes(study: Study) -> list[BoxClass]:
    return [label for label in study.classes.values() if not label.retired]


def add_class(study: Study, name: str) -> Change:
    """A new class, or the retired one of that name brought back."""
    label = class_named(study, name)
    if label.id in study.classes and not study.classes[label.id].retired:
        raise StudioError(f"There is already a class named “{label.name}”.")
    return keeping_numbers(study, Change(f"add class {label.name}", put=(label,)))


def rename_class(study: Study, label: BoxClass, name: str) -> Change:
    namesake = class_named(study, name)
    if namesake.id in study.classes and namesake.id != label.id:
        raise StudioError(f"There is already a class named “{namesake.name}”.")
    renamed = replace(label, name=namesake.name)
    return keeping_numbers(study, Change(f"rename class {label.name}", put=(renamed,)))


def retire_class(label: BoxClass) -> Change:
    return Change(f"retire class {label.name}", put=(replace(label, retired=True),))


def reorder_class(study: Study, label: BoxClass, step: int) -> Change:
    """Swap a class with the offered one before or after it, and so their digit keys."""
    offered, ordered = offered_classes(study), list(study.classes.values())
    there = min(max(offered.index(label) + step, 0), len(offered) - 1)
    one, other = ordered.index(label), ordered.index(offered[there])
    ordered[one], ordered[other] = ordered[other], ordered[one]
    moved = [replace(each, order=n) for n, each in enumerate(ordered) if each.order != n]
    return keeping_numbers(study, Change("reorder the classes", put=tuple(moved)))


def class_named(study: Study, name: str) -> BoxClass:
    name = name.strip()
    if not name:
        raise StudioError("A class needs a name.")
    for label in study.classes.values():
        if label.name == name:
            return replace(label, retired=False)
    order = max((label.order for label in study.classes.values()), default=-1) + 1
    return BoxClass(new_id(), name, order)
