"""`gcm-studio outlines`: one closed outline from each mask or silhouette."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import ProjectFolder
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import read_and_warn, warn
from gcm_studio.errors import InputError, StudioError


def outlines(
    project: ProjectFolder,
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Images or folders to import first.")
    ] = None,
    masks: Annotated[
        Path | None, typer.Option(help="A folder of masks, named as the project's images are.")
    ] = None,
    curve: Annotated[str, typer.Option(help="The name of the curves.")] = "outline",
    dark: Annotated[
        bool | None, typer.Option("--dark/--light", help="The object. Default: by the border.")
    ] = None,
    colour: Annotated[
        bool, typer.Option("--colour", help="Go by distance from the background's colour.")
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="From 0 to 1. Default: for each image.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also redo existing curves.")] = False,
    sheet: Annotated[Path | None, typer.Option(help="Write a contact sheet, as PNG.")] = None,
) -> None:
    """Outline the largest object in each image."""
    from gcm_studio.model.change import Change
    from gcm_studio.model.study import Study
    from gcm_studio.project.importing import plan_import
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.outlines.batch import Outlining, make_outlines
    from gcm_studio.project.outlines.impact import consequences
    from gcm_studio.storage.store import is_project
    from gcm_studio.vision.outlines.thresholding import Threshold

    if sheet is not None and sheet.suffix.lower() != ".png":
        raise InputError("the contact sheet is a PNG, so its name must end in .png", file=sheet)
    study = read_and_warn(project) if is_project(project) or not paths else Study()
    plan = plan_import(study, project, paths) if paths else None
    if plan is not None:
        study = plan.study
        warn(plan.warnings)
    rule = Threshold("colour" if colour else "brightness", threshold, dark)
    with progress_bar("Outlining") as show:
        how = Outlining(curve.strip(), rule, replace, masks)
        made = make_outlines(study, project, how, show)
    notes = made.failures | made.warnings
    warn(f"{study.items[item].name}: {note}" for item, note in notes.items())
    if not made.curves and not made.kept:
        raise StudioError("No image gave an outline, so nothing was changed.")
    if sheet is not None:
        from gcm_studio.report.contact_sheet import contact_sheet

        after = study.with_records({record.key: record for record in made.curves})
        try:
            sheet.write_bytes(contact_sheet(after, project, how.curve, notes))
        except OSError as error:
            raise InputError(f"it cannot be written: {error.strerror}", file=sheet) from error
    fresh = [r for r in made.curves if study.data(r.item).curves.get(r.name) != r.curve]
    imported, runs = (plan.records, plan.runs) if plan else ((), ())
    open_or_create = OpenProject.open if is_project(project) else OpenProject.create
    with open_or_create(project) as opened:
        opened.add_import([*imported, *fresh], runs)
    typer.echo("\n".join([made.summary, *consequences(study, Change("", tuple(fresh))).lines]))
