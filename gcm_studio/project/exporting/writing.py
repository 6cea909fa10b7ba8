"""Exports a part of a study: gathers it, chooses the format, and writes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.extras.left_out import left_out as extras_left_out
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, ShapeDetail, Subject, Written
from gcm_studio.formats.registry import format_named
from gcm_studio.formats.shapes.configurations import sliders_of
from gcm_studio.formats.shapes.morphoj import write_classifiers
from gcm_studio.formats.tables.columns import columns_of
from gcm_studio.formats.tables.csv_tables import CSV
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import marked_curves
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.detections.landmark_boxes import runs_with_boxes
from gcm_studio.project.exporting import contents as gather
from gcm_studio.project.exporting.choices import (
    COCO_SPLITS,
    DEEPLABCUT_PROJECT,
    FLAT,
    KEYPOINT_FORMATS,
    KINDS,
    ExportFormat,
    formats_for,
    marked_kinds,
    writers,
)
from gcm_studio.project.exporting.data_sets.images import IMAGE_MODES
from gcm_studio.project.exporting.data_sets.layouts import DATA_SETS, lay_out
from gcm_studio.project.exporting.data_sets.poses import lay_out_poses, with_marks
from gcm_studio.project.exporting.instances.data_sets import as_boxes, on_images_of
from gcm_studio.project.exporting.instances.entries import as_instances
from gcm_studio.project.exporting.instances.on_boxes import with_keypoints
from gcm_studio.project.exporting.kinds import keypoint_format, kind_of, only_kind
from gcm_studio.project.exporting.omissions import account_for_omissions
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.runs import RUN_EXPORTERS
from gcm_studio.project.exporting.saving import ExportFiles, files_of, keep_copies, refuse_images_at
from gcm_studio.project.exporting.semilandmarks import semilandmarks
from gcm_studio.project.exporting.shapes.millimetres import in_millimetres
from gcm_studio.project.exporting.shapes.one_annotator import marked_by
from gcm_studio.project.exporting.shapes.orientation import Orienting
from gcm_studio.project.exporting.shapes.procrustes import procrustes
from gcm_studio.project.exporting.shapes.shape_details import (
    details_left_out,
    item_details_left_out,
    with_curves,
)
from gcm_studio.project.exporting.shapes.traces import traces_left_out, unreviewed_outlines
from gcm_studio.project.exporting.tables import items_file, measurements_file
from gcm_studio.project.measurements.table import check_units
from gcm_studio.project.orientation.y_direction import WAYS
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.flat import write_flat
from gcm_studio.storage.names import EDITS, PROJECT_FILE, RUNS
from gcm_studio.storage.store import is_project
from gcm_studio.text import listed, quoted

WHATS = (
    "curves",
    "marks",
    "consensus",
    "proposals",
    "semilandmarks",
    "procrustes",
    "measurements",
    "items",
    "run",
)
CLASSIFIERS = ".classifiers.txt"
_TABLES = {"items": items_file, "measurements": measurements_file}
_FOR_MORPHOJ = "Classifiers go with landmarks as MorphoJ text, TPS or NTS."
_FLAT_SUFFIXES = (".h5", ".hdf5")
_PROPOSALS_AS_SHAPES = " For TPS and the like, --what semilandmarks gives marks and proposals."
_FOR_DATA_SETS = (
    "Images and splits go only with an export of true boxes as YOLO, VOC or COCO, "
    "or of landmarks as COCO, YOLO, DeepLabCut, SLEAP or ML-morph."
)


@dataclass(frozen=True)
class PreparedExport:
    """An export that is ready to write, so that the user can read its warnings first."""

    out: Path
    warnings: list[str]
    save: Callable[[], list[str]]  # says where it kept the files that it replaced

    def write(self) -> list[str]:
        """Write `out` whole or not at all, and return the warnings. Raises StudioError."""
        try:
            return [*self.warnings, *self.save()]
        except OSError as error:
            raise StudioError(f"{self.out} cannot be written: {reason(error)}.") from error


def export(
    study: Study,
    out: Path,
    what: str | None = None,
    run: str | None = None,
    format: str | None = None,
    **options: Any,
) -> list[str]:
    """Prepare and write an export, and return its warnings. Arguments are `ExportOptions`."""
    return prepare_export(study, out, ExportOptions(what, run, format, **options)).write()


def prepare_export(study: Study, out: Path, options: ExportOptions) -> PreparedExport:
    """Gather and encode an export, and write nothing. Raises StudioError."""
    has_only_curves = (study.curve_names or study.protocol_curves) and not marked_kinds(study)
    default = "run" if options.run else "curves" if has_only_curves else "consensus"
    what = (options.what or default).lower()
    kind = options.kind.lower() if options.kind else None
    if what not in WHATS:
        raise StudioError(f"Cannot export {quoted(what)}. Choose from {', '.join(WHATS)}.")
    if kind not in (None, *KINDS):
        raise StudioError(f"There is no kind {quoted(kind or '')}. Choose {' or '.join(KINDS)}.")
    options = replace(options, what=what, kind=kind)
    for each, as_boxes_name in KEYPOINT_FORMATS.items():
        if each.name == (options.format or "").lower() and kind != "boxes":
            options = replace(options, format=as_boxes_name, kind="landmarks")
    if options.images not in (None, *IMAGE_MODES):
        raise StudioError(
            f"Images are exported by copy or link, not {quoted(options.images or '')}."
        )
    _refuse_project_files(out)
    name = options.format
    is_flat = name.lower() == FLAT.name if name else out.suffix.lower() in _FLAT_SUFFIXES
    if study.regions and not (is_flat and what not in _TABLES):
        options = replace(options, kind=kind_of(study, out, options))
        study = study.for_task("boxes" if options.kind == "boxes" else "landmarks")
    study, unused = _narrowed(study, options)
    if what in _TABLES:
        table = _TABLES[what](study, out, options)
        table.check()
        unused += unreviewed_outlines(study) if what == "measurements" else []
        return PreparedExport(out, [*unused, *table.warnings], partial(table.save, study))
    if is_flat:
        flat = _prepare_flat(study, out, options)
        return replace(flat, warnings=[*unused, *flat.warnings])
    contents = _contents(study, out, options)
    files = _files(study, contents, options)
    files.check()
    warnings = [*unused, *contents.warnings, *files.warnings]
    is_plain = kind is None and contents.boxes is not None and contents.boxes.poses is None
    if is_plain and study.regions and study.landmarks:
        warnings.append("This export holds the boxes. For the landmarks, add --kind landmarks.")
    return PreparedExport(out, warnings, partial(files.save, study))


def shapes_to_export(study: Study, options: ExportOptions) -> Contents:
    """The landmarks or curves that a file would hold, with its warnings. Raises StudioError."""
    study, warnings = _narrowed(study, options)
    contents = _contents(study, Path(), options)
    orienting = Orienting(study, [contents], options, CSV.name)
    contents = _in_units(orienting.applied_to(contents), options)
    warnings += _about_curves(study, contents, options)
    return replace(contents, warnings=[*warnings, *contents.warnings, *orienting.warnings])


def _narrowed(study: Study, options: ExportOptions) -> tuple[Study, list[str]]:
    """The study with only the marks that are asked for, and warnings of what will not be used."""
    check_units(options.units)
    study, omitted = account_for_omissions(marked_by(study, options.annotator), options)
    return study, [*_unused_options(options), *omitted]


def _in_units(contents: Contents, options: ExportOptions) -> Contents:
    if options.units == "mm" and options.what != "procrustes":
        return in_millimetres(contents)
    return contents


def _with_classifiers(study: Study, written: Written) -> Written:
    if not written.specimens:
        raise StudioError(_FOR_MORPHOJ)
    table = write_classifiers(written.specimens, study.field_names)
    assert isinstance(table.content, bytes)
    beside = {**written.beside, CLASSIFIERS: table.content}
    return replace(written, beside=beside, warnings=[*written.warnings, *table.warnings])


def _files(study: Study, contents: Contents, options: ExportOptions) -> ExportFiles:
    """The files that hold the contents. True boxes may be laid out as a data set."""
    out, name = contents.path, (options.format or "").lower()
    is_folder = out.is_dir() or (options.images is not None and not out.suffix)
    by_split = name == COCO_SPLITS.name or (name == "coco" and is_folder)
    if (contents.marks or contents.means) and (holder := keypoint_format(out, options)):
        return _keypoint_files(study, contents, options, format_named(holder), by_split=by_split)
    as_project = name == DEEPLABCUT_PROJECT.name or (name == "deeplabcut" and is_folder)
    written_as = "coco" if by_split else "deeplabcut" if as_project else options.format
    chosen = _writer(_subject(contents), written_as, out)
    if on_images := "instances" in chosen.holds:
        if options.what == "procrustes" or options.units == "mm":
            raise StudioError(f"{chosen.title} holds pixels on images. Choose another format.")
        contents = as_instances(study, with_marks(contents))
    if options.with_curves:
        contents = with_curves(study, contents, chosen)
    held: tuple[ShapeDetail, ...] = ("fields",) if options.classifiers else ()
    held += ("scales",) if options.units == "mm" else ()
    with_companions = replace(chosen, holds=(*chosen.holds, *held))
    left_out = [*details_left_out(contents, with_companions), *_extras_left_out(contents, chosen)]
    left_out += _about_curves(study, contents, options)
    if options.whole_pixels and chosen.name != "voc":
        left_out.append(f"{chosen.title} does not use --round, which is for VOC.")
    orienting = Orienting(study, [contents], options, chosen.name, on_images=on_images)
    contents = _in_units(orienting.applied_to(contents), options)

    def gather_part(part: Study) -> Contents:
        return orienting.applied_to(_contents(part, out, options))

    if contents.boxes is not None and chosen.name in DATA_SETS:
        files = lay_out(
            study, contents, gather_part, chosen, images=options.images, by_split=by_split
        )
    elif on_images:
        files = lay_out_poses(study, contents, chosen, images=options.images, as_project=as_project)
    elif options.images or name == COCO_SPLITS.name:
        raise StudioError(_FOR_DATA_SETS)
    else:
        assert chosen.write is not None
        written = chosen.write(contents)
        if contents.sliders is not None and len(contents.sliders):
            sliders = {".sliders.csv": table_bytes(sliders_of(contents))}
            written = replace(written, beside={**written.beside, **sliders})
        written = _with_classifiers(study, written) if options.classifiers else written
        files = files_of(out, written, chosen)
    return replace(files, warnings=[*orienting.warnings, *files.warnings, *left_out])


def _keypoint_files(
    study: Study, contents: Contents, options: ExportOptions, chosen: Format, *, by_split: bool
) -> ExportFiles:
    """Landmarks as COCO keypoints or YOLO pose."""
    if options.units == "mm":
        raise StudioError("Keypoints are exported in pixels. Leave out --units mm.")
    if contents.is_predicted and (options.images or by_split):
        raise StudioError(_FOR_DATA_SETS)
    contents = as_instances(study, contents)
    orienting = Orienting(study, [contents], options, chosen.name, on_images=True)
    warnings = [*orienting.warnings, *_about_curves(study, contents, options)]
    warnings += item_details_left_out([replace(e, fields={}) for e in contents.items], ())
    images, boxes = as_boxes(
        study, orienting.applied_to(contents), needs_boxes=chosen.file_per_image
    )
    if contents.is_predicted:
        assert chosen.write is not None
        files = files_of(contents.path, chosen.write(boxes), chosen)
    else:
        part = partial(on_images_of, contents=boxes)
        files = lay_out(images, boxes, part, chosen, images=options.images, by_split=by_split)
    return replace(files, warnings=[*warnings, *boxes.warnings, *files.warnings])


def _about_curves(study: Study, contents: Contents, options: ExportOptions) -> list[str]:
    """The traces that an export of shapes lacks, and the unreviewed outlines that it rests on."""
    if _subject(contents) == "boxes":
        return []
    is_free = options.what in ("consensus", "marks", "proposals") and not marked_curves(study)
    outlines = [] if is_free and not contents.curves else unreviewed_outlines(study)
    return [*traces_left_out(study, contents, options.what or ""), *outlines]


def _extras_left_out(contents: Contents, chosen: Format | ExportFormat) -> list[str]:
    """The writers of COCO, VOC and CVAT hold some extras, and name the rest themselves."""
    if contents.boxes is None or chosen.name in (*DATA_SETS, "cvat"):
        return []
    holds_area = chosen.name in (CSV.name, FLAT.name)
    return extras_left_out(contents.boxes, chosen.name, holds_area=holds_area)


def _unused_options(options: ExportOptions) -> list[str]:
    """A warning for each option that was set, and makes no difference."""
    what = options.what
    flags = {
        "--run": options.run is not None and what != "run",
        "--curve": options.curve is not None and what != "run",
        "--points": options.points != ExportOptions.points and what != "semilandmarks",
        "--annotator": options.annotator is not None and what in ("items", "run", "proposals"),
        "--units": options.units is not None and what in ("items", "procrustes"),
        "--sliding": options.sliding != ExportOptions.sliding and what != "procrustes",
        "--missing": options.missing != ExportOptions.missing and what != "procrustes",
        "--classifiers": options.classifiers and what in _TABLES,
    }
    return [f"--what {what} does not use {name}." for name, unused in flags.items() if unused]


def _refuse_project_files(out: Path) -> None:
    place = out.resolve()
    for own in (place, place.parent):
        if own.name in (PROJECT_FILE, EDITS, RUNS) and is_project(own.parent):
            raise StudioError(f"{out} is among a project's own files. Choose another place.")


def _subject(contents: Contents) -> Subject:
    if contents.boxes is not None or contents.detections is not None:
        return "boxes"
    if contents.proposals:
        return "proposals"
    return "curves" if contents.curves else "landmarks"


def _writer(subject: Subject, name: str | None, out: Path) -> Format:
    """The format of this name or, with no name, of this suffix. A default suffix comes first."""
    suffix = out.suffix.lower()
    for each in sorted(writers(subject), key=lambda each: each.suffixes[0] != suffix):
        by_suffix = suffix in each.suffixes and not each.file_per_image
        if each.name == name.lower() if name else by_suffix:
            return each
    fault = f"This cannot be written as {quoted(name)}" if name else f"{out.name} names no format"
    formats = (*formats_for(subject), *(KEYPOINT_FORMATS if subject == "landmarks" else ()))
    choices = ", ".join(f"{each.name} ({each.suffix or 'a folder'})" for each in formats)
    advice = _PROPOSALS_AS_SHAPES if subject == "proposals" else ""
    raise StudioError(f"{fault}. Use a suffix or --format from: {choices}.{advice}")


def _contents(study: Study, out: Path, options: ExportOptions) -> Contents:
    what, kind = options.what or "", options.kind
    if what == "semilandmarks":
        return semilandmarks(study, out, options.points)
    if what == "procrustes":
        return procrustes(study, out, options)
    if what == "curves":
        if not (curves := gather.curves(study, out)).curves:
            raise StudioError("The project has no curves to export.")
        return curves
    if what == "proposals":
        return gather.proposals(study, out)
    if what == "run":
        run = _run_contents(study, out, options.run, kind, options.curve)
        return replace(run, whole_pixels=options.whole_pixels)
    contents = gather.BY_KIND[only_kind(marked_kinds(study, what), kind, "marks"), what](study, out)
    if not (contents.marks or contents.means or contents.boxes is not None):
        raise StudioError("There is no consensus, because no annotator's marks are counted.")
    contents = with_keypoints(study, contents, options, keypoint_format(out, options))
    return replace(contents, whole_pixels=options.whole_pixels)


def _run_contents(
    study: Study, out: Path, name: str | None, kind: str | None, curve: str | None
) -> Contents:
    every = [each for exporter in RUN_EXPORTERS for each in exporter.names(study)]
    stored = [each for each in every if each != ARCLENGTH] or every
    name = name or (stored[0] if len(stored) == 1 else None)
    if name is None or name not in every:
        fault = f"There is no run named {quoted(name)}." if name else "Choose a run with --run."
        raise StudioError(f"{fault} The runs: {listed(every, 40) or 'none'}.")
    if kind == "boxes" and (run := runs_with_boxes(study).get(name)):
        return gather.detections(study, out, run)
    having = [exporter for exporter in RUN_EXPORTERS if name in exporter.names(study)]
    tasks: list[str] = [exporter.task for exporter in having]
    return having[tasks.index(only_kind(tasks, kind, "such runs"))].gather(study, out, name, curve)


def _prepare_flat(study: Study, out: Path, options: ExportOptions) -> PreparedExport:
    what = options.what
    refuse_images_at([out])
    if options.images:
        raise StudioError(_FOR_DATA_SETS)
    if options.classifiers:
        raise StudioError(_FOR_MORPHOJ)
    if what not in ("marks", "consensus"):
        raise StudioError(f"HDF5 holds the consensus and marks. Export the {what} as CSV.")
    if not marked_kinds(study):
        raise StudioError("The project has no marks to export.")
    parts = {
        f"{'landmark' if kind == 'landmarks' else 'box'}_{part}": contents(
            study.for_task("boxes" if kind == "boxes" else "landmarks"), out
        )
        for (kind, part), contents in gather.BY_KIND.items()
        if kind in marked_kinds(study, part)
    }
    if (curves := gather.curves(study, out)).curves:
        parts["curves"] = curves
    orienting = Orienting(study, list(parts.values()), options, FLAT.name)
    tables = {
        name: columns_of(_in_units(orienting.applied_to(contents), options))
        for name, contents in parts.items()
    }
    warnings = dict.fromkeys(line for part in parts.values() for line in part.warnings)
    held: tuple[ShapeDetail, ...] = ("scales",) if options.units == "mm" else ()
    warnings |= dict.fromkeys(
        item_details_left_out(list(gather.item_entries(study).values()), held)
    )
    warnings |= dict.fromkeys(
        [*traces_left_out(study, curves, "curves"), *unreviewed_outlines(study)]
    )
    if "box_marks" in parts:
        warnings |= dict.fromkeys(_extras_left_out(parts["box_marks"], FLAT))

    def save() -> list[str]:
        notes = keep_copies(study, out, [out])
        out.parent.mkdir(parents=True, exist_ok=True)
        write_flat(
            out,
            tables,
            {
                "description": _FLAT_DESCRIPTION,
                "y": WAYS[orienting.y_up],
                "unit": options.units or "px",
            },
        )
        return notes

    return PreparedExport(out, [*warnings, *orienting.warnings], save)


_FLAT_DESCRIPTION = (
    "Exported by GCM Studio. Each group is a table, and each of its datasets is a column. "
    "NaN means undefined, or an absent landmark. A position is the fraction of a curve's length "
    "from its first vertex. An SD is a sample SD, in the units of the coordinates."
)
