"""Keeps an image and its specimens in step: link, size, scale, name and fields.

Each specimen stores its own copies, so that every reader of items, and a pack, finds them there.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import SPLIT, Item, ItemField, Record, Region
from gcm_studio.model.study import Study
from gcm_studio.text import listed, quoted

OF_THE_IMAGE = ("image", "width", "height", "scale")

_Fields = Mapping[str, Mapping[str, ItemField | None]]  # by item and name; None is deleted


def with_specimens_following(study: Study, change: Change) -> Change:
    """The change, with what it means for the other items of the same images. Raises StudioError."""
    regions = [record for record in change.put if isinstance(record, Region)]
    if not (study.regions or regions):
        return change
    items = {record.id: record for record in change.put if isinstance(record, Item)}
    fields: defaultdict[str, dict[str, ItemField | None]] = defaultdict(dict)
    for records, is_put in ((change.delete, False), (change.put, True)):
        for field in (record for record in records if isinstance(record, ItemField)):
            fields[field.item][field.name] = field if is_put else None
    added: defaultdict[str, list[str]] = defaultdict(list)
    for region in (region for region in regions if region.item not in study.items):
        added[region.image].append(region.item)
    edited = (study.regions[id].image if id in study.regions else id for id in (*items, *fields))
    put: list[Record] = []
    delete: list[Record] = []
    for image in dict.fromkeys([*edited, *added]):
        specimens = [*study.specimens_on.get(image, ()), *added.get(image, ())]
        if not specimens or (image not in study.items and image not in items):
            continue
        put += _items(study, items, image, specimens)
        for old, new in _fields(study, fields, image, specimens):
            put += [new] if new else []
            delete += [old] if old and not new else []
    return replace(change, put=(*change.put, *put), delete=(*change.delete, *delete))


def _items(
    study: Study, given: Mapping[str, Item], image: str, specimens: Sequence[str]
) -> Iterator[Item]:
    """What is changed on one of an image's items holds for those that were not given their own."""
    after = {id: given.get(id) or study.items[id] for id in (image, *specimens)}
    changed = {
        id: {
            name: getattr(item, name)
            for name in OF_THE_IMAGE
            if getattr(item, name) != getattr(study.items.get(id, item), name)
        }
        for id, item in after.items()
    }
    shared = {name: value for own in reversed(changed.values()) for name, value in own.items()}
    old_name = study.items.get(image, after[image]).name
    for id, item in after.items():
        new = structs.replace(item, **shared | changed[id])
        if id not in given and id != image and item.name.startswith(f"{old_name} "):
            new = structs.replace(new, name=after[image].name + item.name.removeprefix(old_name))
        if new != item:
            yield new


def _fields(
    study: Study, given: _Fields, image: str, specimens: Sequence[str]
) -> Iterator[tuple[ItemField | None, ItemField | None]]:
    """Each field that follows, before and after. A specimen keeps a value of its own."""
    before = {field.name: field for field in study.data(image).all(ItemField)}
    changed = dict(given.get(image, {}))
    splits = [given[id][SPLIT] for id in (image, *specimens) if SPLIT in given.get(id, {})]
    if len(values := {split.value for split in splits if split}) > 1:
        which = quoted(study.items[image].name) if image in study.items else "an image"
        raise StudioError(
            f"The specimens on {which} share one split, so they cannot be in "
            f"{listed(sorted(values))}."
        )
    if splits:
        changed[SPLIT] = next(filter(None, splits), None)
    for id in (image, *specimens):
        data = study.removed_data.get(id) or study.data(id)
        own = {field.name: field for field in data.all(ItemField)}
        is_new = id not in study.items
        for name, field in ({**before, **changed} if is_new else changed).items():
            old, inherited = own.get(name), study.data(image).fields.get(name)
            is_its_own = old is not None and old.value != inherited and name != SPLIT
            new = field and structs.replace(field, item=id)
            if not (is_its_own or name in given.get(id, {}) or new == old):
                yield old, new
