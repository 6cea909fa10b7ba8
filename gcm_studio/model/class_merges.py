"""What merged classes count as. Boxes stay stored as made, since each is its annotator's own."""

from collections.abc import Container, Iterable, Mapping

from msgspec.structs import replace

from gcm_studio.model.records import Box, BoxCorrection, ClassMerge, OriginalBox, PreLabel, Record


def final_classes(merges: Iterable[ClassMerge], known: Container[str]) -> dict[str, str]:
    """Where each chain of merges ends. In a ring, which colleagues can make, the least id stays.

    >>> final_classes([ClassMerge("c", "b"), ClassMerge("b", "a"), ClassMerge("a", "b")], "abc")
    {'c': 'a', 'b': 'a'}
    """
    into = {one.label: one.into for one in merges if one.label in known and one.into in known}
    ends: dict[str, str] = {}
    for start in into:
        path: dict[str, int] = {}
        label = start
        while label in into and label not in ends and label not in path:
            path[label] = len(path)
            label = into[label]
        end = min(list(path)[path[label] :]) if label in path else ends.get(label, label)
        ends |= dict.fromkeys(path, end)
    return {label: end for label, end in ends.items() if label != end}


def relabelled(record: Record, merges: Mapping[str, str]) -> Record | None:
    """The record under the class that its own was merged into. None if it names no merged class."""
    if isinstance(record, Box | OriginalBox | BoxCorrection):
        return replace(record, label=merges[record.label]) if record.label in merges else None
    if isinstance(record, PreLabel):
        label, detected = record.label, record.detected_label
        if label in merges or detected in merges:
            now, then = merges.get(label, label), merges.get(detected, detected)
            return replace(record, label=now, detected_label=then)
    return None
