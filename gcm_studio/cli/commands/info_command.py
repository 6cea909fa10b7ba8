"""`gcm-studio info`: what a project holds."""

import json

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn


def info_command(
    project: ProjectFolder,
    as_json: AsJson = False,
    where: WhereOption = None,
) -> None:
    """Count a project's specimens or images, curves, marks, annotators and stored runs."""
    from gcm_studio.model.fields import items_by_value
    from gcm_studio.project.study_summary import count_contents, name_contents
    from gcm_studio.text import listed

    study = announced(read_and_warn(project, where))
    counts, names = count_contents(study), name_contents(study)
    if as_json:
        typer.echo(json.dumps(counts))
        return
    for key, count in counts.items():
        line = f"{key.replace('_', ' '):<15}{count:>9,}  {listed(names.get(key, ()), 20)}"
        typer.echo(line.rstrip())
    for field in study.field_names:
        groups = items_by_value(study, field).items()
        values = listed(f"{value} ({len(items):,})" for value, items in groups if value)
        typer.echo(f"field {listed([field])}: {values}")
