"""The one direction of y that a study is worked in, and the specimens that count the other way."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from gcm_studio.metrics.landmarks.handedness import handedness
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.text import counted, listed

WAYS = {True: "upward", False: "downward"}


@dataclass(frozen=True)
class YDirection:
    y_up: bool
    flipped: frozenset[str] = frozenset()  # ids of the items that count y the other way

    def is_up_on(self, item: str) -> bool:
        return self.y_up != (item in self.flipped)


_OF_MIXED_STUDIES: WeakKeyDictionary[Study, YDirection] = WeakKeyDictionary()


def y_direction(study: Study) -> YDirection:
    """That of most specimens with landmarks or curves or, between equal halves, of the first."""
    stated = {item.y_up for item in study.items.values()}
    if len(stated) < 2:
        return YDirection(True in stated)
    if study not in _OF_MIXED_STUDIES:
        _OF_MIXED_STUDIES[study] = _of_mixed(study)
    return _OF_MIXED_STUDIES[study]


def _of_mixed(study: Study) -> YDirection:
    located = [item for item in study.items if study.data(item).marks or study.data(item).curves]
    upward = {item for item in study.items if study.items[item].y_up}
    upward |= _upward_by_shape(study, located, upward)
    voters = [item in upward for item in located or study.items]
    y_up = voters[0] if 2 * sum(voters) == len(voters) else 2 * sum(voters) > len(voters)
    return YDirection(y_up, frozenset(item for item in study.items if (item in upward) != y_up))


def _upward_by_shape(study: Study, located: list[str], upward: set[str]) -> set[str]:
    """The specimens with no image, if their landmarks show that they count y upward too.

    A table states no direction, so its specimens are stored as downward whichever way they count.
    """
    items = [study.items[item] for item in located]
    unstated = [item.id for item in items if not (item.y_up or item.image or item.height)]
    stated = [item for item in located if item in upward]
    if not (unstated and stated):
        return set()
    truth = landmark_truth(study, [*unstated, *stated])
    hands = np.split(handedness(truth.x + 1j * truth.y), [len(unstated)])
    return set(unstated) if hands[0].sum() * hands[1].sum() > 0 else set()


def names_in_order(study: Study, items: Collection[str], most: int = 8) -> str:
    return listed((item.name for item in study.items.values() if item.id in items), most)


def flip_remarks(study: Study, items: Iterable[str]) -> list[str]:
    """What to tell the user of a computation on these items. Nothing if they count y alike."""
    direction = y_direction(study)
    flipped = direction.flipped.intersection(items)
    if not flipped:
        return []
    return [
        f"y is taken to run {WAYS[direction.y_up]}. Flipped {counted(len(flipped), 'specimen')} "
        f"on which it runs {WAYS[not direction.y_up]}: {names_in_order(study, flipped)}."
    ]
