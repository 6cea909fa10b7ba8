"""The marks that an export leaves out, and the user's choice about disputed boxes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Landmark
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import box_truths
from gcm_studio.project.exporting.choices import marked_kinds
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.review.landmark_corrections import corrections_in_force
from gcm_studio.text import Note, counted, listed, quoted

_MOST_REASONS = 3
DISPUTED = {
    "omit-boxes": "Leave those boxes out",
    "keep": "Keep those boxes",
    "omit-images": "Leave their images out",
}


def account_for_omissions(study: Study, options: ExportOptions) -> tuple[Study, list[str]]:
    """The study to export, and a warning for each sort of mark that the export will lack."""
    kinds = [kind for kind in marked_kinds(study) if options.kind in (None, kind)]
    warnings: list[str] = []
    if options.what == "consensus" and "boxes" in kinds:
        study, warnings = _settle_disputes(study, options.disputed)
        warnings += _omitted_boxes(study.for_task("boxes"))
    elif options.disputed is not None:
        warnings.append("Only the box consensus uses --disputed.")
    if (
        options.what in ("consensus", "semilandmarks", "procrustes", "marks")
        and "landmarks" in kinds
    ):
        warnings += _omitted_landmarks(study, from_consensus=options.what != "marks")
    return study, warnings


def _settle_disputes(study: Study, choice: str | None) -> tuple[Study, list[str]]:
    """The study whose box consensus is to be exported, and what to tell of its disputes."""
    if choice not in (None, *DISPUTED):
        choices = ", ".join(DISPUTED)
        raise StudioError(f"Disputed boxes have no choice {quoted(choice or '')}. Use {choices}.")
    truths = box_truths(study) if len(study.annotators) > 1 else {}
    counts = {item: len(truth.disputed) for item, truth in truths.items() if truth.disputed}
    if not counts:
        return study, []
    found = _located(study, counts, "disputed box")
    if choice == "keep":
        return replace(study, keeps_disputed=True), [Note(f"Kept {found}.")]
    if choice == "omit-images":
        rest = [item for item, truth in truths.items() if truth.scored and item not in counts]
        if not rest:
            raise StudioError(f"No marked image would be left, as there are {found}.")
        images = (
            f"{counted(len(counts), 'image')} with {counted(sum(counts.values()), 'disputed box')}"
        )
        others = study.subset(study.items.keys() - counts.keys())
        return others, [f"Left out {images}: {_names(study, counts)}."]
    advice = (
        " Too few annotators drew them. Settle them in Review, keep them (--disputed keep), or "
        "leave their images out (--disputed omit-images)."
    )
    return study, [f"Left out {found}.{'' if choice else advice}"]


def _omitted_boxes(study: Study) -> list[str]:
    """Warnings of what the box consensus lacks, other than disputed boxes."""
    left_out, truths = study.catalogue.left_out, box_truths(study)
    warnings = []
    if unfinished := {item: truth.unfinished for item, truth in truths.items() if truth.unfinished}:
        warnings.append(
            f"Left out {_located(study, unfinished, 'box')}. Their annotators have not finished "
            "those images."
        )
    boxes = [box for item in study.items for box in study.data(item).boxes]
    warnings += _not_counted([box.annotator for box in boxes if box.annotator in left_out], "box")
    if repeats := sum(box.repeat > 1 and box.annotator not in left_out for box in boxes):
        warnings.append(f"Left out {counted(repeats, 'box')} of repeats after the first.")
    if unscored := [study.items[item].name for item, truth in truths.items() if not truth.scored]:
        warnings.append(
            f"Left out {counted(len(unscored), 'image')} with no ground truth yet: "
            f"{listed(unscored)}."
        )
    return warnings


def _omitted_landmarks(study: Study, *, from_consensus: bool) -> list[str]:
    """Warnings of the marks that an export of landmarks lacks."""
    marks = [mark for item in study.items for mark in study.data(item).marks]
    retired = {one.id: one.name for one in study.catalogue.all(Landmark) if one.retired}
    warnings = []
    if names := [retired[mark.landmark] for mark in marks if mark.landmark in retired]:
        warnings.append(
            f"Left out {counted(len(names), 'mark')} of retired landmarks: "
            f"{listed(sorted(set(names)))}."
        )
    if not from_consensus:
        return warnings
    left_out, excluded = study.catalogue.left_out, Counter[str]()
    reasons: set[str] = set()
    for item in study.items:
        for correction in corrections_in_force(study.data(item)).values():
            if correction.action == "exclude":
                excluded[item] += 1
                reasons.add(correction.reason)
    if excluded:
        given = sorted(reasons - {""})
        why = f" Reason: {'; '.join(given[:_MOST_REASONS])}." if given else ""
        warnings.append(f"Excluded in Review: {_located(study, excluded, 'mark')}.{why}")
    return warnings + _not_counted([m.annotator for m in marks if m.annotator in left_out], "mark")


def _not_counted(annotators: list[str], noun: str) -> list[str]:
    """`annotators` has an entry for each mark."""
    if not annotators:
        return []
    names = listed(sorted(set(annotators)))
    return [f"Left out {counted(len(annotators), noun)} by annotators who do not count: {names}."]


def _located(study: Study, counts: Mapping[str, int], noun: str) -> str:
    items = counted(len(counts), "specimen" if noun == "mark" else "image")
    return f"{counted(sum(counts.values()), noun)} on {items}: {_names(study, counts)}"


def _names(study: Study, counts: Mapping[str, int]) -> str:
    return listed((f"{study.items[item].name} ({n})" for item, n in counts.items()), most=20)
