"""The subset that a user has chosen, kept up with the edits of its study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gcm_studio.model.fields import SELECTED, Condition, items_where
from gcm_studio.model.study import Study
from gcm_studio.project.items.subsets import as_chosen


@dataclass(frozen=True, eq=False)
class LiveSubset:
    """Read and score `study`. Make changes from `whole`, which they may need all of."""

    whole: Study
    study: Study  # `whole` itself while no condition is in force
    chosen: tuple[Condition, ...]  # also of fields that are gone, which an undo may bring back
    field_names: list[str]  # of `whole`

    @classmethod
    def of(cls, whole: Study, chosen: Iterable[Condition] = ()) -> "LiveSubset":
        chosen, study = tuple(chosen), whole
        known = {SELECTED, *whole.field_names}
        if conditions := [one for one in chosen if one[0] in known]:
            study = as_chosen(whole.subset(items_where(whole, conditions)), conditions)
        return cls(whole, study, chosen, whole.field_names)

    def after(self, whole: Study) -> "LiveSubset":
        """The same choice in a later study. After a mark, only the marked item is read."""
        earlier = self.whole
        touched = whole.touched_since(earlier)
        edited = [item for item in touched if whole.data(item).fields != earlier.data(item).fields]
        if (
            edited
            or whole.catalogue is not earlier.catalogue
            or whole.stored_runs is not earlier.stored_runs
            or whole.conflicts != earlier.conflicts
        ):
            names = self._renamed(whole, edited)
            return self.of(whole, ((names.get(name, name), value) for name, value in self.chosen))
        study = whole if self.study is earlier else self.study.with_data_of(whole, touched)
        return replace(self, whole=whole, study=study)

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
