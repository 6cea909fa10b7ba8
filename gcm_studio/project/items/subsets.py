"""The subset that `--where FIELD=VALUE` asks for, and the groups of `--by FIELD`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.fields import SELECTED, Condition, items_by_value, items_where
from gcm_studio.model.records import SPLIT, ItemField
from gcm_studio.model.runs import Run
from gcm_studio.model.splits import same_split, splits_of
from gcm_studio.model.study import Study, TaskName
from gcm_studio.text import counted, listed, plain_name, quoted

Where = str | Iterable[str] | Mapping[str, object] | None
"""Texts of the form FIELD=VALUE or, by field, a value or a list of values."""


def written_conditions(where: Where) -> tuple[str, ...]:
    """
    >>> written_conditions({"split": ["val", "test"], "year": 2021})
    ('split=val', 'split=test', 'year=2021')
    """
    if isinstance(where, Mapping):
        return tuple(
            f"{name}={'' if value is None else value}"
            for name, given in where.items()
            for value in (given if isinstance(given, list | tuple | set) else [given])
        )
    return (where,) if isinstance(where, str) else tuple(map(str, where or ()))


def conditions_in(study: Study, where: Where) -> list[Condition]:
    """The conditions as the study spells them. Raises StudioError unless some item meets them."""
    conditions = []
    for text in written_conditions(where):
        known = (name for name in study.field_names if "=" in name and text.startswith(f"{name}="))
        written = next(known, text.partition("=")[0])
        if written == text:
            raise StudioError(
                f"A subset is written FIELD=VALUE, not {quoted(text)}. {_known_fields(study)}"
            )
        name = field_named(study, written)
        conditions.append((name, _value_named(study, name, text[len(written) + 1 :].strip())))
    if conditions and not items_where(study, conditions):
        raise StudioError(f"No {study.item_noun} has {described(conditions)}.")
    return conditions


def field_named(study: Study, written: str) -> str:
    """A field of the study, in any letter case. Raises StudioError."""
    alike = [name for name in study.field_names if _loose(name) == _loose(written)]
    if not alike:
        raise StudioError(f"There is no field {quoted(written)}. {_known_fields(study)}")
    return written if written in alike else alike[0]


def _value_named(study: Study, name: str, written: str) -> str:
    values = items_by_value(study, name)
    if written in values or not written:
        return written
    alike = [value for value in values if _loose(value) == _loose(written)]
    if not alike and name == SPLIT:
        alike = [value for value in values if same_split(value, written)]
    if len(alike) != 1:
        raise StudioError(
            f"No {study.item_noun} has {quoted(written)} in the field {quoted(name)}. "
            f"Its values: {listed(filter(None, values), 30)}."
        )
    return alike[0]


def _loose(text: str) -> str:
    return plain_name(text).casefold()


def _known_fields(study: Study) -> str:
    if not study.field_names:
        return "This project has no fields. Import a table of them, or a data set with splits."
    return f"The fields: {listed(study.field_names, 30)}."


def described(conditions: Iterable[Condition]) -> str:
    """
    >>> described([("split", "val"), ("split", "test"), ("side", "")])
    'split=val or split=test, and no side'
    """
    by_field: dict[str, dict[str, None]] = {}
    for name, value in conditions:
        text = f"{name}={value}" if value else f"no {name}"
        by_field.setdefault(name, {})["a place in the lasso" if name == SELECTED else text] = None
    return ", and ".join(" or ".join(texts) for texts in by_field.values())


def subset_where(study: Study, where: Where, task: TaskName | None = None) -> Study:
    """The study of the items, or of a task's items, that meet the conditions."""
    study = study.for_task(task) if task else study
    study = with_folder_splits(study) if where else study
    conditions = conditions_in(study, where)
    return _meeting(study, conditions) if conditions else study


def subsets_by(study: Study, field: str) -> dict[str, Study]:
    """A subset for each value of a field. That of the items with no value is under ""."""
    study = with_folder_splits(study)
    name = field_named(study, field)
    return {value: _meeting(study, [(name, value)]) for value in items_by_value(study, name)}


def with_folder_splits(study: Study) -> Study:
    """The study with the splits that its images' folders give, if it stores none."""
    if SPLIT in study.field_names or (study.item_noun != "image" and not study.regions):
        return study
    order = len(study.field_names)
    fields = [ItemField(id, SPLIT, split, order) for id, split in splits_of(study).items() if split]
    return study.with_records({field.key: field for field in fields})


def as_chosen(study: Study, conditions: Sequence[Condition] = ()) -> Study:
    """The study as a subset that the user has chosen, even if it has all the items."""
    size = study.whole_size or len(study.items)
    return replace(study, whole_size=size, conditions=(*study.conditions, *conditions))


def _meeting(study: Study, conditions: Sequence[Condition]) -> Study:
    named = {name for name, _ in conditions}
    others = [each for each in study.conditions if each[0] not in named]
    subset = replace(study.subset(items_where(study, conditions)), conditions=tuple(others))
    return as_chosen(subset, conditions)


def lost_results(whole: Study, subset: Study, run: Run) -> list[str]:
    """A warning, if a run made on a subset replaces one that had results on other items."""
    earlier = whole.runs(type(run)).get(run.name)
    lost = (whole.items.keys() - subset.items.keys()) & set(earlier.items if earlier else ())
    if not lost:
        return []
    outside = counted(len(lost), whole.item_noun)
    return [f"The run {quoted(run.name)} no longer has results on {outside} outside the subset."]


def subset_notes(study: Study) -> list[str]:
    """A sentence that says which items a subset holds. None for a whole project."""
    if not study.conditions and len(study.items) >= study.whole_size:
        return []
    is_mixed = not study.items.keys().isdisjoint(study.specimens_on)
    parts = [study.for_task("boxes"), study.for_task("landmarks")] if is_mixed else [study]
    share = " and ".join(
        f"{len(part.items):,} of {counted(part.whole_size, part.item_noun)}" for part in parts
    )
    if study.conditions:
        return [f"Covers {share}: those with {described(study.conditions)}."]
    return [f"Covers {share}: {listed((item.name for item in study.items.values()), 3)}."]
