"""Who is on the team, and what each of them is asked to mark."""

from typing import NamedTuple

from gcm_studio.model.records import Annotator, Assignment
from gcm_studio.model.study import Study


class WorkItem(NamedTuple):
    """One entry of a person's list: an item's id, and which pass over it this is."""

    item: str
    repeat: int = 1


def team_of(study: Study) -> list[str]:
    """Everyone who was added, was given items or has marked something, by name."""
    added = {person.name for person in study.catalogue.all(Annotator)}
    given = {name for item in study.items for name in study.data(item).assignments}
    return sorted({*added, *given, *study.annotators})


def assignments_of(study: Study, annotator: str) -> list[Assignment]:
    """In that person's order."""
    own = [one for item in study.items for one in study.data(item).assignments.get(annotator, ())]
    return sorted(own, key=lambda one: (one.order, one.repeat))


def work_of(study: Study, annotator: str) -> list[WorkItem]:
    """A person's list, in their order. Someone who was given nothing has every item, once."""
    given = [WorkItem(one.item, one.repeat) for one in assignments_of(study, annotator)]
    return given or [WorkItem(item) for item in study.items]
