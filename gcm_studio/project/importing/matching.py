"""Which of a project's items, landmarks or classes the names in a file mean."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic, TypeVar

from gcm_studio.model.name_matching import before_upload, path_parts
from gcm_studio.model.records import BoxClass, Item, Landmark
from gcm_studio.text import as_text

Named = TypeVar("Named", Item, Landmark, BoxClass)
_Parts = tuple[str, ...]


class NameIndex(Generic[Named]):
    """Records of one kind by name. A look-up costs the same however many there are."""

    def __init__(self, records: Iterable[Named] = ()) -> None:
        self.records: dict[str, Named] = {}  # by id
        self.next_order = 0
        self._by_name: dict[str, str] = {}
        self._are_items = False
        self._unindexed: list[Named] = []  # most imports match every name exactly
        self._whole: defaultdict[_Parts, list[str]] = defaultdict(list)
        self._endings: defaultdict[_Parts, list[str]] = defaultdict(list)
        for record in records:
            self.put(record)

    def put(self, record: Named) -> None:
        """A new record, or a new state of one under the same name."""
        if record.id not in self.records:
            self._by_name.setdefault(record.name, record.id)
            self._unindexed.append(record)
            self._are_items = isinstance(record, Item)
            self.next_order = max(self.next_order, record.order + 1)
        self.records[record.id] = record

    def match(self, names: Iterable[str]) -> dict[str, Named]:
        """The record of each name that has one. No two names share a record.

        A name means the first record that has it, or that had it at first. Failing that, letter
        case is ignored, as are an item's folders and image suffix, where that is unambiguous.
        """
        wanted = {name: as_text(name) for name in names}
        ids = {name: self._by_name[text] for name, text in wanted.items() if text in self._by_name}
        used = set(ids.values())
        for name, text in wanted.items():
            if name not in ids and text in self.records and text not in used:
                ids[name] = text
                used.add(text)
        likely = {}
        for name, text in wanted.items():
            if name not in ids and len(used) < len(self.records):
                fitting = list(islice((id for id in self._alike(text) if id not in used), 2))
                if len(fitting) == 1:
                    likely[name] = fitting[0]
        claims = Counter(likely.values())
        ids |= {name: id for name, id in likely.items() if claims[id] == 1}
        return {name: self.records[id] for name, id in ids.items()}

    def _alike(self, name: str) -> Iterator[str]:
        """The records whose path ends as the name's does, as far as the shorter goes."""
        while self._unindexed:
            record = self._unindexed.pop()
            whole, *shorter = _endings(record.name, self._are_items)
            self._whole[whole].append(record.id)
            for ending in shorter:
                self._endings[ending].append(record.id)
        endings = _endings(name, self._are_items)
        yield from self._endings.get(endings[0], ())
        for ending in endings:
            yield from self._whole.get(ending, ())


def match_names(names: Iterable[str], records: Iterable[Named]) -> dict[str, Named]:
    return NameIndex(records).match(names)


def by_source_id(records: Sequence[Item | BoxClass]) -> dict[str, str]:
    """Record ids by the ids of their source files, without those that several share."""
    claims = Counter(record.source_id for record in records)
    return {r.source_id: r.id for r in records if r.source_id and claims[r.source_id] == 1}


def _endings(name: str, is_item: bool) -> list[_Parts]:
    """
    >>> _endings("Day 1/A.png", is_item=True)
    [('day 1', 'a'), ('a',)]
    """
    # macOS spells the accents of file names differently from the text of files.
    loose = unicodedata.normalize("NFKC", name).casefold()
    parts = tuple(path_parts(loose)) if is_item else (loose,)
    endings = [parts[start:] for start in range(len(parts))]
    plain = before_upload(parts[-1]) if is_item else parts[-1]
    return endings if plain == parts[-1] else [*endings, (plain,)]
