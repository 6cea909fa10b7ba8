"""`gcm-studio gcm`: score a correspondence against the marks."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer


def gcm(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    run: Annotated[str, typer.Option(help="The correspondence to score.")] = "arclength",
    curve: Annotated[str | None, typer.Option(help="The curve, if items have several.")] = None,
    sigma_floor: Annotated[
        float | None,
        typer.Option(help="The least σ, as a fraction of the curve's length, such as 0.0005."),
    ] = None,
    pooled_sigma: Annotated[
        bool | None,
        typer.Option("--pooled-sigma/--no-pooled-sigma", help="Pool each σ over the shapes."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a correspondence by gcm. The σ options default to the project's settings."""
    from gcm_studio.project.gcm_summary import gcm_summary, with_sigma
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    summary = gcm_summary(with_sigma(study, sigma_floor, pooled_sigma), run, curve)
    for warning in (*warnings, *summary["notes"]):
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(json.dumps(summary) if as_json else describe_gcm(summary))


def describe_gcm(summary: dict[str, Any]) -> str:
    """A result of `gcm_summary` as lines of text."""

    def line(label: str, name: str, unit: str, factor: float = 1.0) -> str:
        if summary[name] is None:
            return f"  {label:<13}undefined. {summary['undefined'][name]}"
        return f"  {label:<13}{summary[name] * factor:.5g}{unit}"

    counts = (
        f" SD ({summary['terms_at_sigma_floor']:,} terms at the SD floor,"
        f" {summary['terms_without_sigma']:,} left out for having no SD)"
    )
    lines = [
        f"{summary['run']} on {summary['curve']}, {summary['terms']:,} terms",
        line("gcm", "geodesic_fraction", "% of outline", 100),
        line("geodesic", "geodesic", " curve units"),
        line("Euclidean", "euclidean", " curve units"),
        line("Mahalanobis", "mahalanobis", counts),
        line("relative", "percent_of_arclength", "% of arclength's gcm"),
    ]
    if fair := summary["without_seeds"]:
        lines.append(
            f"On the {fair['shapes']:,} marked shapes that were not seeds, {fair['terms']:,} terms"
        )
        lines.append(f"  {'gcm':<13}{100 * fair['geodesic_fraction']:.5g}% of outline")
        for label, name, unit in (
            ("Mahalanobis", "mahalanobis", " SD"),
            ("relative", "percent_of_arclength", "% of arclength's gcm"),
        ):
            if fair[name] is not None:
                lines.append(f"  {label:<13}{fair[name]:.5g}{unit}")
    return "\n".join(lines)
