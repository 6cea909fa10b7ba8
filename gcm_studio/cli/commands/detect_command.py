"""`gcm-studio detect`: run a Hugging Face object detector on a project's images."""

from typing import Annotated

import typer

from gcm_studio.cli.parameters import ClassesOption, ProjectFolder, WhereOption, class_pairs
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import announced, warn


def detect(
    project: ProjectFolder,
    model: Annotated[
        str, typer.Argument(help="A name such as facebook/detr-resnet-50, or a folder.")
    ],
    classes: ClassesOption = None,
    least_score: Annotated[float, typer.Option(help="Lower scores are left out.")] = 0.05,
    run: Annotated[str | None, typer.Option(help="The run's name. Default: the model's.")] = None,
    where: WhereOption = None,
) -> None:
    """Run a pretrained detector, and store its boxes as a run. It needs the models extra."""
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.models.detector_runs import DetectorRequest, detect_into
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.text import counted, quoted

    with OpenProject.open(project) as opened, progress_bar("Detecting") as show:
        subset = announced(subset_where(opened.study, where, "boxes"))
        request = DetectorRequest(subset, model, class_pairs(classes), least_score, run)
        made, warnings = detect_into(opened, request, show)
    warn([*opened.warnings, *warnings])
    found = f"{counted(len(made.scores), 'detection')} on {counted(len(made.items), 'image')}"
    typer.echo(f"Stored {found} as the run {quoted(made.name)}.")
