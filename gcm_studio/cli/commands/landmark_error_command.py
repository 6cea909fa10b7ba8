"""`gcm-studio landmark-error`: predicted landmarks against the ground truth."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ByField, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn, warn

if TYPE_CHECKING:
    from gcm_studio.project.predictions.summary import PredictionSummary

_MOST_ROWS = 60


def landmark_error(
    project: ProjectFolder,
    run: Annotated[
        str | None, typer.Option(help="The predictions or proposals, if there are several runs.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="Another run, to give the paired difference.")
    ] = None,
    sigmas: Annotated[
        str | None,
        typer.Option(help="For OKS: coco, measured, a file, one number, or one for each landmark."),
    ] = None,
    export_sigmas: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write the team's measured sigmas, as .json or .csv."),
    ] = None,
    as_json: AsJson = False,
    where: WhereOption = None,
    by: ByField = None,
) -> None:
    """Score predicted landmarks: distance, PCK, OKS mAP, and against the annotators."""
    from gcm_studio.project.predictions import summary as scoring
    from gcm_studio.project.predictions.pairing import scorable_runs
    from gcm_studio.report.plain_text import one_line

    study = announced(read_and_warn(project, where, "landmarks"))
    summary = None
    if run or not export_sigmas or scorable_runs(study):
        summary = scoring.summarise_predictions(study, run, against=against, sigmas=sigmas, by=by)
        warn(map(one_line, summary.errors.remarks))
    if export_sigmas:
        scoring.export_sigmas(study, export_sigmas)
        typer.echo(f"Wrote the measured sigmas to {export_sigmas}.", err=True)
    if summary:
        typer.echo(json.dumps(summary.as_json()) if as_json else _text(summary))


def _text(summary: "PredictionSummary") -> str:
    from gcm_studio.project.predictions.errors import ErrorUnit
    from gcm_studio.report.landmark_error_tables import error_tables
    from gcm_studio.report.plain_text import one_line
    from gcm_studio.report.prediction_tables import verdict_tables
    from gcm_studio.report.tables import table_text

    errors, verdict = summary.errors, summary.verdict
    own = errors.overall.errors.get(ErrorUnit.OWN)
    figures = f"Mean error {own.mean:.4f} {errors.unit}, median {own.median:.4f}" if own else ""
    lines = [f"{figures or 'No landmark was found'}, for {errors.run}.", errors.coverage]
    if errors.overall.oks_map is not None and errors.sigmas:
        lines.append(f"OKS mAP {errors.overall.oks_map:.6f}, with {errors.sigmas.description}.")
    findings = [verdict.sentence, verdict.advice, *verdict.remarks]
    for part in (summary.bias, summary.gross_errors, summary.difference):
        findings += [part.sentence, *part.remarks] if part else []
    tables = [*error_tables(errors), *(one for one in verdict_tables(verdict) if one.size)]
    paragraphs = ("\n".join(map(one_line, filter(None, each))) for each in (lines, findings))
    return "\n\n".join([*paragraphs, *(table_text(table, _MOST_ROWS) for table in tables)])
