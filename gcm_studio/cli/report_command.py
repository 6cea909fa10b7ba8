"""`gcm-studio report`: the whole study as one web page."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    out: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    files: Annotated[
        Path | None,
        typer.Option(help="A folder for the figures (SVG, PNG) and tables (CSV, LaTeX)."),
    ] = None,
    protocol: Annotated[str, typer.Option(help="For mAP: voc07, voc12 or coco.")] = "coco",
    iou: Annotated[float | None, typer.Option(help="For mAP: the IoU that a match needs.")] = None,
) -> None:
    """Write one HTML file with the protocol, team, agreement, scores, figures and methods."""
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.report.document import save_report

    with OpenProject.open(project) as opened:
        study = opened.study
        for warning in opened.warnings:
            typer.echo(f"Warning: {warning}", err=True)
    save_report(study, project, out, files=files, protocol=protocol, iou=iou)
    typer.echo(f"Wrote {out}" + (f", and its figures and tables in {files}." if files else "."))
