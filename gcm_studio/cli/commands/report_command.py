"""`gcm-studio report`: the whole study as one web page."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import MapIou, MetricName, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn


def report(
    project: ProjectFolder,
    out: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    files: Annotated[
        Path | None,
        typer.Option(help="A folder for the figures (SVG, PNG) and tables (CSV, LaTeX)."),
    ] = None,
    protocol: MetricName = "coco",
    iou: MapIou = None,
    where: WhereOption = None,
) -> None:
    """Write one HTML file with the protocol, team, agreement, scores, figures and methods."""
    from gcm_studio.report.document import save_report

    study = announced(read_and_warn(project, where))
    save_report(study, project, out, files=files, protocol=protocol, iou=iou)
    typer.echo(f"Wrote {out}" + (f", and its figures and tables in {files}." if files else "."))
