"""A study's corrections in words, each with the change that withdraws it."""

from collections.abc import Iterator
from dataclasses import dataclass

from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    BoxCorrection,
    Key,
    LandmarkCorrection,
    MirrorCorrection,
    Orientation,
)
from gcm_studio.model.study import Study
from gcm_studio.project.orientation.mirror_images import mirror_correction
from gcm_studio.project.review.landmark_corrections import (
    corrections_in_force,
    slot_of,
    with_partner,
)
from gcm_studio.project.review.mirror_corrections import without_mirroring
from gcm_studio.project.review.outliers.boxes import class_name

Correction = LandmarkCorrection | BoxCorrection | MirrorCorrection

VERDICTS = {"keep": "Kept", "exclude": "Excluded", "swap": "Swapped", "override": "Overridden"}


@dataclass(frozen=True)
class ListedCorrection:
    verdict: str
    annotator: str
    what: str  # the names of the landmarks, or of the class
    records: tuple[Correction, ...]  # two for a swap
    released: tuple[Orientation, ...] = ()  # what withdrawing it leaves of the curves' fixes

    @property
    def first(self) -> Correction:
        return self.records[0]

    def withdrawal(self) -> Change:
        return Change("withdraw correction", self.released, self.records, item=self.first.item)


def list_corrections(study: Study, task: str) -> list[ListedCorrection]:
    of_item = _on_landmarks if task == "landmarks" else _on_boxes
    return [listed for item in study.items for listed in of_item(study, item)]


def _on_landmarks(study: Study, item: str) -> Iterator[ListedCorrection]:
    data, landmarks = study.data(item), study.landmarks
    in_force = corrections_in_force(data)
    listed: set[Key] = set()
    if decided := mirror_correction(study, item):
        verdict = "Mirror image" if decided.mirrored else "Not mirrored"
        yield ListedCorrection(
            verdict, "", "All landmarks", (decided,), without_mirroring(study, item)
        )
    for correction in data.landmark_corrections:
        if correction.landmark not in landmarks or correction.key in listed:
            continue
        records, verdict = with_partner(study, correction), VERDICTS[correction.action]
        named = [correction]
        if all(one.action == "swap" for one in records):
            named = list(records)
            listed.update(one.key for one in records)
        if correction.action != "override" and slot_of(correction) not in in_force:
            verdict = "Lapsed: mark changed"
        elif correction.action == "override" and correction.point is None:
            verdict = "Corrected to absent"
        what = ", ".join(landmarks[one.landmark].name for one in named if one.landmark in landmarks)
        suffix = f" (repeat {correction.repeat})" if correction.repeat > 1 else ""
        yield ListedCorrection(verdict, correction.annotator, what + suffix, records)


def _on_boxes(study: Study, item: str) -> Iterator[ListedCorrection]:
    data = study.data(item)
    for correction in data.box_corrections:
        boxes = [box for box in data.boxes if box.id in (*correction.set_aside, *correction.kept)]
        if correction.label:
            verdict, labels = "Made true" if correction.set_aside else "Added", {correction.label}
        else:
            verdict, labels = (
                "Kept" if correction.kept else "Excluded",
                {box.label for box in boxes},
            )
        who = ", ".join(sorted({box.annotator for box in boxes}))
        what = ", ".join(sorted(class_name(study, label) for label in labels))
        yield ListedCorrection(verdict, who, what, (correction,))
