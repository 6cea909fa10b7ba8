"""Which images come first in the list, and which hold a class."""

from collections.abc import Mapping

from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import TruthCache


def most_first(study: Study, counts: Mapping[str, int]) -> list[str]:
    """Item ids. Equal ones keep the project's order, and those with no count come last."""
    return sorted(study.items, key=lambda item: -counts.get(item, -1))


def counts_by_image(study: Study, cache: TruthCache, *, disputed: bool) -> dict[str, int]:
    """The true or the disputed boxes of each image that has been marked."""
    truths = zip(study.items, cache.all(study), strict=True)
    return {id: len(t.disputed if disputed else t.boxes) for id, t in truths if t.scored}


def images_with(study: Study, cache: TruthCache, label: str) -> frozenset[str]:
    """Those with a true or a disputed box of a class."""
    truths = zip(study.items, cache.all(study), strict=True)
    return frozenset(
        id for id, t in truths if any(box.label == label for box in (*t.boxes, *t.disputed))
    )
