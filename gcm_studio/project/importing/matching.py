"""Which of a project's items, landmarks or classes the names in a file mean."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from gcm_studio.formats.naming import path_parts
from gcm_studio.model.records import BoxClass, Item, Landmark

Named = TypeVar("Named", Item, Landmark, BoxClass)


def match_names(names: Iterable[str], records: Sequence[Named]) -> dict[str, Named]:
    """The record of each name that has one. No two names share a record.

    A name means the record that has it, or that had it at first. Failing that, letter case is
    ignored, as are an item's folders and image suffix, where that leaves no doubt.
    """
    wanted = list(dict.fromkeys(names))
    by_name = {record.name: record for record in reversed(records)}
    found = {name: by_name[name] for name in wanted if name in by_name}
    used = {record.id for record in found.values()}
    free = {record.id: record for record in records if record.id not in used}
    found |= {name: free.pop(name) for name in wanted if name not in found and name in free}

    are_items = bool(records) and isinstance(records[0], Item)
    by_ending: defaultdict[str, list[tuple[list[str], Named]]] = defaultdict(list)
    for record in free.values():
        parts = _parts(record.name, are_items)
        by_ending[parts[-1]].append((parts, record))
    likely = {}
    for name in wanted:
        if name not in found and by_ending:
            parts = _parts(name, are_items)
            fitting = [
                r for theirs, r in by_ending.get(parts[-1], ()) if _ends_alike(parts, theirs)
            ]
            if len(fitting) == 1:
                likely[name] = fitting[0]
    claims = Counter(record.id for record in likely.values())
    return found | {name: record for name, record in likely.items() if claims[record.id] == 1}


def by_source_id(records: Sequence[Item | BoxClass]) -> dict[str, str]:
    """Record ids by the ids of their source files, without those that several share."""
    claims = Counter(record.source_id for record in records)
    return {r.source_id: r.id for r in records if r.source_id and claims[r.source_id] == 1}


def _parts(name: str, is_item: bool) -> list[str]:
    # macOS spells the accents of file names differently from the text of files.
    loose = unicodedata.normalize("NFKC", name).casefold()
    return path_parts(loose) if is_item else [loose]


def _ends_alike(a: list[str], b: list[str]) -> bool:
    shared = min(len(a), len(b))
    return a[-shared:] == b[-shared:]
