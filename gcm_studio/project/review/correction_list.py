"""A study's rulings in words, each with the change that withdraws it."""

from collections.abc import Iterator
from dataclasses import dataclass

from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxRuling, Key, LandmarkRuling
from gcm_studio.model.study import Study
from gcm_studio.project.review.landmark_corrections import rulings_in_force, slot_of, with_partner
from gcm_studio.project.review.outliers.boxes import class_name

VERDICTS = {"keep": "Kept", "exclude": "Excluded", "swap": "Swapped", "override": "Overridden"}


@dataclass(frozen=True)
class ListedRuling:
    verdict: str
    annotator: str
    what: str  # the names of the landmarks, or of the class
    records: tuple[LandmarkRuling, ...] | tuple[BoxRuling, ...]  # two for a swap

    @property
    def first(self) -> LandmarkRuling | BoxRuling:
        return self.records[0]

    def withdrawal(self) -> Change:
        return Change("withdraw ruling", delete=self.records, item=self.first.item)


def list_rulings(study: Study, task: str) -> list[ListedRuling]:
    of_item = _on_landmarks if task == "landmarks" else _on_boxes
    return [listed for item in study.items for listed in of_item(study, item)]


def _on_landmarks(study: Study, item: str) -> Iterator[ListedRuling]:
    data, landmarks = study.data(item), study.landmarks
    holding = rulings_in_force(data)
    told: set[Key] = set()
    for ruling in data.landmark_rulings:
        if ruling.landmark not in landmarks or ruling.key in told:
            continue
        records, verdict = with_partner(study, ruling), VERDICTS[ruling.action]
        named = [ruling]
        if all(one.action == "swap" for one in records):
            named = list(records)
            told.update(one.key for one in records)
        if ruling.action != "override" and slot_of(ruling) not in holding:
            verdict = "Lapsed: mark changed"
        elif ruling.action == "override" and ruling.point is None:
            verdict = "Ruled absent"
        what = ", ".join(landmarks[one.landmark].name for one in named if one.landmark in landmarks)
        passed = f" (pass {ruling.repeat})" if ruling.repeat > 1 else ""
        yield ListedRuling(verdict, ruling.annotator, what + passed, records)


def _on_boxes(study: Study, item: str) -> Iterator[ListedRuling]:
    data = study.data(item)
    for ruling in data.box_rulings:
        boxes = [box for box in data.boxes if box.id in (*ruling.set_aside, *ruling.kept)]
        if ruling.label:
            verdict, labels = "Made true" if ruling.set_aside else "Added", {ruling.label}
        else:
            verdict, labels = "Kept" if ruling.kept else "Excluded", {box.label for box in boxes}
        who = ", ".join(sorted({box.annotator for box in boxes}))
        what = ", ".join(sorted(class_name(study, label) for label in labels))
        yield ListedRuling(verdict, who, what, (ruling,))
