"""Whether an export is of landmarks or of boxes, where a project or a format has both."""

from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.detections.landmark_boxes import runs_with_boxes
from gcm_studio.project.exporting.choices import KEYPOINT_FORMATS, KINDS, marked_kinds, writers
from gcm_studio.project.exporting.instances.on_boxes import came_with_keypoints
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.runs import RUN_EXPORTERS


def kind_of(study: Study, out: Path, options: ExportOptions) -> str:
    """Whether an export is of images or of their specimens. A format may suit only one."""
    if options.kind:
        return options.kind
    if options.what == "run":
        runs = ((one.task, name) for one in RUN_EXPORTERS for name in one.names(study))
        held: list[str] = list(
            dict.fromkeys(task for task, name in runs if options.run in (None, name))
        )
    elif options.what in ("consensus", "marks"):
        held = marked_kinds(study, options.what)
    else:
        return "boxes" if options.what == "items" and came_with_keypoints(study) else "landmarks"
    name, suffix = (
        keypoint_format(out, options) or (options.format or "").lower(),
        out.suffix.lower(),
    )
    fitting = [
        kind
        for kind in KINDS
        for each in writers("boxes" if kind == "boxes" else "landmarks")
        if (each.name == name if name else suffix in each.suffixes)
    ]
    has_boxes = "boxes" in held
    if options.what == "run":  # COCO results hold boxes and keypoints alike
        has_boxes = name != "coco" and any(options.run in (None, n) for n in runs_with_boxes(study))
    if has_boxes and "boxes" in fitting and came_with_keypoints(study):
        return "boxes"  # which is what such a file was imported as, with or without its landmarks
    return only_kind(
        [kind for kind in held if kind in fitting] or held or ["landmarks"], None, "marks or runs"
    )


def keypoint_format(out: Path, options: ExportOptions) -> str:
    """The format of an export, if it is COCO or YOLO, whose boxes may have keypoints."""
    name = (options.format or ("coco" if out.suffix.lower() == ".json" else "")).lower()
    return name.partition("-")[0] if name in KEYPOINT_FORMATS.values() else ""


def only_kind(held: list[str], kind: str | None, what: str) -> str:
    fitting = [each for each in held if kind in (None, each)]
    if not fitting:
        raise StudioError(f"The project has no {kind or 'marks'} to export.")
    if len(fitting) > 1:
        raise StudioError(f"The project has {what} of two kinds. Add --kind landmarks or boxes.")
    return fitting[0]
