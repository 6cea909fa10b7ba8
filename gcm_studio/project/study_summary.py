"""What a study holds, in counts and names."""

from gcm_studio.model.runs import RUN_TYPES
from gcm_studio.model.study import Study


def count_contents(study: Study) -> dict[str, int]:
    data = [study.data(item) for item in study.items]
    items = {"items": len(data)}
    if study.regions:
        images, specimens = (len(study.for_task(task).items) for task in ("boxes", "landmarks"))
        has_boxes = any(each.boxes for each in data)
        items = {"items": images if has_boxes else specimens}
        items |= {"images": images, "specimens": specimens}
    return {
        **items,
        "curves": sum(len(each.curves) for each in data),
        "landmark_marks": sum(mark.point is not None for each in data for mark in each.marks),
        "boxes": sum(len(each.boxes) for each in data),
        **{key: len(names) for key, names in name_contents(study).items()},
    }


def name_contents(study: Study) -> dict[str, list[str]]:
    runs = [name for kind in RUN_TYPES for name in study.runs(kind)]
    return {"annotators": study.annotators, "runs": runs}
