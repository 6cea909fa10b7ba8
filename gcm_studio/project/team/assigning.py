"""Giving out items: who gets which, in what order, and which of them come twice."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment
from gcm_studio.model.study import Study
from gcm_studio.project.team.assignments import WorkItem, assignments_of

MOST_ASSIGNMENTS = 100_000
_GAP = 0.25  # of a person's items: the least way from a first pass to its repeat


@dataclass(frozen=True)
class AssignmentPlan:
    people: Sequence[str]
    items: Sequence[str]
    each: int | None = None  # people an item; None is everyone
    repeat_share: float = 0.0  # of each person's items

    @property
    def annotators_each(self) -> int:
        return len(self.people) if self.each is None else self.each

    def repeats_among(self, count: int) -> int:
        return max(round(self.repeat_share * count), 1) if self.repeat_share and count else 0

    def check(self) -> None:
        if not self.items:
            raise StudioError("There are no items to give out.")
        if not self.people:
            raise StudioError("Choose at least one person.")
        if not 1 <= self.annotators_each <= len(self.people):
            raise StudioError(f"An item can go to between 1 and {len(self.people)} people.")
        if not 0 <= self.repeat_share <= 1:
            raise StudioError("The share of repeats must be from 0 to 100%.")
        count = round(len(self.items) * self.annotators_each * (1 + self.repeat_share))
        if count > MOST_ASSIGNMENTS:
            raise StudioError(
                f"That makes {count:,} assignments, and the limit is {MOST_ASSIGNMENTS:,}. "
                "Give each item to fewer people."
            )


def assign_items(study: Study, plan: AssignmentPlan, random: Random | None = None) -> Change:
    """New lists for the people of `plan`. What they have begun stays theirs, and comes first."""
    plan.check()
    random = random or Random()
    items = random.sample(list(plan.items), len(plan.items))
    begun = _begun(study, plan)
    put, old = [], []
    for person, own in _share(plan, items, begun, random).items():
        before = assignments_of(study, person)
        places = {WorkItem(one.item, one.repeat): one.order for one in before}
        kept = sorted(begun[person], key=lambda turn: (places.get(turn, -1), turn.repeat))
        turns = _ordered(own, kept, plan.repeats_among(len(own)), random)
        put += [Assignment(item, person, repeat, n) for n, (item, repeat) in enumerate(turns)]
        old += before
    keys = {one.key for one in put}
    return Change("give out items", tuple(put), tuple(one for one in old if one.key not in keys))


def _begun(study: Study, plan: AssignmentPlan) -> dict[str, list[WorkItem]]:
    begun: dict[str, list[WorkItem]] = {person: [] for person in plan.people}
    for item in plan.items:
        data = study.data(item)
        repeats = {(one.annotator, one.repeat) for one in data.marks}
        repeats |= {(one.annotator, one.repeat) for one in data.boxes}
        repeats |= {(one.annotator, one.repeat) for one in data.finished}
        for person, repeat in sorted(repeats):
            if person in begun:
                begun[person].append(WorkItem(item, repeat))
    return begun


def _share(
    plan: AssignmentPlan, items: list[str], begun: dict[str, list[WorkItem]], random: Random
) -> dict[str, list[str]]:
    """Each item goes to those who have fewest. Ties fall at random, so that partners vary."""
    held = {person: {turn.item for turn in turns} for person, turns in begun.items()}
    for item in items:
        free = [person for person in plan.people if item not in held[person]]
        wanted = plan.annotators_each - (len(plan.people) - len(free))
        for person in heapq.nsmallest(wanted, free, lambda p: len(held[p]) + random.random()):
            held[person].add(item)
    rank = {item: n for n, item in enumerate(items)}
    return {person: sorted(own, key=rank.__getitem__) for person, own in held.items()}


def _ordered(own: list[str], kept: list[WorkItem], repeats: int, random: Random) -> list[WorkItem]:
    """The first of `own` are repeated. So people who share items repeat the same ones."""
    started, again = set(kept), {turn.item for turn in kept if turn.repeat > 1}
    twice = [item for item in own if item not in again][: max(repeats - len(again), 0)]
    early = [WorkItem(item) for item in twice if WorkItem(item) not in started]
    taken = started.union(early)
    fresh = [WorkItem(item) for item in own if WorkItem(item) not in taken]
    random.shuffle(fresh)
    random.shuffle(early)
    gap = max(round(_GAP * len(own)), 1)
    slots = random.sample(range(max(len(fresh) + len(early) - gap, len(early))), len(early))
    for slot, turn in zip(sorted(slots), early, strict=True):
        fresh.insert(slot, turn)
    places = {turn: float(n) for n, turn in enumerate(kept + fresh)}
    end = len(places)
    for item in twice:
        earliest = max(places[WorkItem(item)] + gap + 0.5, len(kept))
        places[WorkItem(item, 2)] = random.uniform(earliest, max(earliest, end))
    return sorted(places, key=places.__getitem__)
