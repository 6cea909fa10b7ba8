"""Importing marks over ones that have been corrected in Mark."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from gcm_studio.model.records import Box, LandmarkMark, Record
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.imported_marks.originals import Mark, Original, histories, original_of
from gcm_studio.text import counted, listed


def is_original(data: ItemData, mark: LandmarkMark) -> bool:
    """Whether a file gives a mark as it was before it was edited."""
    history = histories(data).get(mark.key) if data.originals else None
    imported = history.imported if history else None
    return isinstance(imported, LandmarkMark) and imported.point == mark.point


def as_the_file_has_them(
    data: ItemData, present: list[Box], read: Sequence[Box], content: Callable[[Box], Hashable]
) -> list[Box]:
    """One set's boxes, in which each that the file gives as it was before an edit is like that.

    The file then brings nothing new for it, and the edit stays.
    """
    if not data.originals or not read:
        return present
    edited, boxes = histories(data), {box.key: box for box in present}
    unmatched = Counter(map(content, read)) - Counter(map(content, present))
    for key, history in edited.items():
        old = history.imported
        if not isinstance(old, Box) or not history.corrected or not unmatched[content(old)]:
            continue
        if (old.annotator, old.repeat) == (read[0].annotator, read[0].repeat):
            unmatched[content(old)] -= 1
            boxes[key] = old
    return list(boxes.values())


def account_for_corrections(
    before: Study, records: Iterable[Record], summary: list[str], warnings: list[str]
) -> list[Original]:
    """Report what an import does to corrections. Returns the originals that it renews."""
    edited = {
        key: history
        for item in before.items
        if before.data(item).originals
        for key, history in histories(before.data(item)).items()
    }
    if not edited:
        return []
    replacing = [one for one in records if isinstance(one, Mark) and one.key in edited]
    lost = [mark for mark in replacing if edited[mark.key].corrected]
    if lost:
        names = listed(dict.fromkeys(before.items[mark.item].name for mark in lost))
        warnings.append(
            f"Replaces {counted(len(lost), 'correction')} made in Mark, since the file has "
            f"changed there too: {names}."
        )
    if kept := sum(history.corrected for history in edited.values()) - len(lost):
        summary.append(f"Keeps {counted(kept, 'correction')} made in Mark.")
    return [original_of(m, old.editor) for m in replacing for old in edited[m.key].records]
