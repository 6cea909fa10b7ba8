"""What goes into a pack. A kind of record stays out unless it is named here."""

import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import (
    AnnotatorRecord,
    Assignment,
    BoxClass,
    ClassExample,
    ClassInstruction,
    ClassMerge,
    Comment,
    Item,
    ItemCurve,
    ItemSide,
    Landmark,
    LandmarkLink,
    Measurement,
    PackedRun,
    ProtocolCurve,
    Record,
    Region,
    Setting,
)
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.pre_labels import PreLabelSource
from gcm_studio.project.landmarks.protocol import choose_guide, find_guide
from gcm_studio.project.team.assignments import team_of, work_of
from gcm_studio.project.team.comments import reaches
from gcm_studio.project.team.packs.packed_run import pack_run
from gcm_studio.project.traces.guide import with_guide_curves
from gcm_studio.storage.folder import reason
from gcm_studio.storage.names import digest, safe_name
from gcm_studio.storage.packs.archive import (
    FORMAT,
    IMAGE_NAME,
    PACK_SUFFIX,
    PackArchive,
    PackLabel,
    write_archive,
)
from gcm_studio.storage.store import ProjectStore
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted, listed

SHARED_KINDS = (
    Item,
    ItemCurve,
    ItemSide,
    Region,
    Landmark,
    LandmarkLink,
    Measurement,
    ProtocolCurve,
    BoxClass,
    ClassMerge,
    ClassInstruction,
    ClassExample,
    Setting,
    Assignment,
    Comment,
    PackedRun,
)


@dataclass(frozen=True)
class MadePacks:
    folder: Path
    lines: list[str]  # one for each pack
    files: list[Path]
    warnings: list[str]


def is_own(record: Record, annotator: str) -> bool:
    return isinstance(record, AnnotatorRecord) and record.annotator == annotator


def annotators_with_work(study: Study) -> list[str]:
    """Everyone who has an assignment."""
    return sorted({name for item in study.items for name in study.data(item).assignments})


def recipients(study: Study) -> list[str]:
    """Who "everyone" is: those with assignments or, until then, the whole team."""
    return annotators_with_work(study) or team_of(study)


def chosen_annotators(subset: Study, whole: Study, named: Sequence[str] | None) -> list[str]:
    """Those who are named, or else everyone with work in the subset."""
    annotators = list(named or annotators_with_work(subset) or recipients(whole))
    if not annotators:
        raise StudioError("Nobody is on the team yet. Name someone with --annotator.")
    return annotators


def borrowed_guide(study: Study) -> str:
    """The item whose marks the window shows as a guide while none is chosen. Empty if none."""
    chosen = study.settings.guide_item in study.items_and_guides
    guide = find_guide(study) if study.landmarks and not chosen else None
    return guide.item if guide is not None and guide.points else ""


def make_packs(
    store: ProjectStore,
    study: Study,
    annotators: Sequence[str],
    folder: Path,
    progress: Progress = no_progress,
    *,
    guide_from_marks: bool = False,
    pre_labels: PreLabelSource | None = None,
) -> MadePacks:
    """Write a pack for each annotator into `folder`. Any thread may call this."""
    work = {annotator: _items_of(study, annotator) for annotator in annotators}
    if pre_labels and study.settings.blind:
        raise StudioError("This study is marked blind, so its packs cannot carry pre-labels.")
    history = store.history()
    warnings = list(history.warnings)
    if pre_labels and (unmapped := pre_labels.unmapped(study)):
        warnings.append(
            f"Not packed: {counted(unmapped, 'detection')} of classes that the project lacks. "
            "In Mark, choose the run and then Map classes."
        )
    if guide := borrowed_guide(study):
        if guide_from_marks:
            study = study.with_records({r.key: r for r in choose_guide(study, guide).put})
        else:
            warnings.append("No guide image has been chosen, so the packs have none.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StudioError(f"Packs cannot be written to {folder}: {reason(error)}.") from error
    lines, files, missing = [], [], set()
    for done, (annotator, ids) in enumerate(work.items()):
        shown = dict.fromkeys([*ids, study.settings.guide_item])
        items = [study.items_and_guides[item] for item in shown if item in study.items_and_guides]
        images = {_packed_name(one): store.folder / one.image for one in items if one.image}
        found = {n: path for n, path in images.items() if n and path.is_file()}
        missing |= {one.name for one in items if one.image and _packed_name(one) not in found}
        label = PackLabel(FORMAT, "pack", store.folder.stem, annotator, time.time())
        shared, contents = _shared(study, items, annotator), _contents(study, ids)
        if pre_labels and any(entry.repeat > 1 for entry in work_of(study, annotator)):
            warnings.append(f"{annotator} has repeats to mark, so their pack has no pre-labels.")
        elif pre_labels:
            packed = pack_run(study, pre_labels, ids)
            shared.append(packed)
            contents += f", {counted(len(packed.scores), 'pre-label')}"
        edits = [Edit(secrets.randbits(63), record, "", 0.0) for record in shared]
        edits += [edit for edit in history.edits if is_own(edit.record, annotator)]
        path = folder / f"{file_stem(label)}{PACK_SUFFIX}"

        def advance(share: float, done: int = done) -> None:
            progress((done + share) / len(work))

        advance(0.0)
        write_archive(path, PackArchive(store.project_id, label, edits), found, advance)
        size = max(path.stat().st_size / 1e6, 0.1)
        lines.append(f"{annotator}: {contents}, {size:,.1f} MB, {path.name}")
        files.append(path)
    if missing:
        warnings.append(f"Packed without their images, which are lost: {listed(sorted(missing))}.")
    return MadePacks(folder, lines, files, warnings)


def file_stem(label: PackLabel) -> str:
    return f"{safe_name(label.study.lower())}.{safe_name(label.annotator)}"


def _items_of(study: Study, annotator: str) -> list[str]:
    if not annotator.strip():
        raise StudioError("A pack needs the name of the annotator that it is for.")
    if not study.items:
        raise StudioError("This project has no specimens or images to send out.")
    team = annotators_with_work(study)
    if team and annotator not in team:
        raise StudioError(f"Nothing is assigned to {annotator}. These have work: {listed(team)}.")
    return list(dict.fromkeys(entry.item for entry in work_of(study, annotator)))


def _contents(study: Study, ids: Sequence[str]) -> str:
    if in_boxes := [item for item in ids if item in study.regions]:
        images = set(map(study.image_of, ids))
        return f"{counted(len(in_boxes), 'specimen')} on {counted(len(images), 'image')}"
    return counted(len(ids), "image" if study.regions else study.item_noun)


def _packed_name(item: Item) -> str:
    """An image's name in the pack, which hides the lead's folders. Empty with no image."""
    name = f"images/{digest(item.image, 16)}{Path(item.image).suffix.lower()}"
    return name if IMAGE_NAME.fullmatch(name) else ""


def _shared(study: Study, items: Iterable[Item], annotator: str) -> list[Record]:
    """The shared records, without their history, which could reveal others' work."""
    catalogue = study.catalogue
    records: list[Record] = [
        *catalogue.all(Landmark),
        *catalogue.all(LandmarkLink),
        *catalogue.all(Measurement),
        *with_guide_curves(study),
        *catalogue.all(BoxClass),
        *catalogue.all(ClassMerge),
        *catalogue.all(ClassInstruction),
        *catalogue.all(ClassExample),
        *catalogue.all(Setting),
    ]
    for item in items:
        data = study.data(item.id)
        records += [replace(item, image=_packed_name(item)), *data.all(ItemCurve)]
        records += [*data.all(ItemSide), *data.all(Region)]
        records += [one for one in data.comments if reaches(one, annotator)]
        records += data.assignments.get(annotator, [])
    return records
