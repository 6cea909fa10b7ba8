"""Setting specimens' sides: by hand, from a field, or from the mirror images that were found."""

from collections import Counter
from collections.abc import Iterable, Mapping

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemSide, Record
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.items.field_changes import field_name
from gcm_studio.project.orientation.sides import OTHER_SIDE, SIDES, reflections
from gcm_studio.text import counted, listed, quoted

_WORDS = {
    "left": "l left lt lhs sin sinister sinistral links gauche izq izquierda izquierdo",
    "right": "r right rt rhs dex dext dexter dextral rechts droit droite der derecha derecho",
}
_MEANINGS = {word: side for side, words in _WORDS.items() for word in words.split()}


def side_named(text: str) -> str:
    """The side that a value plainly means, or "". A code such as 1 or D is not guessed.

    >>> side_named(" L "), side_named("Dex."), side_named("1")
    ('left', 'right', '')
    """
    return _MEANINGS.get(text.strip(" .").casefold(), "")


def checked_side(text: str) -> str:
    if side := side_named(text):
        return side
    raise StudioError(f"A side is left or right, not {quoted(text)}.")


def set_sides(study: Study, sides: Mapping[str, str], reflected: str = "") -> Change:
    """Give items a side, or take it off with "". `reflected` is the side to reflect from now on."""
    old = {item: study.data(item).side for item in sides}
    changed = {item: side for item, side in sides.items() if side != old[item]}
    put: list[Record] = [ItemSide(item, side) for item, side in changed.items() if side]
    delete = tuple(ItemSide(item, old[item]) for item, side in changed.items() if not side)
    if reflected and reflected != study.settings.reflected_side:
        put.append(setting("reflected_side", reflected))
    if len(changed) == 1:
        item = next(iter(changed))
        return Change(f"set the side of {study.items[item].name}", tuple(put), delete, item=item)
    return Change("set sides", tuple(put), delete)


def field_values(study: Study, field: str) -> list[str]:
    values = (study.data(item).fields.get(field) for item in study.items)
    return sorted({value for value in values if value})


def sides_from_field(study: Study, typed: str, meanings: Mapping[str, str]) -> dict[str, str]:
    """By item, for those whose value names a side. `meanings` gives the side of other values."""
    field = field_name(study, typed)
    if field not in study.field_names:
        known = f"There are {listed(study.field_names)}." if study.field_names else "Import some."
        raise StudioError(f"There is no field named {quoted(typed)}. {known}")
    values = field_values(study, field)
    if unknown := [quoted(value) for value in meanings if value not in values]:
        raise StudioError(
            f"No specimen's {field} is {listed(unknown)}. There are {listed(values)}."
        )
    read = {value: meanings.get(value, side_named(value)) for value in values}
    own = {item: read.get(study.data(item).fields.get(field, ""), "") for item in study.items}
    return {item: side for item, side in own.items() if side}


def sides_from_mirror_images(study: Study, mirrored_side: str) -> dict[str, str]:
    """By item, for those whose marks show a side: the mirror images have this one."""
    found = reflections(study).found
    if not found.items:
        raise StudioError("No specimen's marks are a mirror image of the others'.")
    return {
        item: mirrored_side if item in found.items else OTHER_SIDE[mirrored_side]
        for item in study.items
        if item in found.told
    }


def side_counts(sides: Iterable[str]) -> str:
    """In words.

    >>> side_counts(["left", "", "left"])
    '2 left, 0 right, 1 specimen with no side'
    """
    counts = Counter(sides)
    parts = [f"{counts[side]:,} {side}" for side in SIDES]
    if counts[""]:
        parts.append(f"{counted(counts[''], 'specimen')} with no side")
    return ", ".join(parts)
