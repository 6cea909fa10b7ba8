"""Writes part of a study to a file that other programs read."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.correspondence.method import Options
from gcm_studio.errors import StudioError
from gcm_studio.formats.columns import columns_of
from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, Subject
from gcm_studio.formats.naming import listed, quoted
from gcm_studio.formats.registry import FORMATS
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.model.study import Study
from gcm_studio.project import exporting_contents as gather
from gcm_studio.project.correspondences import ARCLENGTH, find_run
from gcm_studio.project.landmark_rulings import overrides
from gcm_studio.project.proposing import exports
from gcm_studio.project.proposing.propagation import stored_proposals
from gcm_studio.storage.atomic import replace_files
from gcm_studio.storage.flat import write_flat
from gcm_studio.storage.names import EDITS, PROJECT_FILE, RUNS
from gcm_studio.storage.store import is_project

WHATS = ("curves", "marks", "consensus", "proposals", "semilandmarks", "run")
KINDS = ("landmarks", "boxes")


@dataclass(frozen=True)
class ExportFormat:
    name: str
    title: str
    suffix: str  # empty if the export is a folder


@dataclass(frozen=True)
class ExportChoice:
    """Something that a study can export. `what`, `run` and `kind` are arguments of `export`."""

    title: str
    what: str
    formats: tuple[ExportFormat, ...]
    run: str | None = None
    kind: str | None = None


FLAT = ExportFormat("h5", "HDF5, with both consensus and marks", ".h5")
_FLAT_SUFFIXES = (".h5", ".hdf5")


def export_choices(study: Study) -> list[ExportChoice]:
    points, boxes = _formats_for("landmarks"), _formats_for("boxes")
    choices = []
    for kind in _marked_kinds(study):
        noun, formats = ("Landmark", points) if kind == "landmarks" else ("Box", boxes)
        choices.append(ExportChoice(f"{noun} consensus", "consensus", (*formats, FLAT), kind=kind))
        # A folder of text files cannot say whose each box is.
        files = [each for each in formats if each.suffix]
        if kind in _marked_kinds(study, "marks"):
            choices.append(ExportChoice(f"{noun} marks", "marks", (*files, FLAT), kind=kind))
    if stored_proposals(study) is not None:
        choices.append(ExportChoice("Proposals", "proposals", _formats_for("proposals")))
    if study.curve_names and "landmarks" in _marked_kinds(study):
        choices.append(ExportChoice("Landmarks with semilandmarks", "semilandmarks", points))
    if study.curve_names:
        choices.append(ExportChoice("Curves", "curves", _formats_for("curves")))
    for name in _correspondence_names(study):
        choices.append(ExportChoice(f"Correspondence: {name}", "run", points, name, "landmarks"))
    for name in study.runs(Detections):
        choices.append(ExportChoice(f"Detections: {name}", "run", boxes, name, "boxes"))
    return choices


def export(
    study: Study,
    out: Path,
    what: str | None = None,
    run: str | None = None,
    format: str | None = None,
    *,
    kind: str | None = None,
    curve: str | None = None,
    points: int = Options.points,
) -> list[str]:
    """Write `out` whole or not at all, and return warnings. Raises StudioError.

    `what` is the consensus by default or, if one is named, the run. `kind` chooses landmarks or
    boxes where a project has both. `curve` is that of `arclength`. `points` is the number on each
    curve, for semilandmarks.
    """
    what = (what or ("run" if run else "consensus")).lower()
    kind = kind.lower() if kind else None
    if what not in WHATS:
        raise StudioError(f"Cannot export {quoted(what)}. Choose from {', '.join(WHATS)}.")
    if kind not in (None, *KINDS):
        raise StudioError(f"There is no kind {quoted(kind or '')}. Choose {' or '.join(KINDS)}.")
    _refuse_project_files(out)
    unheeded = _unheeded(what, run, curve, points)
    is_flat = format.lower() == FLAT.name if format else out.suffix.lower() in _FLAT_SUFFIXES
    try:
        if is_flat:
            _export_flat(study, out, what)
            return unheeded
        if what == "semilandmarks":
            contents = exports.semilandmarks(study, out, points)
        else:
            contents = _contents(study, out, what, run, kind, curve)
        chosen = _writer(_subject(contents), format, out)
        assert chosen.write is not None
        written = chosen.write(contents)
        if isinstance(written.content, bytes):
            out.parent.mkdir(parents=True, exist_ok=True)
            beside = {out.with_suffix(suffix): data for suffix, data in written.beside.items()}
            replace_files({**beside, out: written.content})
        else:
            _write_folder(out, written.content, chosen)
    except OSError as error:
        raise StudioError(f"{out} cannot be written: {error.strerror or error}.") from error
    return [*unheeded, *contents.warnings, *written.warnings]


def _unheeded(what: str, run: str | None, curve: str | None, points: int) -> list[str]:
    """A warning for each option that was set, and makes no difference."""
    options = {
        "--run": run is not None and what != "run",
        "--curve": curve is not None and what != "run",
        "--points": points != Options.points and what != "semilandmarks",
    }
    return [f"--what {what} does not use {name}." for name, idle in options.items() if idle]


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


def _writers(subject: Subject) -> list[Format]:
    return [each for each in FORMATS if each.write and subject in each.subjects]


def _formats_for(subject: Subject) -> tuple[ExportFormat, ...]:
    return tuple(
        ExportFormat(each.name, each.title, "" if each.file_per_image else each.suffixes[0])
        for each in _writers(subject)
    )


def _writer(subject: Subject, name: str | None, out: Path) -> Format:
    """With no name, the format that has this suffix as its usual one comes first."""
    suffix = out.suffix.lower()
    for each in sorted(_writers(subject), key=lambda each: each.suffixes[0] != suffix):
        by_suffix = suffix in each.suffixes and not each.file_per_image
        if each.name == name.lower() if name else by_suffix:
            return each
    fault = f"This cannot be written as {quoted(name)}" if name else f"{out.name} names no format"
    choices = ", ".join(
        f"{each.name} ({each.suffix or 'a folder'})" for each in _formats_for(subject)
    )
    raise StudioError(f"{fault}. Use a suffix or --format from: {choices}.")


def _marked_kinds(study: Study, what: str = "consensus") -> list[str]:
    """A reviewer's own landmark or box is part of the consensus, and is nobody's mark."""
    data = [study.data(item) for item in study.items]
    has_marks = any(mark.landmark in study.landmarks for each in data for mark in each.marks)
    has_boxes = any(each.boxes or each.finished for each in data)
    if what == "consensus":
        has_marks |= any(one in study.landmarks for each in data for one in overrides(each))
        has_boxes |= any(each.box_rulings for each in data)
    return [kind for kind, has in zip(KINDS, (has_marks, has_boxes), strict=True) if has]


def _correspondence_names(study: Study) -> list[str]:
    baseline = [ARCLENGTH] if study.curve_names else []
    return list(dict.fromkeys([*baseline, *study.runs(Correspondence)]))


def _only(held: list[str], kind: str | None, what: str) -> str:
    fitting = [each for each in held if kind in (None, each)]
    if not fitting:
        raise StudioError(f"The project has no {kind or 'marks'} to export.")
    if len(fitting) > 1:
        raise StudioError(f"The project has {what} of two kinds. Add --kind landmarks or boxes.")
    return fitting[0]


def _contents(
    study: Study, out: Path, what: str, run: str | None, kind: str | None, curve: str | None
) -> Contents:
    if what == "curves":
        if not study.curve_names:
            raise StudioError("The project has no curves to export.")
        return gather.curves(study, out)
    if what == "proposals":
        return exports.proposals(study, out)
    if what == "run":
        return _run_contents(study, out, run, kind, curve)
    contents = gather.BY_KIND[_only(_marked_kinds(study, what), kind, "marks"), what](study, out)
    if not (contents.marks or contents.means or contents.boxes is not None):
        raise StudioError("There is no consensus, because no annotator's marks are counted.")
    return contents


def _run_contents(
    study: Study, out: Path, name: str | None, kind: str | None, curve: str | None
) -> Contents:
    names = {"landmarks": _correspondence_names(study), "boxes": list(study.runs(Detections))}
    every = [each for of_kind in names.values() for each in of_kind]
    stored = [each for each in every if each != ARCLENGTH] or every
    name = name or (stored[0] if len(stored) == 1 else None)
    if name is None or name not in every:
        fault = f"There is no run named {quoted(name)}." if name else "Choose a run with --run."
        raise StudioError(f"{fault} The runs: {listed(every, 40) or 'none'}.")
    if _only([each for each in KINDS if name in names[each]], kind, "such runs") == "boxes":
        return gather.detections(study, out, study.runs(Detections)[name])
    return gather.correspondence(study, out, find_run(study, name, curve))


def _write_folder(out: Path, files: Mapping[str, bytes], chosen: Format) -> None:
    folders = {(out / name).parent for name in files}
    labels = (path for folder in folders for path in folder.glob("*"))
    present = (p.relative_to(out).as_posix() for p in labels if p.suffix.lower() in chosen.suffixes)
    if others := sorted(name for name in present if name not in files):
        raise StudioError(f"{out} holds other files ({listed(others)}). Choose an empty folder.")
    for folder in (out, *folders):
        folder.mkdir(parents=True, exist_ok=True)
    replace_files({out / name: content for name, content in files.items()})


def _export_flat(study: Study, out: Path, what: str) -> None:
    if what not in ("marks", "consensus"):
        raise StudioError(f"HDF5 holds the consensus and marks. Export the {what} as CSV.")
    if not _marked_kinds(study):
        raise StudioError("The project has no marks to export.")
    parts = {
        f"{'landmark' if kind == 'landmarks' else 'box'}_{part}": contents(study, out)
        for (kind, part), contents in gather.BY_KIND.items()
        if kind in _marked_kinds(study, part)
    }
    if study.curve_names:
        parts["curves"] = gather.curves(study, out)
    tables = {name: columns_of(contents) for name, contents in parts.items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    write_flat(out, tables, {"description": _FLAT_DESCRIPTION})


_FLAT_DESCRIPTION = (
    "Exported by GCM Studio. Each group is a table, and each of its datasets is a column. "
    "NaN means undefined, or an absent landmark. A position is the fraction of a curve's length "
    "from its first vertex. An SD is a sample SD, in the units of the coordinates."
)
