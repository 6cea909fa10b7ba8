"""The order in which items are reviewed."""

from bisect import insort
from collections.abc import Mapping

from gcm_studio.model.study import Study
from gcm_studio.project.proposals.accepting import still_open
from gcm_studio.project.proposals.proposals import ItemProposals, urgency

Queue = dict[str, ItemProposals]


def needs_review(proposals: ItemProposals) -> bool:
    return bool(proposals.count or proposals.flag or proposals.missing)


def queue_of(study: Study, proposals: Mapping[str, ItemProposals], annotator: str) -> Queue:
    """The items to review: flagged and mirror images, and then the most uncertain first."""
    given = ((item, own) for item, own in proposals.items() if item in study.items)
    left = ((item, still_open(study, item, own, annotator)) for item, own in given)
    entries = (entry for entry in left if needs_review(entry[1]))
    return dict(sorted(entries, key=lambda entry: (urgency(entry[1]), entry[0])))


def requeued(queue: Queue, changed: Queue, ranked_as: Queue) -> Queue:
    """The queue with the changed items in their new places, or gone if nothing is left of them.

    An item in `ranked_as` takes the place of those proposals instead.
    """
    entries = [entry for entry in queue.items() if entry[0] not in changed]
    for entry in changed.items():
        if needs_review(entry[1]):
            insort(
                entries, entry, key=lambda each: (urgency(ranked_as.get(each[0], each[1])), each[0])
            )
    return dict(entries)
