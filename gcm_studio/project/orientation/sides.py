"""Left and right: each specimen's side, and which specimens are reflected and relabelled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.records import ProtocolCurve
from gcm_studio.model.study import Study
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.orientation.mirror_images import (
    MOST_NAMED,
    MarkedShape,
    MirrorImages,
    mirror_images,
)
from gcm_studio.project.orientation.y_direction import names_in_order
from gcm_studio.text import counted, listed, quoted

SIDES = ("left", "right")
OTHER_SIDE = {"left": "right", "right": "left"}


@dataclass(frozen=True, eq=False)
class Reflections:
    """What brings every specimen to one side, once y runs one way on all."""

    items: frozenset[str]  # to reflect
    relabelled: frozenset[str]  # those of them whose paired landmarks then change names
    order: Ints  # a relabelled specimen's landmark n is its marked landmark `order[n]`
    contradicted: frozenset[str]  # whose landmarks show the other side than was stated
    found: MirrorImages  # what the marks show, whatever was stated

    def for_review(self, study: Study) -> MirrorImages:
        """The mirror images, where a stated side counts as a reviewer's decision."""
        mirrored = self.found.items & study.items.keys()
        stated = frozenset(stated_sides(study.whole or study))
        if stated:
            mirrored = (self.items - self.relabelled) ^ self.contradicted
        return replace(
            self.found,
            items=frozenset(mirrored),
            reviewed=self.found.reviewed | (stated - self.contradicted),
            repeats=tuple(one for one in self.found.repeats if one.item in study.items),
        )

    def remarks(self, study: Study, items: frozenset[str] | set[str]) -> list[str]:
        """What else to tell the user, after naming those of these items that were reflected."""
        remarks = []
        if relabelled := self.relabelled & items:
            names = names_in_order(study, relabelled, MOST_NAMED)
            remarks.append(f"Paired landmarks were relabelled on {names}.")
        if odd := self.contradicted & items:
            remarks.append(
                f"The marks of {counted(len(odd), 'specimen')} show the other side than the one "
                f"that is set: {names_in_order(study, odd, MOST_NAMED)}. Check the side."
            )
        return remarks


def stated_sides(study: Study) -> dict[str, str]:
    """By item, for those that have one."""
    return {item: side for item in study.items if (side := study.data(item).side) in SIDES}


def is_on_reflected_side(study: Study, item: str) -> bool:
    return study.data(item).side == study.settings.reflected_side


def partners(study: Study) -> dict[str, str]:
    """For every landmark, its left-right partner or else itself."""
    known = study.landmarks
    return {
        id_: one.pair if one.pair in known and known[one.pair].pair == id_ else id_
        for id_, one in known.items()
    }


def curve_partners(study: Study) -> dict[str, tuple[str, int]]:
    """By name: the protocol's curve between the partners of a curve's ends, where there is one.

    With it comes 1, or -1 if it runs the other way. Curves with the same ends pair off in order.
    """
    partner = partners(study)
    between: dict[tuple[frozenset[str], bool], list[ProtocolCurve]] = {}
    for entry in study.protocol_curves.values():
        between.setdefault((frozenset(entry.ends), entry.closed), []).append(entry)
    found = {}
    for (ends, closed), entries in between.items():
        opposite = frozenset(partner.get(end, end) for end in ends)
        for entry, other in zip(entries, between.get((opposite, closed), ()), strict=False):
            is_forward = partner.get(entry.start, entry.start) == other.start
            found[entry.name] = (other.name, 1 if is_forward else -1)
    return found


def unpaired_curve_remarks(study: Study, curves: Iterable[str]) -> list[str]:
    """For a result in which these curves, by name, are on relabelled specimens."""
    tied = {entry.name for entry in study.protocol_curves.values()} - curve_partners(study).keys()
    if not (names := [quoted(name) for name in curves if name in tied]):
        return []
    return [
        f"There is no counterpart of {listed(names)} between the paired landmarks, so on "
        "relabelled specimens its points lie on the other side. Add one to the protocol."
    ]


def reflections(study: Study, cache: ItemCache[list[MarkedShape]] | None = None) -> Reflections:
    """A stated side comes first, and then what the marks show. `cache` is as for `mirror_images`.

    Reflecting a specimen reverses the handedness of its landmarks, and relabelling their pairs
    reverses it again. So pairs are relabelled unless the landmarks were a mirror image already.
    """
    partner, column = partners(study), {id_: n for n, id_ in enumerate(study.landmarks)}
    order = np.array([column[one] for one in partner.values()], dtype=np.int64)
    has_pairs = any(id_ != other for id_, other in partner.items())
    whole = study.whole or study
    side = study.settings.reflected_side
    stated = {item: own == side for item, own in stated_sides(whole).items()}
    found = mirror_images(whole if stated else study, cache)

    # The marks tell two sides apart, and the stated sides say which of them is to be reflected.
    telling = {i for i in found.told & stated.keys() if not (has_pairs and stated[i])}
    agreement = sum(1 if stated[item] == (item in found.items) else -1 for item in telling)
    chosen = {item for item, reflect in stated.items() if reflect}
    is_reversed = agreement < 0 and (found.items or found.told <= chosen)
    mirrored = found.told - found.items if is_reversed else found.items
    here = frozenset(study.items)
    return Reflections(
        items=here & (chosen | (mirrored - stated.keys())),
        relabelled=here & (chosen - mirrored) if has_pairs else frozenset(),
        order=order,
        contradicted=here & {item for item in telling if stated[item] != (item in mirrored)},
        found=found,
    )
