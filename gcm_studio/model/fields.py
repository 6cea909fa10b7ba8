"""Subsets of a study, chosen by the values of its items' fields."""

from collections import defaultdict
from collections.abc import Iterable

from gcm_studio.model.study import Study

Condition = tuple[str, str]
"""A field's name and a value. An empty value means the items that lack the field."""

SELECTED = ""
"""In place of a field's name, which is never empty: the value is the id of a selected item."""


def items_where(study: Study, conditions: Iterable[Condition]) -> list[str]:
    """The ids of the items that have, for every field named, one of its given values."""
    allowed: defaultdict[str, set[str]] = defaultdict(set)
    for name, value in conditions:
        allowed[name].add(value)
    selected = allowed.pop(SELECTED, study.items)
    return [
        item
        for item in study.items
        if item in selected
        and all(study.data(item).fields.get(name, "") in values for name, values in allowed.items())
    ]


def items_by_value(study: Study, name: str) -> dict[str, list[str]]:
    """Item ids by their value of one field, in order of appearance. Those without are under ""."""
    groups: dict[str, list[str]] = {}
    for item in study.items:
        groups.setdefault(study.data(item).fields.get(name, ""), []).append(item)
    return groups
