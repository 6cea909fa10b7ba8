"""Finds a study's outliers, worst first, and reads again only the items that an edit touched."""

from collections.abc import Iterator

from gcm_studio.model.records import Box, BoxCorrection, Finished, ItemRecord, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.orientation.mirror_images import read_shapes
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.review.conflicts import describe_subject
from gcm_studio.project.review.landmark_corrections import slot_of
from gcm_studio.project.review.outliers.boxes import box_outliers
from gcm_studio.project.review.outliers.item_marks import read_item_marks
from gcm_studio.project.review.outliers.landmarks import landmark_outliers
from gcm_studio.project.review.outliers.mirrors import mirror_outliers, on_one_side
from gcm_studio.project.review.outliers.outlier import Outlier

TASKS = ("landmarks", "boxes")


class OutlierFinder:
    """Finds outliers in successive states of a study. Use it from one thread at a time."""

    def __init__(self, *tasks: str) -> None:
        self._tasks = tasks or TASKS
        self._marks, self._boxes = ItemCache(read_item_marks), ItemCache(box_outliers)
        self._shapes = ItemCache(read_shapes)

    def find(self, study: Study) -> list[Outlier]:
        found: list[Outlier] = []
        first: list[Outlier] = []
        if "landmarks" in self._tasks and (marks := [one for one in self._marks.all(study) if one]):
            mirrors = reflections(study, self._shapes).for_review(study)
            first += mirror_outliers(study, mirrors, marks)
            found += landmark_outliers(study, on_one_side(study, mirrors, marks))
        if "boxes" in self._tasks:
            found += [outlier for of_item in self._boxes.all(study) for outlier in of_item]
        return [*self._conflicts(study), *first, *sorted(found, key=lambda one: -one.severity)]

    def _conflicts(self, study: Study) -> Iterator[Outlier]:
        for conflict in study.conflicts:
            record, sides = conflict.shown.record, (conflict.shown, *conflict.others)
            of_boxes = isinstance(record, Box | BoxCorrection | Finished)
            if of_boxes and "boxes" not in self._tasks:
                continue
            if isinstance(record, LandmarkMark) and "landmarks" not in self._tasks:
                continue
            yield Outlier(
                "conflict",
                float("nan"),
                record.item if isinstance(record, ItemRecord) else "",
                ", ".join(sorted({edit.author or "import" for edit in sides})),
                describe_subject(study, record),
                f"Changed in {len(sides)} places, each unaware of the others",
                slots=(slot_of(record),) if isinstance(record, LandmarkMark) else (),
                conflict=record.key,
            )


def as_plain(study: Study, outlier: Outlier) -> dict[str, object]:
    """An outlier with names in place of ids, for JSON."""
    names = {landmark.id: landmark.name for landmark in study.landmarks.values()}
    data = study.data(outlier.item)
    boxes = [box for box in data.boxes if box.id in outlier.boxes] if outlier.boxes else []
    return {
        "kind": outlier.kind,
        "severity": None if outlier.conflict else outlier.severity,
        "item": study.items[outlier.item].name if outlier.item in study.items else None,
        "annotator": outlier.annotator,
        "repeat": outlier.slots[0].repeat if outlier.slots else 1,
        "landmarks": [names[slot.landmark] for slot in outlier.slots if slot.landmark in names],
        "boxes": [[box.xmin, box.ymin, box.xmax, box.ymax] for box in boxes],
        "distance": outlier.distance,
        "what": outlier.what,
        "why": outlier.why,
    }
