"""Stores the fields that an import has gathered, and reports what is new or replaced."""

from collections import Counter, defaultdict

from gcm_studio.model.records import SPLIT, ItemField
from gcm_studio.project.importing.draft import Draft
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, counted, listed, plain_name, quoted


def store_fields(draft: Draft) -> None:
    """Put the values that `Draft.give_fields` was given so far. An empty one changes nothing."""
    given, draft.given_fields = draft.given_fields, []
    if not given:
        return
    study = draft.study
    spellings = {name.casefold(): name for name in (SPLIT, *reversed(study.field_names))}
    orders = {r.name: r.order for data in study.by_item.values() for r in data.all(ItemField)}
    values: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by field, then by item
    disputed: defaultdict[str, list[str]] = defaultdict(list)
    for item, fields in cancellable(given):
        for written, text in fields.items():
            name, value = plain_name(as_text(written)), as_text(text).strip()
            if name and value:
                name = spellings.setdefault(name.casefold(), name)
                if values[name].setdefault(item, value) != value:
                    disputed[name].append(study.items_and_guides[item].name)
    for name, by_item in values.items():
        order = orders.setdefault(name, max(orders.values(), default=-1) + 1)
        old = {item: study.data(item).fields.get(name) for item in by_item}
        changed = {item: value for item, value in by_item.items() if value != old[item]}
        draft.put(ItemField(item, name, value, order) for item, value in changed.items())
        if changed:
            title = "The field" if name in study.field_names else "New field"
            uses = (f"{value} ({n:,})" for value, n in Counter(changed.values()).items())
            on = counted(len(changed), study.item_noun)
            draft.summary.append(f"{title} {quoted(name)} on {on}: {listed(uses, 4)}.")
        if replaced := [
            f"{study.items_and_guides[item].name} ({old[item]} by {value})"
            for item, value in changed.items()
            if old[item]
        ]:
            draft.warnings.append(
                f"Replaces {counted(len(replaced), 'value')} of the field {quoted(name)}: "
                f"{listed(replaced, 4)}."
            )
    for name, items in disputed.items():
        draft.warnings.append(
            f"The files give several values of the field {quoted(name)}, and the first is kept, "
            f"for {listed(dict.fromkeys(items))}."
        )
