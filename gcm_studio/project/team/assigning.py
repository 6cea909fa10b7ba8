"""Assigning items: who gets which, in what order, and which of them come twice."""

import heapq
from collections.abc import Container, Sequence
from dataclasses import dataclass
from random import Random

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment
from gcm_studio.model.study import Study
from gcm_studio.project.team.assignments import WorkItem, assignments_of, work_of

MOST_ASSIGNMENTS = 100_000
_GAP = 0.25  # of an annotator's items: the least way from repeat 1 to repeat 2


@dataclass(frozen=True)
class AssignmentPlan:
    annotators: Sequence[str]
    items: Sequence[str]
    each: int | None = None  # annotators an item; None is everyone
    repeat_share: float = 0.0  # of each annotator's items
    outside: Container[str] = ()  # items outside a subset, whose assignments stay

    @property
    def annotators_each(self) -> int:
        return len(self.annotators) if self.each is None else self.each

    def repeats_among(self, count: int) -> int:
        return max(round(self.repeat_share * count), 1) if self.repeat_share and count else 0

    def check(self) -> None:
        if not self.items:
            raise StudioError("There are no specimens or images to assign.")
        if not self.annotators:
            raise StudioError("Choose at least one annotator.")
        if not 1 <= self.annotators_each <= len(self.annotators):
            raise StudioError(f"Each can go to between 1 and {len(self.annotators)} annotators.")
        if not 0 <= self.repeat_share <= 1:
            raise StudioError("The share of repeats must be from 0 to 100%.")
        count = round(len(self.items) * self.annotators_each * (1 + self.repeat_share))
        if count > MOST_ASSIGNMENTS:
            raise StudioError(
                f"That makes {count:,} assignments, and the limit is {MOST_ASSIGNMENTS:,}. "
                "Assign each to fewer annotators."
            )


def assign_items(study: Study, plan: AssignmentPlan, random: Random | None = None) -> Change:
    """New lists for the annotators of `plan`. Work begun stays theirs, and comes first."""
    plan.check()
    random = random or Random()
    items = random.sample(list(plan.items), len(plan.items))
    begun = _begun(study, plan)
    put, old = [], []
    for annotator, own in _share(plan, items, begun, random).items():
        before = assignments_of(study, annotator)
        places = {WorkItem(one.item, one.repeat): one.order for one in before}
        kept = sorted(begun[annotator], key=lambda entry: (places.get(entry, -1), entry.repeat))
        entries = _ordered(own, kept, plan.repeats_among(len(own)), random)
        first = max((one.order + 1 for one in before if one.item in plan.outside), default=0)
        put += [
            Assignment(item, annotator, repeat, order)
            for order, (item, repeat) in enumerate(entries, start=first)
        ]
        old += [one for one in before if one.item not in plan.outside]
    keys = {one.key for one in put}
    return Change(
        f"assign {study.item_noun}s", tuple(put), tuple(one for one in old if one.key not in keys)
    )


def assign_again(study: Study, items: Sequence[str], annotator: str) -> Change:
    """Ask an annotator to mark specimens once more than they have, after the rest of their list."""
    before, listed = assignments_of(study, annotator), work_of(study, annotator)
    if not before and annotator not in study.annotators:
        listed = []  # a new annotator is asked for these alone
    entries = [] if before else listed  # one who has marked with no assignments keeps every item
    for item in items:
        repeats = (mark.repeat for mark in study.data(item).marks if mark.annotator == annotator)
        if (entry := WorkItem(item, max(repeats, default=0) + 1)) not in listed:
            entries.append(entry)
    first = before[-1].order + 1 if before else 0
    put = (
        Assignment(item, annotator, repeat, n) for n, (item, repeat) in enumerate(entries, first)
    )
    return Change("assign repeats", tuple(put))


def _begun(study: Study, plan: AssignmentPlan) -> dict[str, list[WorkItem]]:
    begun: dict[str, list[WorkItem]] = {annotator: [] for annotator in plan.annotators}
    for item in plan.items:
        data = study.data(item)
        repeats = {(one.annotator, one.repeat) for one in data.marks}
        repeats |= {(one.annotator, one.repeat) for one in data.traces}
        repeats |= {(one.annotator, one.repeat) for one in data.boxes}
        repeats |= {(one.annotator, one.repeat) for one in data.finished}
        for annotator, repeat in sorted(repeats):
            if annotator in begun:
                begun[annotator].append(WorkItem(item, repeat))
    return begun


def _share(
    plan: AssignmentPlan, items: list[str], begun: dict[str, list[WorkItem]], random: Random
) -> dict[str, list[str]]:
    """Each item goes to those who have fewest. Ties fall at random, so that partners vary."""
    held = {annotator: {entry.item for entry in entries} for annotator, entries in begun.items()}
    for item in items:
        free = [annotator for annotator in plan.annotators if item not in held[annotator]]
        wanted = plan.annotators_each - (len(plan.annotators) - len(free))
        for annotator in heapq.nsmallest(wanted, free, lambda p: len(held[p]) + random.random()):
            held[annotator].add(item)
    rank = {item: n for n, item in enumerate(items)}
    return {annotator: sorted(own, key=rank.__getitem__) for annotator, own in held.items()}


def _ordered(own: list[str], kept: list[WorkItem], repeats: int, random: Random) -> list[WorkItem]:
    """An annotator's list. The first of `own` are repeated, so colleagues repeat the same."""
    started, again = set(kept), {entry.item for entry in kept if entry.repeat > 1}
    twice = [item for item in own if item not in again][: max(repeats - len(again), 0)]
    early = [WorkItem(item) for item in twice if WorkItem(item) not in started]
    taken = started.union(early)
    fresh = [WorkItem(item) for item in own if WorkItem(item) not in taken]
    random.shuffle(fresh)
    random.shuffle(early)
    gap = max(round(_GAP * len(own)), 1)
    slots = random.sample(range(max(len(fresh) + len(early) - gap, len(early))), len(early))
    for slot, entry in zip(sorted(slots), early, strict=True):
        fresh.insert(slot, entry)
    places = {entry: float(n) for n, entry in enumerate(kept + fresh)}
    end = len(places)
    for item in twice:
        earliest = max(places[WorkItem(item)] + gap + 0.5, len(kept))
        places[WorkItem(item, 2)] = random.uniform(earliest, max(earliest, end))
    return sorted(places, key=places.__getitem__)
