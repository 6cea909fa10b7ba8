"""Which options could change the result of an import. A dialog hides the others."""

from collections.abc import Sequence

from gcm_studio.formats.contents import BoxTable, Contents
from gcm_studio.model.study import Study
from gcm_studio.project.importing.predictions import sign_of_predictions
from gcm_studio.project.importing.runs import holds_run
from gcm_studio.project.importing.shapes.counters import has_counters


def relevant_options(
    read: Sequence[Contents], settled: Sequence[Contents], after: Study
) -> frozenset[str]:
    """The `ImportOptions` fields that matter. `settled` has bare points as curves or marks."""
    boxes = [file.boxes for file in read if file.boxes is not None]
    runs = [file.detections for file in read if file.detections is not None]
    predicted = [each for file in settled for each in file.predictions]
    has_marks = any(file.marks for file in settled)
    has_shapes = any(file.curves or file.marks for file in settled)
    lacks_annotator = any(not mark.annotator for file in settled for mark in file.marks)
    anonymous_tables = sum(map(_lacks_annotator, boxes))
    states_y = any(item.y_up is not None for file in read for item in file.items)
    lacks_sizes = any(item.width is None for item in after.items.values())
    holds_items = bool(has_shapes or boxes) or any(file.items for file in settled)
    matters = {
        "closed": any(curve.closed is None for file in settled for curve in file.curves),
        "points": any(file.point_sets for file in read),
        "y_up": has_shapes or bool(predicted),
        "same_specimens": has_counters(settled),
        "scale_unit": any(file.scales_lack_unit for file in read),
        "by_order": bool(predicted),
        "annotator_from": lacks_annotator or anonymous_tables > 1,
        "annotator": lacks_annotator or anonymous_tables > 0,
        "where": bool((runs or predicted) and after.field_names),
        "name_fields": holds_items,
        "folder_fields": holds_items,
        "run": bool(boxes) or any(map(holds_run, [*read, *settled])),
        "size": lacks_sizes and bool(boxes or states_y or any(run.in_fractions for run in runs)),
    }
    matters["marks_are"] = has_marks or bool(predicted) or any(map(sign_of_predictions, read))
    asked = frozenset(option for file in read for option in file.open_options)
    return asked | {option for option, does in matters.items() if does}


def _lacks_annotator(boxes: BoxTable) -> bool:
    repeats = (*(boxes.repeats or ()), *(by for _, by in boxes.finished))
    return any(not by.annotator for by in repeats)
