"""The subset that a user has chosen, kept up with the edits of its study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gcm_studio.model.fields import Condition, items_where
from gcm_studio.model.study import Study
from gcm_studio.text import counted, listed

NO_VALUE = "(none)"


@dataclass(frozen=True, eq=False)
class Subset:
    """Read and score `study`. Make changes from `whole`, which they may need all of."""

    whole: Study
    study: Study
    chosen: tuple[Condition, ...]  # also of fields that are gone, which an undo may bring back
    field_names: list[str]  # of `whole`

    @classmethod
    def of(cls, whole: Study, chosen: Iterable[Condition] = ()) -> "Subset":
        everything = cls(whole, whole, tuple(chosen), whole.field_names)
        if conditions := everything.conditions:
            return replace(everything, study=whole.subset(items_where(whole, conditions)))
        return everything

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those in force. With none, the subset is the whole study."""
        return tuple(one for one in self.chosen if one[0] in self.field_names)

    @property
    def is_empty(self) -> bool:
        return bool(self.whole.items) and not self.study.items

    def after(self, whole: Study) -> "Subset":
        """The same choice in a later study. Only an edit of fields or items reads them all."""
        earlier = self.whole
        touched = whole.touched_since(earlier)
        edited = [item for item in touched if whole.data(item).fields != earlier.data(item).fields]
        if not edited and whole.catalogue is earlier.catalogue:
            study = whole.subset_after(earlier, self.study, touched)
            return replace(self, whole=whole, study=study)
        names = self._renamed(whole, edited)
        return Subset.of(whole, ((names.get(name, name), value) for name, value in self.chosen))

    def rule(self) -> str:
        """Such as "split = train, val; side = left"."""
        values: dict[str, list[str]] = {}
        for name, value in self.conditions:
            values.setdefault(name, []).append(value or NO_VALUE)
        return "; ".join(f"{name} = {listed(some)}" for name, some in values.items())

    def count(self, noun: str = "") -> str:
        """Such as "20 of 100 images"."""
        every = counted(len(self.whole.items), noun or self.whole.item_noun)
        return f"{len(self.study.items):,} of {every}"

    def coverage(self, noun: str = "") -> str:
        """The sentence by which a result names its items. Empty for the whole study."""
        return f"Covers {self.count(noun)}: {self.rule()}." if self.conditions else ""

    def _renamed(self, whole: Study, edited: Sequence[str]) -> dict[str, str]:
        """The new name of each field whose values have all moved to a new field."""

        def values(study: Study, name: str) -> list[str | None]:
            return [study.data(item).fields.get(name) for item in edited]

        return {
            old: new
            for old in set(self.field_names) - set(whole.field_names)
            for new in set(whole.field_names) - set(self.field_names)
            if values(self.whole, old) == values(whole, new)
        }
