"""The steps of an import, in the order in which they depend on each other."""

import gc
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.contents import Contents, TableColumn
from gcm_studio.model.records import Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.reimporting import account_for_corrections
from gcm_studio.project.importing.annotators import with_annotators
from gcm_studio.project.importing.boxes.classes import fix_class_numbers, with_class_names
from gcm_studio.project.importing.boxes.image_pairing import with_data_set, with_images
from gcm_studio.project.importing.boxes.sizes import sized_in
from gcm_studio.project.importing.boxes.true_boxes import add_boxes
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.fields.patterns import imported_items, read_patterns
from gcm_studio.project.importing.fields.splits import give_splits, with_splits_apart
from gcm_studio.project.importing.fields.storing import store_fields
from gcm_studio.project.importing.fields.tables import join_field_tables
from gcm_studio.project.importing.files import read_files
from gcm_studio.project.importing.images.image_items import add_images
from gcm_studio.project.importing.instances.predicted import with_predicted_poses
from gcm_studio.project.importing.instances.skeleton import add_skeletons
from gcm_studio.project.importing.instances.specimens import add_instances, with_instances_aside
from gcm_studio.project.importing.landmark_runs.choosing import (
    with_landmark_runs,
    with_predicted_points,
)
from gcm_studio.project.importing.options import ImportOptions
from gcm_studio.project.importing.predictions import (
    check_for_predictions,
    sign_of_predictions,
    with_stated_predictions,
)
from gcm_studio.project.importing.relevant_options import relevant_options
from gcm_studio.project.importing.runs import add_runs, holds_run
from gcm_studio.project.importing.shapes.counters import with_counters_settled
from gcm_studio.project.importing.shapes.curves import add_curves, numbered_points_as_curves
from gcm_studio.project.importing.shapes.marks import add_marks
from gcm_studio.project.importing.shapes.point_sets import settle_point_sets
from gcm_studio.project.importing.shapes.specimens import add_specimens
from gcm_studio.project.importing.shapes.tps_lines import add_tps_lines
from gcm_studio.project.importing.tables.columns import check_roles, table_choices, unread_columns
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage.store import is_project
from gcm_studio.text import counted


@dataclass(frozen=True, eq=False)
class ImportPlan:
    """Apply it with `OpenProject.add_import(plan.records, plan.runs)`."""

    records: tuple[Record, ...]  # only those that are new or changed
    runs: tuple[Run, ...]
    summary: tuple[str, ...]  # lines of plain text
    warnings: tuple[str, ...]
    study: Study  # as it will be, for a preview
    relevant: frozenset[str]  # the options that bear on these files
    columns: Mapping[Path, Sequence[TableColumn]]  # of each table, with the use made of them


def plan_import(
    study: Study, project_folder: Path, paths: Sequence[Path], options: ImportOptions | None = None
) -> ImportPlan:
    """Read files and folders for a project that need not exist yet. Any thread may call it.

    Raises InputError, or its subclass ChoiceNeeded where an option would settle the matter.
    """
    paths = [Path(path) for path in paths]
    if not paths:
        raise StudioError("Choose the files or folders to import.")
    try:
        project = Path(project_folder)
        return _plan(
            Draft(study, options or ImportOptions(), project), project, with_data_set(paths)
        )
    except MemoryError:
        pass  # leaving the handler frees what was read
    raise InputError("there is not enough memory to import it", file=paths[0])


def plan_contents(
    study: Study, project_folder: Path, contents: Contents, options: ImportOptions
) -> ImportPlan:
    """As `plan_import`, for what came from no file."""
    return _plan_files(Draft(study, options, project_folder), project_folder, [], [contents])


def _plan(draft: Draft, project_folder: Path, paths: list[Path]) -> ImportPlan:
    files, draft.warnings = read_files(
        paths, draft.options.format, table_choices(draft.options, paths)
    )
    draft.warnings += [warning for file in files for warning in file.warnings]
    if all(file.is_empty and not file.class_names for file in files):
        raise InputError(
            " ".join(["nothing here can be imported.", *draft.warnings]), file=paths[0]
        )
    return _plan_files(draft, project_folder, paths, files)


def _plan_files(
    draft: Draft, project_folder: Path, paths: list[Path], files: list[Contents]
) -> ImportPlan:
    study = draft.before
    draft.warnings += [*check_roles(draft.options.columns, files), *unread_columns(files)]
    files = read = [numbered_points_as_curves(draft, file, files) for file in files]
    files = with_predicted_points(draft, files)
    if draft.options.run:
        files = _with_a_run(files)
    files = with_stated_predictions(draft, files)
    files = with_class_names(draft, files, paths)
    files = with_images(draft, files, project_folder, paths)
    files = with_splits_apart(draft, files)
    files = with_predicted_poses(draft, files)

    settled = with_landmark_runs(draft, settle_point_sets(draft, files))
    files = with_annotators(draft, settled)
    files = with_counters_settled(draft, files)
    files = add_specimens(draft, with_instances_aside(files), project_folder)
    add_tps_lines(draft, files)
    add_curves(draft, files)
    add_marks(draft, files)
    sized = sized_in(files)
    stored = add_boxes(draft, files, sized)
    draft.items_for([item for file in files for item in file.items if item.image is None])
    add_images(draft, files, project_folder, paths)
    files = add_instances(draft, files, stored)
    add_skeletons(draft, files)
    check_for_predictions(draft, files)
    imported = imported_items(draft, files)
    join_field_tables(draft, files, paths)
    read_patterns(draft, imported, project_folder)
    give_splits(draft, files, imported, project_folder)
    draft.put(account_for_corrections(study, draft.records, draft.summary, draft.warnings))
    store_fields(draft)
    fix_class_numbers(draft, files)
    add_runs(draft, files, sized)

    if draft.study.annotators != study.annotators:
        draft.warn_of_lookalikes(draft.study.annotators)
    in_boxes = len(draft.study.regions) - len(study.regions)
    if new_items := len(draft.study.items) - len(study.items) - in_boxes:
        noun = "image" if in_boxes else draft.study.item_noun
        draft.summary.insert(0, f"{counted(new_items, f'new {noun}')}.")
    if not draft.records and not draft.runs:
        draft.summary.append("Nothing is new.")
    runs, after = tuple(draft.runs), draft.study.with_runs(draft.runs)
    summary, warnings = tuple(draft.summary), tuple(draft.warnings)
    relevant = relevant_options(read, settled, after)
    columns = {file.path: file.columns for file in read if file.columns}
    return ImportPlan(draft.records, runs, summary, warnings, after, relevant, columns)


def _with_a_run(files: list[Contents]) -> list[Contents]:
    """Where a run is named and no file holds one, boxes with no scores are that run."""
    if any(holds_run(file) or (file.marks and sign_of_predictions(file)) for file in files):
        return files
    return [replace(file, boxes=None, detections=file.boxes) for file in files]


def import_into(
    folder: Path, paths: Sequence[Path], options: ImportOptions | None = None
) -> ImportPlan:
    """Import into the project in `folder`. If there is none, it is made once the files are read."""
    was_collecting = gc.isenabled()
    gc.disable()  # it would search the rows again and again as they pile up, and find no cycles
    try:
        return store_planned(folder, lambda study: plan_import(study, folder, paths, options))
    finally:
        if was_collecting:
            gc.enable()


def store_planned(folder: Path, make_plan: Callable[[Study], ImportPlan]) -> ImportPlan:
    if not is_project(folder):
        plan = make_plan(Study())
        _create_with(folder, plan)
        return plan
    with OpenProject.open(folder) as project:
        plan = make_plan(project.study)
        if plan.records or plan.runs:
            project.add_import(plan.records, plan.runs)
        return replace(plan, warnings=(*project.warnings, *plan.warnings))


def _create_with(folder: Path, plan: ImportPlan) -> None:
    is_new = not folder.exists()
    project = OpenProject.create(folder)
    try:
        with project:
            project.add_last_import(plan.records, plan.runs)
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
