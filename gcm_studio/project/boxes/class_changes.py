"""The changes to the list of box classes."""

from collections.abc import Iterable

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxClass, new_id
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import keeping_numbers
from gcm_studio.text import listed, plain_name

LOCKED = "The list of classes is locked."


def offered_classes(study: Study) -> list[BoxClass]:
    return [label for label in study.classes.values() if not label.retired]


def why_not_add(study: Study, name: str) -> str:
    """Why a class of this name may not be added, as a sentence. Empty if it may."""
    name = plain_name(name)
    if not name:
        return "A class needs a name."
    if any(label.name == name for label in offered_classes(study)):
        return f"There is already a class named “{name}”."
    if study.settings.classes_locked:
        return LOCKED
    if (found := class_named(study, name)).name != name:
        return f"“{name}” was merged into “{found.name}”."
    if alike := lookalike(study, name):
        return f"“{name}” differs only in case from the class “{alike.name}”."
    return ""


def lookalike(study: Study, name: str) -> BoxClass | None:
    """An offered class whose name differs only in case, unless a class has or had just this one."""
    name = plain_name(name)
    if any(label.name == name for label in study.catalogue.every_class.values()):
        return None
    return next((c for c in offered_classes(study) if c.name.casefold() == name.casefold()), None)


def require_unlocked(study: Study, new_names: Iterable[str] = ()) -> None:
    if study.settings.classes_locked:
        lacks = listed(new_names)
        raise StudioError(f"{LOCKED} It lacks: {lacks}." if lacks else LOCKED)


def lock_classes(study: Study, locked: bool) -> Change:
    if locked and not offered_classes(study):
        raise StudioError("Add a class before locking the list.")
    verb = "lock" if locked else "unlock"
    return Change(f"{verb} the list of classes", (setting("classes_locked", locked),))


def add_class(study: Study, name: str, *, despite_case: bool = False) -> Change:
    """A new class, or the retired one of that name brought back."""
    if despite_case and lookalike(study, name):
        require_unlocked(study)
    elif refusal := why_not_add(study, name):
        raise StudioError(refusal)
    label = class_named(study, name)
    return keeping_numbers(study, Change(f"add class {label.name}", put=(label,)))


def rename_class(study: Study, label: BoxClass, name: str) -> Change:
    require_unlocked(study)
    if not (name := plain_name(name)):
        raise StudioError("A class needs a name.")
    if any(other.name == name and other.id != label.id for other in study.classes.values()):
        raise StudioError(f"There is already a class named “{name}”.")
    renamed = replace(label, name=name)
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
    """The class of this name, or the one that it was merged into, or else a new one."""
    name, every = plain_name(name), study.catalogue.every_class
    if not name:
        raise StudioError("A class needs a name.")
    for label in (*study.classes.values(), *every.values()):
        if label.name == name:
            present = every[study.catalogue.class_merges.get(label.id, label.id)]
            return replace(present, retired=False)
    return BoxClass(new_id(), name, max((label.order for label in every.values()), default=-1) + 1)
