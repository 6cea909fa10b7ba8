"""Changes to the fields of items. Each takes the whole study, never a subset."""

from collections.abc import Mapping

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import SPLIT, ItemField
from gcm_studio.model.study import Study
from gcm_studio.text import plain_name, quoted


def field_name(study: Study, typed: str) -> str:
    """The field that a typed name means, whatever its case, or else a new one's name."""
    name = plain_name(typed)
    if not name:
        raise StudioError("Type the field's name.")
    if "=" in name:
        raise StudioError("A field's name cannot hold “=”, which parts it from a value in --where.")
    if name.casefold() == "item":
        raise StudioError("“item” heads the column of names in exports. Choose another name.")
    known = (*study.field_names, SPLIT)
    return next((one for one in known if one.casefold() == name.casefold()), name)


def set_fields(study: Study, values: Mapping[str, Mapping[str, str]]) -> Change:
    """Give items values, by field and then by item. An empty value takes the field off its item."""
    orders = {record.name: record.order for record in _records(study)}
    put: list[ItemField] = []
    delete: list[ItemField] = []
    for name, by_item in values.items():
        order = orders.setdefault(name, max(orders.values(), default=-1) + 1)
        for item, typed in by_item.items():
            old, new = study.data(item).fields.get(name, ""), typed.strip()
            if item in study.items and new != old:
                (put if new else delete).append(ItemField(item, name, new or old, order))
    return Change(f"set {', '.join(values)}", tuple(put), tuple(delete))


def rename_field(study: Study, old: str, typed: str) -> Change:
    new = field_name(study, typed)
    if new == old != SPLIT:
        new = plain_name(typed)  # only its case changes, if anything
    if new != old and new in study.field_names:
        raise StudioError(f"There is already a field named {quoted(new)}.")
    records = tuple(one for one in _records(study) if one.name == old != new)
    renamed = tuple(replace(record, name=new) for record in records)
    return Change(f"rename the field {old}", renamed, records)


def delete_field(study: Study, name: str) -> Change:
    records = tuple(record for record in _records(study) if record.name == name)
    return Change(f"delete the field {name}", delete=records)


def _records(study: Study) -> list[ItemField]:
    return [record for item in study.items for record in study.data(item).all(ItemField)]
