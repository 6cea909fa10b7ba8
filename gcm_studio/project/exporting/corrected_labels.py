"""The corrected labels of an audit, with a list of what changed."""

from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.model.study import Study
from gcm_studio.project.detections.error_analysis.label_changes import label_changes
from gcm_studio.project.exporting import (
    ExportFormat,
    ExportOptions,
    PreparedExport,
    export_choices,
    prepare_export,
)
from gcm_studio.project.exporting.saving import ExportFiles
from gcm_studio.storage.folder import reason


def label_formats(study: Study) -> tuple[ExportFormat, ...]:
    """The formats for the corrected labels, the likeliest first; none if there are no boxes."""
    choices = (c for c in export_choices(study) if (c.what, c.kind) == ("consensus", "boxes"))
    formats, source = next((choice.formats for choice in choices), ()), _source_format(study)
    return tuple(sorted(formats, key=lambda each: each.name != source))


def _source_format(study: Study) -> str:
    """The format that the labels came in, if known: COCO numbers images, YOLO only classes."""
    if any(item.source_id.isdecimal() for item in study.items.values()):
        return "coco"
    return "yolo" if any(label.source_id.isdecimal() for label in study.classes.values()) else ""


def changes_path(out: Path) -> Path:
    """The list of changes lies beside the labels: among them, a training script would read it."""
    out = out.resolve()
    return out.parent / f"{out.stem}_changes.csv"


def prepare_corrections(study: Study, out: Path, format: str | None = None) -> PreparedExport:
    """The export of the whole corrected label set, with the list of changes."""
    labels = prepare_export(study, out, ExportOptions("consensus", format=format, kind="boxes"))
    changes = label_changes(study)
    columns: dict[str, list[str | float | None]] = {}
    for field in ("image", "change", "old_class", "new_class"):
        columns[field] = [getattr(change, field) for change in changes]
    for side in ("old", "new"):
        boxes = [getattr(change, f"{side}_box") or (None,) * 4 for change in changes]
        columns |= {f"{side}_{edge}": [box[n] for box in boxes] for n, edge in enumerate(CORNERS)}
    for field in ("old_flags", "new_flags", "reviewer", "reason"):
        columns[field] = [getattr(change, field) for change in changes]

    listing = ExportFiles(changes_path(out), {changes_path(out): table_bytes(columns)})

    def save() -> list[str]:
        notes = labels.save()
        try:
            return [*notes, *listing.save(study)]
        except OSError as error:
            raise StudioError(f"{listing.out} cannot be written: {reason(error)}.") from error

    return PreparedExport(out, labels.warnings, save)
