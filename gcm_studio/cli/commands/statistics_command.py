"""`gcm-studio statistics`: how well the annotators agree."""

import json

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder
from gcm_studio.cli.warning_lines import read_and_warn

_MOST_ROWS = 30


def statistics(
    project: ProjectFolder,
    as_json: AsJson = False,
) -> None:
    """Measure observer error: by landmark, by annotator, Procrustes ANOVA, and boxes."""
    from gcm_studio.project.analysis.summary import as_plain, statistics_of
    from gcm_studio.report.agreement_tables import box_findings, landmark_findings
    from gcm_studio.report.plain_text import aligned, one_line
    from gcm_studio.report.tables import table_text

    study = read_and_warn(project)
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
        blocks += [table_text(table, _MOST_ROWS) for table in task.tables]
    typer.echo("\n\n".join(blocks) or "This project has no marks that count yet.")
