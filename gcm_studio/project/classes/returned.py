"""The classes that an annotator added in a pack, when their work comes back."""

from collections.abc import Iterable

from msgspec.structs import replace

from gcm_studio.model.records import BoxClass, ClassMerge, Record
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import offered_classes
from gcm_studio.text import listed


def returned_classes(study: Study, records: Iterable[Record]) -> tuple[list[Record], list[str]]:
    """The records to add, and sentences about them.

    A pack made before the lock, or opened in a version without one, can still bring a class. Its
    boxes are kept and the list stays as it is: the class is merged into its namesake, or retired.
    """
    known = study.catalogue.every_class
    new = {r.id: r for r in records if isinstance(r, BoxClass) and r.id not in known}
    if not new:
        return [], []
    if not study.settings.classes_locked:
        names = listed(sorted(label.name for label in new.values()))
        return [*new.values()], [f"Classes that they added: {names}."]
    by_name = {label.name.casefold(): label for label in reversed(offered_classes(study))}
    added: list[Record] = []
    outcomes = []
    for label in sorted(new.values(), key=lambda one: one.name):
        added.append(replace(label, retired=True))
        if namesake := by_name.get(label.name.casefold()):
            added.append(ClassMerge(label.id, namesake.id))
            outcomes.append(f"{label.name} is merged into {namesake.name}")
        else:
            outcomes.append(f"{label.name} is retired, and keeps its boxes")
    return added, [f"They added classes that the locked list lacks: {'; '.join(outcomes)}."]
