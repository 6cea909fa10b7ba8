"""A result for each item, computed on demand and again only after the item has changed."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.model.study import Study

T = TypeVar("T")


class ItemCache(Generic[T]):
    """`compute` may depend only on the item's own data and the catalogue."""

    def __init__(self, compute: Callable[[Study, str], T]) -> None:
        self._compute = compute
        self._known: dict[str, tuple[object, T]] = {}

    def get(self, study: Study, item: str) -> T:
        inputs = (study.data(item), study.catalogue)
        if item not in self._known or self._known[item][0] != inputs:
            self._known[item] = (inputs, self._compute(study, item))
        return self._known[item][1]

    def all(self, study: Study) -> Iterator[T]:
        return (self.get(study, item) for item in yielding_to_gui(study.items))
