"""The lead's side: what returned files would add to the project, and adding it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.model.edits import Edit, EditLog
from gcm_studio.model.records import (
    BoxClass,
    ClassMerge,
    ItemRecord,
    Landmark,
    LandmarkMark,
    ProtocolCurve,
    Trace,
)
from gcm_studio.model.study import Study
from gcm_studio.project.classes.returned import returned_classes
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.counts import count_marks
from gcm_studio.project.team.packs.making import is_own
from gcm_studio.project.team.packs.working import item_digest
from gcm_studio.project.team.unfinished import unfinished_images, unfinished_text
from gcm_studio.storage.packs.archive import RETURN_SUFFIX, PackArchive, read_archive
from gcm_studio.storage.packs.pack_folder import pack_label
from gcm_studio.storage.store import PollResult, ProjectStore
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted, listed

Status = Literal["merged", "unchanged", "held", "refused"]


@dataclass(frozen=True)
class MergeVerdict:
    """The verdict on one file. A held file can be merged deliberately; a refused one cannot."""

    path: Path
    status: Status
    text: str
    annotator: str = ""
    edits: Sequence[Edit] = field(default=(), repr=False)  # to be added


def returned_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the returned files in it, if it has any."""
    found: list[Path] = []
    for path in paths:
        inside = [one for one in path.glob("*" + RETURN_SUFFIX) if not one.name.startswith("._")]
        found += sorted(inside) or [path]
    return list(dict.fromkeys(found))


def judge_returns(
    store: ProjectStore,
    study: Study,
    paths: Sequence[Path],
    progress: Progress = no_progress,
    *,
    accept_changed: bool = False,
) -> list[MergeVerdict]:
    """A verdict on each file, in order. It changes nothing, and any thread may call it."""
    paths = returned_files(paths)
    known = {edit.id: edit for edit in store.history().edits}
    verdicts: dict[Path, MergeVerdict] = {}
    pack_files: dict[Path, PackArchive] = {}
    for done, path in enumerate(paths):
        progress(done / len(paths))
        try:
            pack_files[path] = read_archive(path)
        except InputError as error:
            verdicts[path] = MergeVerdict(
                path, "refused", error.cause[:1].upper() + error.cause[1:]
            )
    # The fullest first, so that marks which their annotator has since redone hold nothing up.
    for path, archive in sorted(pack_files.items(), key=lambda pair: -len(pair[1].edits)):
        if refusal := _refusal(store, archive, known):
            verdicts[path] = MergeVerdict(path, "refused", refusal, archive.label.annotator)
            continue
        verdicts[path] = verdict = _judge(study, path, archive, known, accept_changed)
        known |= {edit.id: edit for edit in verdict.edits}
        classes = [e.record for e in verdict.edits if isinstance(e.record, BoxClass | ClassMerge)]
        study = study.with_records({record.key: record for record in classes})
    return [verdicts[path] for path in paths]


def merge(project: OpenProject, verdicts: Iterable[MergeVerdict]) -> None:
    """Store what the verdicts let in: all of it, or else raise StudioError."""
    store_merged(project.store, verdicts)
    project.refresh()


def store_merged(store: ProjectStore, verdicts: Iterable[MergeVerdict]) -> None:
    """The part of `merge` that waits for the drive, for any thread."""
    if edits := tuple(edit for verdict in verdicts for edit in verdict.edits):
        store.add_import(edits)
        store.arrivals.append(PollResult(edits))


def _refusal(store: ProjectStore, archive: PackArchive, known: dict[int, Edit]) -> str:
    label = archive.label
    if label.content != "return":
        return "It is a pack to work on. The file to merge comes from “Send my work back”."
    if archive.project != store.project_id:
        return (
            f"It comes from another project, “{label.study}”, whose contents are not "
            "this one's. Merge it there; its marks can then be exported and imported here."
        )
    if (own := pack_label(store.folder)) and own.annotator != label.annotator:
        return f"This is {own.annotator}'s pack. Others' work is merged by the project lead."
    for edit in archive.edits:
        if not is_own(edit.record, label.annotator) and not isinstance(edit.record, BoxClass):
            return f"It holds changes other than {label.annotator}'s own marks."
        # Edits are known by id alone, so a borrowed id could hide the edit that owns it.
        if edit.id in known and known[edit.id].record.key != edit.record.key:
            return "It gives one of its edits the id of another in this project."
    return ""


def _judge(
    study: Study, path: Path, archive: PackArchive, known: dict[int, Edit], accept_changed: bool
) -> MergeVerdict:
    annotator = archive.label.annotator
    fresh = [edit for edit in archive.edits if edit.id not in known]
    own = [edit for edit in fresh if is_own(edit.record, annotator)]
    if not own:
        return MergeVerdict(path, "unchanged", "All of it is in the project already.", annotator)
    edit_log = EditLog()
    before = edit_log.add(edit for edit in known.values() if is_own(edit.record, annotator))
    conflicts = len(edit_log.conflicts())
    after = {key: record for key, record in edit_log.add(own).items() if record != before.get(key)}
    arrived = [record for record in after.values() if isinstance(record, ItemRecord)]
    changed = _changed_since_marking(study, archive, arrived)
    if changed and not accept_changed:
        return MergeVerdict(
            path, "held", f"It brings {count_marks(arrived, study.item_noun)}. {changed}", annotator
        )
    classes, class_notes = returned_classes(study, (edit.record for edit in fresh))
    counts = {
        "Of these, in place of their own earlier ones": sum(
            before.get(record.key) is not None for record in arrived
        ),
        "Deleted by them": len(after) - len(arrived),
        f"Waiting for {study.item_noun}s or landmarks that this project lacks": _waiting(
            study, arrived
        ),
        "In conflict with what they did elsewhere": len(edit_log.conflicts()) - conflicts,
    }
    notes = [f"{count_marks(arrived, study.item_noun).capitalize()}."]
    notes += [f"{what}: {count:,}." for what, count in counts.items() if count > 0]
    notes += class_notes
    added = [EditLog().next_edit(record, annotator) for record in classes]
    if images := unfinished_images(study, {**before, **after}.values(), annotator):
        notes.append(unfinished_text(study, images))
    if changed:
        notes.append("Some were made on an outline or image that has changed since.")
    return MergeVerdict(path, "merged", " ".join(notes), annotator, [*own, *added])


def _waiting(study: Study, records: Iterable[ItemRecord]) -> int:
    landmarks = {landmark.id for landmark in study.catalogue.all(Landmark)}
    curves = {curve.id for curve in study.catalogue.all(ProtocolCurve)}
    return sum(
        record.item not in study.items
        or (isinstance(record, LandmarkMark) and record.landmark not in landmarks)
        or (isinstance(record, Trace) and record.curve not in curves)
        for record in records
    )


def _changed_since_marking(
    study: Study, archive: PackArchive, records: Iterable[ItemRecord]
) -> str:
    """Explains which of these were made on an outline or image that is now different."""
    grounds = archive.label.grounds
    other = {i for i in grounds if i in study.items and grounds[i] != item_digest(study, i)}
    names, shifts = set(), []
    for record in records:
        if record.item not in study.items:
            continue
        if isinstance(record, LandmarkMark) and record.curve_version and record.point:
            curves = study.data(record.item).curves
            if all(curve.version != record.curve_version for curve in curves.values()):
                names.add(study.items[record.item].name)
                landmark = study.landmarks.get(record.landmark)
                if landmark is not None and (curve := curves.get(landmark.curve)) is not None:
                    gap = curve.at(curve.project(record.point)) - record.point
                    shifts.append(float(np.hypot(*gap)) / curve.length)
        elif record.item in other:
            names.add(study.items[record.item].name)
    if not names:
        return ""
    text = (
        f"The outline or image of {counted(len(names), study.item_noun)} has changed since it "
        f"was marked: {listed(sorted(names))}. "
        "If merged, every mark keeps the place that was clicked"
    )
    if not shifts:
        return f"{text}."
    return (
        f"{text}, and counts at the nearest point of the new outline. "
        f"That is at most {100 * max(shifts):.2g}% of its length away."
    )
