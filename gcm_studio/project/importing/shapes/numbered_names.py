"""The order of landmarks whose names differ only by a number, such as P1, P2 and P10."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import listed, natural_order


def in_number_order(names: Sequence[str]) -> list[str]:
    """Names that differ only by a number change places with each other, and the rest stay.

    >>> in_number_order(["P1", "P10", "tip", "P2"])
    ['P1', 'P2', 'tip', 'P10']
    """
    places = defaultdict(list)
    for place, name in enumerate(names):
        places[tuple(re.split(r"[0-9]+", name))].append(place)
    ordered = list(names)
    for own in places.values():
        for place, name in zip(
            own, sorted((names[k] for k in own), key=natural_order), strict=True
        ):
            ordered[place] = name
    return ordered


def add_landmarks(draft: Draft, files: Sequence[Sequence[str]]) -> None:
    """Add the landmarks that files name, by number unless the protocol has an order of its own."""
    for names in files:
        draft.landmarks_named(names)
    landmarks = list(draft.study.landmarks.values())
    given = [landmark.name for landmark in landmarks]
    before = [landmark.name for landmark in draft.before.landmarks.values()]
    ordered = in_number_order(given)
    if ordered == given or in_number_order(before) != before:
        return
    places = {name: place for place, name in enumerate(ordered)}
    draft.put(replace(one, order=places[one.name]) for one in landmarks)
    draft.summary.append(f"Landmarks are ordered by the numbers in their names: {listed(ordered)}.")
