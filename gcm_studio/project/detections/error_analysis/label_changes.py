"""The labels before any correction, and what the corrections changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.records import OriginalBox
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.scores import BoxScores, score_boxes
from gcm_studio.project.imported_marks.originals import with_imported_boxes


@dataclass(frozen=True)
class LabelChange:
    """One true box that differs from the original labels. A side that has no box is None."""

    image: str
    change: str  # added, removed, or any of relabelled, moved and flagged
    old_class: str | None
    new_class: str | None
    old_box: Corners | None
    new_box: Corners | None
    old_flags: str
    new_flags: str
    reviewer: str
    reason: str


def original_study(study: Study) -> Study:
    """The study with no correction on any box, whether made in Review or in Mark."""
    corrected = {
        item: with_imported_boxes(data).before_box_corrections
        for item, data in study.by_item.items()
        if data.box_corrections or data.originals
    }
    return replace(study, by_item={**study.by_item, **corrected}) if corrected else study


def original_scores(scores: BoxScores, last: BoxScores | None = None) -> BoxScores:
    """The same run against the original labels. `last`, an earlier answer, makes it sooner."""
    study = original_study(scores.study)
    if study is scores.study:
        return scores
    if last is None or not last.is_like(scores):
        last = scores
    return score_boxes(study, scores.joined.run, scores.scoring, last)


def label_changes(study: Study) -> list[LabelChange]:
    original = original_study(study)
    return [
        _correction(study, item, old, new, change)
        for item in study.items
        if study.data(item) is not original.data(item)
        for old, new in _paired(box_truth(original, item).boxes, box_truth(study, item).boxes)
        if (change := _change(old, new))
    ]


def count_corrections(original: BoxScores, now: BoxScores) -> int:
    """How many `label_changes` there are, from truths that are already worked out."""
    corrected = now.study.touched_since(original.study) & now.truths.keys()
    boxes = ((original.truths[item].boxes, now.truths[item].boxes) for item in corrected)
    return sum(bool(_change(*pair)) for both in boxes for pair in _paired(*both))


def _paired(
    before: tuple[TrueBox, ...], after: tuple[TrueBox, ...]
) -> Iterator[tuple[TrueBox | None, TrueBox | None]]:
    """Two true boxes are one object if someone's box stands behind both."""
    left = dict(enumerate(before))
    place_of = {member: place for place, box in left.items() for member in box.members}
    for new in after:
        places = [place_of[member] for member in new.members if place_of.get(member) in left]
        yield (left.pop(min(places)) if places else None), new
    yield from ((old, None) for old in left.values())


def _flags(box: TrueBox | None) -> str:
    flags = {"difficult": box.difficult, "crowd": box.crowd} if box else {}
    return " ".join(name for name, is_set in flags.items() if is_set)


def _change(old: TrueBox | None, new: TrueBox | None) -> str:
    if old is None or new is None:
        return "added" if new else "removed"
    if old == new:
        return ""
    differs = {
        "relabelled": old.label != new.label,
        "moved": old.corners != new.corners,
        "flagged": _flags(old) != _flags(new),
    }
    return " and ".join(word for word, does in differs.items() if does)


def _correction(
    study: Study, item: str, old: TrueBox | None, new: TrueBox | None, change: str
) -> LabelChange:
    def name(box: TrueBox | None) -> str | None:
        if box is None:
            return None
        return study.classes[box.label].name if box.label in study.classes else box.label

    members = set(old.members if old else ())
    corrections = [
        correction
        for correction in study.data(item).box_corrections
        if members.intersection(correction.set_aside) or (new and new.correction == correction)
    ]
    reviewers = [correction.reviewer for correction in corrections]
    behind = members.union(new.members if new else ())
    originals = study.data(item).all(OriginalBox)
    reviewers += sorted(original.editor for original in originals if original.id in behind)
    return LabelChange(
        study.items[item].name,
        change,
        old_class=name(old),
        new_class=name(new),
        old_box=old.corners if old else None,
        new_box=new.corners if new else None,
        old_flags=_flags(old),
        new_flags=_flags(new),
        reviewer="; ".join(dict.fromkeys(reviewers)),
        reason="; ".join(
            dict.fromkeys(correction.reason for correction in corrections if correction.reason)
        ),
    )
