"""Sides as a command asks for them, by names, and as it lists them."""

from collections.abc import Sequence
from dataclasses import dataclass

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.study import Study
from gcm_studio.project.orientation.mirror_images import MOST_NAMED
from gcm_studio.project.orientation.side_changes import (
    checked_side,
    set_sides,
    side_counts,
    sides_from_field,
    sides_from_mirror_images,
)
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.orientation.y_direction import names_in_order
from gcm_studio.text import counted, listed, quoted


@dataclass(frozen=True)
class SideRequest:
    """Later sources overrule earlier ones: all, the mirror images, and then a field or names."""

    left: Sequence[str] = ()  # specimens or, with a field, its values
    right: Sequence[str] = ()
    field: str | None = None
    mirror_images: str | None = None  # their side
    every: str | None = None  # a side for all, or "none"
    reflect: str | None = None

    def change(self, study: Study) -> tuple[Change, list[str]]:
        """The change, and warnings. Raises StudioError."""
        if both := set(self.left) & set(self.right):
            raise StudioError(f"{listed(sorted(both))} cannot be both left and right.")
        named = dict.fromkeys(self.left, "left") | dict.fromkeys(self.right, "right")
        sides: dict[str, str] = {}
        warnings = []
        if self.every is not None:
            side = "" if self.every.casefold() == "none" else checked_side(self.every)
            sides |= dict.fromkeys(study.items, side)
        if self.mirror_images is not None:
            sides |= sides_from_mirror_images(study, checked_side(self.mirror_images))
        if self.field is None:
            sides |= _by_name(study, named)
        else:
            if not (read := sides_from_field(study, self.field, named)):
                raise StudioError(
                    f"No value of {quoted(self.field)} names a side. "
                    "Give those that do with --left and --right."
                )
            if unread := study.items.keys() - read.keys():
                names = names_in_order(study, unread)
                warnings.append(f"{quoted(self.field)} gives no side to {names}.")
            sides |= read
        reflected = "" if self.reflect is None else checked_side(self.reflect)
        return set_sides(study, sides, reflected), warnings


def _by_name(study: Study, named: dict[str, str]) -> dict[str, str]:
    items = list(study.items.values())
    matches = dict(zip(named, match_items(list(named), items).tolist(), strict=True))
    if unknown := [quoted(name) for name, match in matches.items() if match < 0]:
        raise StudioError(f"No specimen is named {listed(unknown)}.")
    return {items[match].id: named[name] for name, match in matches.items()}


def describe_sides(study: Study) -> tuple[dict[str, object], list[str]]:
    """For JSON, and in words."""
    found, side = reflections(study), study.settings.reflected_side
    specimens = [
        {
            "name": item.name,
            "side": study.data(id_).side or None,
            "reflected": id_ in found.items,
            "relabelled": id_ in found.relabelled,
        }
        for id_, item in study.items.items()
    ]
    lines = [f"{side_counts(study.data(item).side for item in study.items)}."]
    names = f": {names_in_order(study, found.items, MOST_NAMED)}" if found.items else ""
    lines.append(f"The {side} side is reflected, {counted(len(found.items), 'specimen')}{names}.")
    lines += found.remarks(study, set(study.items))
    return {"reflected_side": side, "specimens": specimens}, lines
