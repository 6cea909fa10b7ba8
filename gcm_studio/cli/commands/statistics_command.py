"""`gcm-studio statistics`: how well the annotators agree."""

import json
from typing import TYPE_CHECKING

import typer

from gcm_studio.cli.parameters import AsJson, ByField, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn

if TYPE_CHECKING:
    from gcm_studio.model.study import Study
    from gcm_studio.report.agreement_tables import Findings

_MOST_ROWS = 30


def statistics(
    project: ProjectFolder,
    as_json: AsJson = False,
    where: WhereOption = None,
    by: ByField = None,
) -> None:
    """Measure observer error: by landmark, by annotator, Procrustes ANOVA, and boxes."""
    from gcm_studio.project.analysis.summary import plain_statistics
    from gcm_studio.project.items.subsets import subsets_by
    from gcm_studio.report.plain_text import aligned, one_line
    from gcm_studio.report.tables import table_text

    study = announced(read_and_warn(project, where))
    if as_json:
        typer.echo(json.dumps(plain_statistics(study, by)))
        return
    groups = {} if by is None else subsets_by(study, by)
    blocks = []
    for task in _findings(study):
        headlines = aligned([[one.title, one.text] for one in task.headlines])
        blocks.append("\n".join([task.basis, *headlines, *map(one_line, task.notes)]))
        blocks += [table_text(table, _MOST_ROWS) for table in task.tables]
    if by and blocks:
        blocks.append("\n".join(aligned(_value_rows(by, groups))))
    typer.echo("\n\n".join(blocks) or "This project has no marks that count yet.")


def _findings(study: "Study") -> list["Findings"]:
    from gcm_studio.project.analysis.summary import statistics_of
    from gcm_studio.report.agreement_tables import box_findings, landmark_findings

    found = statistics_of(study)
    tasks = [landmark_findings(found.landmarks)] if found.landmarks else []
    return tasks + ([box_findings(found.boxes)] if found.boxes else [])


def _value_rows(field: str, groups: dict[str, "Study"]) -> list[list[str]]:
    """A header, and the headline figures of each value's items."""
    figures = {
        value: {f"{group.item_noun.capitalize()}s": f"{len(group.items):,}"}
        | {one.title: one.text for task in _findings(group) for one in task.headlines}
        for value, group in groups.items()
    }
    titles = list(dict.fromkeys(title for own in figures.values() for title in own))
    rows = [
        [value or "(none)", *(own.get(t, "") for t in titles)] for value, own in figures.items()
    ]
    return [[field, *titles], *rows]
