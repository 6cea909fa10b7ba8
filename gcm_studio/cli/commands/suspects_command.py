"""`gcm-studio suspects`: the marks that a reviewer should look at."""

import json
from collections import Counter
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder
from gcm_studio.cli.warning_lines import read_and_warn


def suspects(
    project: ProjectFolder,
    top: Annotated[int | None, typer.Option(min=1, help="List only this many.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the marks and boxes that look wrong and have no ruling yet, worst first."""
    from gcm_studio.project.review.outliers.finder import SuspectFinder, as_plain
    from gcm_studio.project.review.outliers.outlier import TITLES
    from gcm_studio.report.plain_text import one_line
    from gcm_studio.text import counted

    study = read_and_warn(project)
    found = SuspectFinder().find(study)
    entries = [as_plain(study, suspect) for suspect in found[:top]]
    if as_json:
        by_kind = Counter(suspect.kind for suspect in found)
        typer.echo(json.dumps({"count": len(found), "by_kind": by_kind, "suspects": entries}))
        return
    for suspect, entry in zip(found[:top], entries, strict=True):
        parts = (entry["item"], suspect.annotator, suspect.what)
        where = " · ".join(str(part) for part in parts if part)
        typer.echo(one_line(f"{TITLES[suspect.kind]:<21}{where}: {suspect.why}"))
    typer.echo(counted(len(found), "suspect"))
