"""One annotator's records, counted in words."""

from collections import Counter
from collections.abc import Collection

from gcm_studio.model.records import (
    Box,
    CommentDone,
    Finished,
    ItemRecord,
    LandmarkMark,
    PreLabel,
    Trace,
)
from gcm_studio.text import counted

_NOUNS = {LandmarkMark: "landmark mark", Trace: "trace", Box: "box"}


def count_marks(records: Collection[ItemRecord], item_noun: str) -> str:
    """
    >>> count_marks([LandmarkMark("a", "ana", "tip"), Finished("b", "ana")], "specimen")
    '1 landmark mark on 2 specimens'
    """
    kinds = Counter(map(type, records))
    parts = [counted(kinds[kind], noun) for kind, noun in _NOUNS.items() if kinds[kind]]
    items = len({record.item for record in records if not isinstance(record, PreLabel)})
    waiting = {one.item for one in records if isinstance(one, PreLabel) and not one.rejected}
    remarks = []
    if accepted := sum(isinstance(one, Box) and bool(one.proposed_by) for one in records):
        remarks.append(f"{accepted:,} accepted from pre-labels")
    if kinds[CommentDone]:
        remarks.append(f"{counted(kinds[CommentDone], 'comment')} done")
    if waiting:
        remarks.append(f"edited proposals on {counted(len(waiting), item_noun)} are not accepted")
    remark = f" ({'; '.join(remarks)})" if remarks else ""
    if kinds[Finished] and not parts:
        return f"{counted(items, item_noun)} finished{remark}"
    return f"{' and '.join(parts) or 'no marks'} on {counted(items, item_noun)}{remark}"
