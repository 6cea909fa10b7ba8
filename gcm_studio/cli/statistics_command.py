"""`gcm-studio statistics`: how well the annotators agree."""

import json
from pathlib import Path
from typing import Annotated

import typer

_MOST_ROWS = 30


def statistics(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure observer error: by landmark, by annotator, Procrustes ANOVA, and boxes."""
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.statistics.summary import as_plain, statistics_of
    from gcm_studio.report.agreement_sheets import box_findings, landmark_findings
    from gcm_studio.report.plain_text import aligned, one_line
    from gcm_studio.report.sheets import sheet_text

    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    found = statistics_of(study)
    if as_json:
        typer.echo(json.dumps(as_plain(found)))
        return
    tasks = [landmark_findings(found.landmarks)] if found.landmarks else []
    tasks += [box_findings(found.boxes)] if found.boxes else []
    blocks = []
    for task in tasks:
        headlines = aligned([[one.title, one.text] for one in task.headlines])
        blocks.append("\n".join([task.basis, *headlines, *map(one_line, task.notes)]))
        blocks += [sheet_text(sheet, _MOST_ROWS) for sheet in task.sheets]
    typer.echo("\n\n".join(blocks) or "This project has no marks that count yet.")
