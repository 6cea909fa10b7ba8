"""The labels before any ruling, what the rulings changed, and the export of both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.headers import CORNERS
from gcm_studio.formats.table_writing import table_bytes
from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.box_consensus import TrueBox
from gcm_studio.model.study import Study
from gcm_studio.project.box_scores import BoxScores, score_boxes
from gcm_studio.project.box_truth import box_truth
from gcm_studio.project.exporting import ExportFormat, export, export_choices
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.folder import reason


@dataclass(frozen=True)
class Correction:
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
    """The study with no ruling on any box."""
    ruled = {item: d.before_box_rulings for item, d in study.by_item.items() if d.box_rulings}
    return replace(study, by_item={**study.by_item, **ruled}) if ruled else study


def original_scores(scores: BoxScores, last: BoxScores | None = None) -> BoxScores:
    """The same run against the original labels. `last`, an earlier answer, makes it sooner."""
    study = original_study(scores.study)
    if study is scores.study:
        return scores
    if last is None or not last.is_like(scores):
        last = scores
    return score_boxes(study, scores.joined.run, scores.scoring, last)


def corrections(study: Study) -> list[Correction]:
    original = original_study(study)
    return [
        _correction(study, item, old, new, change)
        for item in study.items
        if study.data(item).box_rulings
        for old, new in _paired(box_truth(original, item).boxes, box_truth(study, item).boxes)
        if (change := _change(old, new))
    ]


def count_corrections(original: BoxScores, now: BoxScores) -> int:
    """How many `corrections` there are, from truths that are already worked out."""
    ruled = now.study.touched_since(original.study) & now.truths.keys()
    boxes = ((original.truths[item].boxes, now.truths[item].boxes) for item in ruled)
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
) -> Correction:
    def name(box: TrueBox | None) -> str | None:
        if box is None:
            return None
        return study.classes[box.label].name if box.label in study.classes else box.label

    members = set(old.members if old else ())
    rulings = [
        ruling
        for ruling in study.data(item).box_rulings
        if members.intersection(ruling.set_aside) or (new and new.ruling == ruling)
    ]
    return Correction(
        study.items[item].name,
        change,
        old_class=name(old),
        new_class=name(new),
        old_box=old.corners if old else None,
        new_box=new.corners if new else None,
        old_flags=_flags(old),
        new_flags=_flags(new),
        reviewer="; ".join(dict.fromkeys(ruling.reviewer for ruling in rulings)),
        reason="; ".join(dict.fromkeys(ruling.reason for ruling in rulings if ruling.reason)),
    )


def label_formats(study: Study) -> tuple[ExportFormat, ...]:
    """The formats for the corrected labels, the likeliest first; none if there are no boxes."""
    choices = (c for c in export_choices(study) if (c.what, c.kind) == ("consensus", "boxes"))
    formats, came_as = next((choice.formats for choice in choices), ()), _source_format(study)
    return tuple(sorted(formats, key=lambda each: each.name != came_as))


def _source_format(study: Study) -> str:
    """COCO numbers its images, and YOLO only its classes. The other formats leave no trace."""
    if any(item.source_id.isdecimal() for item in study.items.values()):
        return "coco"
    return "yolo" if any(label.source_id.isdecimal() for label in study.classes.values()) else ""


def changes_path(out: Path) -> Path:
    """Beside the labels and never among them, where a training script would trip on it."""
    out = out.resolve()
    return out.parent / f"{out.stem}_changes.csv"


def export_corrections(study: Study, out: Path, format: str | None = None) -> list[str]:
    """Write the whole corrected label set and the list of changes. Returns warnings."""
    warnings = export(study, out, "consensus", format=format, kind="boxes")
    changes = corrections(study)
    columns: dict[str, list[str | float | None]] = {}
    for field in ("image", "change", "old_class", "new_class"):
        columns[field] = [getattr(change, field) for change in changes]
    for side in ("old", "new"):
        boxes = [getattr(change, f"{side}_box") or (None,) * 4 for change in changes]
        columns |= {f"{side}_{edge}": [box[n] for box in boxes] for n, edge in enumerate(CORNERS)}
    for field in ("old_flags", "new_flags", "reviewer", "reason"):
        columns[field] = [getattr(change, field) for change in changes]
    try:
        replace_file(changes_path(out), table_bytes(columns))
    except OSError as error:
        raise StudioError(f"{changes_path(out)} cannot be written: {reason(error)}.") from error
    return warnings
