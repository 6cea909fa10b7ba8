"""`gcm-studio suspects`: outliers among landmarks, and disagreements on boxes."""

import json
from collections import Counter
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn


def suspects(
    project: ProjectFolder,
    top: Annotated[int | None, typer.Option(min=1, help="List only this many.")] = None,
    as_json: AsJson = False,
    where: WhereOption = None,
) -> None:
    """List the outliers and disagreements that are not yet reviewed, worst first."""
    from gcm_studio.project.review.outliers.finder import OutlierFinder, as_plain
    from gcm_studio.project.review.outliers.outlier import TITLES
    from gcm_studio.report.plain_text import one_line
    from gcm_studio.text import counted

    study = announced(read_and_warn(project, where))
    found = OutlierFinder().find(study)
    entries = [as_plain(study, outlier) for outlier in found[:top]]
    if as_json:
        by_kind = Counter(outlier.kind for outlier in found)
        typer.echo(json.dumps({"count": len(found), "by_kind": by_kind, "suspects": entries}))
        return
    for outlier, entry in zip(found[:top], entries, strict=True):
        parts = (entry["item"], outlier.annotator, outlier.what)
        place = " · ".join(str(part) for part in parts if part)
        typer.echo(one_line(f"{TITLES[outlier.kind]:<21}{place}: {outlier.why}"))
    typer.echo(counted(len(found), "outlier" if study.item_noun == "specimen" else "disagreement"))
