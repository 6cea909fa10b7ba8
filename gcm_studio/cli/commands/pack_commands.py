"""`gcm-studio pack` and `gcm-studio merge`: send work out, and take it in again."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import ProjectFolder, WhereOption
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import announced, warn
from gcm_studio.errors import StudioError


def pack(
    project: ProjectFolder,
    folder: Annotated[Path, typer.Argument(help="Where to write the packs.")],
    annotator: Annotated[
        list[str] | None, typer.Option(help="Who it is for; may be repeated. Default: everyone.")
    ] = None,
    guide_from_marks: Annotated[
        bool,
        typer.Option("--guide-from-marks", help="If no guide is chosen, use one specimen's marks."),
    ] = False,
    where: WhereOption = None,
    pre_labels: Annotated[
        str | None, typer.Option(metavar="RUN", help="Detections to propose, as boxes to accept.")
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(help="The least score of a pre-label. Default: the run's own, or 0.5."),
    ] = None,
) -> None:
    """Write one file for each annotator, with their assignments and nobody else's marks."""
    from gcm_studio.project.boxes.pre_labels import source_named
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.team.packs.making import chosen_annotators, make_packs

    with OpenProject.open(project) as opened, progress_bar("Packing") as show:
        study = announced(subset_where(opened.study, where))
        made = make_packs(
            opened.store,
            study,
            chosen_annotators(study, opened.study, annotator),
            folder,
            show,
            guide_from_marks=guide_from_marks,
            pre_labels=source_named(study, pre_labels, confidence),
        )
    warn([*opened.warnings, *made.warnings])
    typer.echo("\n".join(made.lines))


def merge(
    project: ProjectFolder,
    files: Annotated[list[Path], typer.Argument(help="Returned files, or folders of them.")],
    accept_changed: Annotated[
        bool,
        typer.Option(
            "--accept-changed", help="Also merge marks whose outline or image has changed since."
        ),
    ] = False,
) -> None:
    """Merge returned files. If one of them cannot be merged, none is."""
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.team.packs import merging

    with OpenProject.open(project) as opened, progress_bar("Merging") as show:
        verdicts = merging.judge_returns(
            opened.store, opened.study, files, show, accept_changed=accept_changed
        )
        if blocked := [one for one in verdicts if one.status in ("held", "refused")]:
            lines = [f"{one.path}: {one.text}" for one in blocked]
            if any(one.status == "held" for one in blocked):
                lines.append("To merge such marks all the same, add --accept-changed.")
            raise StudioError("\n".join(["Nothing was merged.", *lines]))
        merging.merge(opened, verdicts)
    warn(opened.warnings)
    for verdict in verdicts:
        typer.echo(f"{verdict.path.name}, from {verdict.annotator}: {verdict.text}")
