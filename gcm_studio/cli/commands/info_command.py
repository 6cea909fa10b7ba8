"""`gcm-studio info`: what a project holds."""

import json

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder
from gcm_studio.cli.warning_lines import read_and_warn


def info_command(
    project: ProjectFolder,
    as_json: AsJson = False,
) -> None:
    """Count a project's specimens or images, curves, marks, annotators and stored runs."""
    from gcm_studio.project.study_summary import count_contents, name_contents
    from gcm_studio.text import listed

    study = read_and_warn(project)
    counts, names = count_contents(study), name_contents(study)
    if as_json:
        typer.echo(json.dumps(counts))
        return
    for key, count in counts.items():
        line = f"{key.replace('_', ' '):<15}{count:>9,}  {listed(names.get(key, ()), 20)}"
        typer.echo(line.rstrip())
