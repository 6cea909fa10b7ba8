"""Keeps a model's output from being imported as an annotator's marks, or over them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.model.records import Box, LandmarkMark
from gcm_studio.project.importing.draft import Draft
from gcm_studio.text import listed, quoted

_PREDICTION_WORD = re.compile(
    r"(?<![a-z])(preds?|predict(ed|ions?)?|dets|detections|inference)(?![a-z])", re.IGNORECASE
)
_AS_RUN = Choice("Predictions: make a run", "predictions", "--marks-are predictions")
_AS_TRUTH = Choice("An annotator's marks", "truth", "--marks-are truth")


def sign_of_predictions(file: Contents) -> str:
    """Why a file's marks or boxes may be a model's. Empty if nothing suggests it."""
    if not (file.marks or file.point_sets or file.boxes is not None):
        return ""
    found = _PREDICTION_WORD.search(file.path.name)
    return file.prediction_sign or (f"its name says {quoted(found[0])}" if found else "")


def with_stated_predictions(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """Where the user says so, boxes are a run: those that look like one, or else all."""
    if draft.options.marks_are != "predictions":
        return list(files)
    chosen = [file for file in files if sign_of_predictions(file)] or files
    return [
        replace(file, boxes=None, detections=file.boxes)
        if file in chosen and file.boxes is not None and file.detections is None
        else file
        for file in files
    ]


def check_for_predictions(draft: Draft, files: Sequence[Contents]) -> None:
    """Ask before likely predictions join an annotator's marks. Call it once those are put."""
    if draft.options.marks_are == "truth":
        rated = (f.path.name for f in files if any(m.confidence is not None for m in f.marks))
        if names := listed(rated):
            draft.warnings.append(f"Marks have no confidences. Those of {names} were not read.")
        return
    signs = {file: sign for file in files if (sign := sign_of_predictions(file))}
    if not signs:
        return
    changed = _changed_work(draft)
    others = {work for file in files if file not in signs for work in _work(draft, file)}
    for file, sign in signs.items():
        work = _work(draft, file)
        joined = sorted({annotator for _, annotator in work & (changed | others)})
        if not file.is_predicted and not joined:
            continue
        effect = f"change the marks of {quoted(joined[0])}" if joined else "count as an annotator"
        raise ChoiceNeeded(
            f"It looks like a model's predictions: {sign}. Read as marks, it would {effect}. "
            "What does it hold?",
            option="marks_are",
            choices=[_AS_RUN, _AS_TRUTH],
            file=file.path,
        )


def _work(draft: Draft, file: Contents) -> set[tuple[str, str]]:
    """The item ids and annotators that a file gives marks or boxes to."""
    pairs = {(mark.item, mark.annotator) for mark in file.marks}
    if (boxes := file.boxes) is not None:
        for row, image in enumerate(boxes.image_index.tolist()):
            pairs.add((boxes.images[image].name, boxes.repeat_of(row).annotator))
    items = draft.items.match({name for name, _ in pairs})
    annotator_for = draft.options.annotator_for
    return {(items[name].id, annotator_for(by)) for name, by in pairs if name in items}


def _changed_work(draft: Draft) -> set[tuple[str, str]]:
    """The item ids and annotators that had marks or boxes, and get others from this import."""
    new = {(r.item, r.annotator) for r in draft.records if isinstance(r, Box | LandmarkMark)}
    had: set[tuple[str, str]] = set()
    for item in {item for item, _ in new}:
        data = draft.before.data(item)
        had.update((item, box.annotator) for box in data.boxes)
        had.update((item, mark.annotator) for mark in data.marks)
    return new & had
