"""Who is on the team, and what each of them is asked to mark."""

from typing import NamedTuple

from gcm_studio.model.records import Annotator, Assignment
from gcm_studio.model.study import Study


class WorkItem(NamedTuple):
    """One entry of an annotator's list: an item's id, and which repeat this is."""

    item: str
    repeat: int = 1


def team_of(study: Study) -> list[str]:
    """Everyone who was added, has assignments or has marked something, by name."""
    added = {annotator.name for annotator in study.catalogue.all(Annotator)}
    given = {name for item in study.items for name in study.data(item).assignments}
    return sorted({*added, *given, *study.annotators})


def assignments_of(study: Study, annotator: str) -> list[Assignment]:
    """An annotator's assignments, in their order."""
    own = [one for item in study.items for one in study.data(item).assignments.get(annotator, ())]
    return sorted(own, key=lambda one: (one.order, one.repeat))


def work_of(study: Study, annotator: str) -> list[WorkItem]:
    """An annotator's list, in their order. Someone who has no assignments has every item, once."""
    given = [WorkItem(one.item, one.repeat) for one in assignments_of(study, annotator)]
    return given or [WorkItem(item) for item in study.items]
