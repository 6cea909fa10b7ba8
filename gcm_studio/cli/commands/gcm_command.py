"""`gcm-studio gcm`: score a correspondence against the marks."""

import json
from typing import Annotated, Any

import typer

from gcm_studio.cli.build_checks import WorseThan, conclude, plain_checks
from gcm_studio.cli.parameters import AsJson, CurveName, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import read_and_warn, warn


def gcm(
    project: ProjectFolder,
    run: Annotated[str, typer.Option(help="The correspondence to score.")] = "arclength",
    curve: CurveName = None,
    sigma_floor: Annotated[
        float | None,
        typer.Option(help="The least σ, as a fraction of the curve's length, such as 0.0005."),
    ] = None,
    pooled_sigma: Annotated[
        bool | None,
        typer.Option("--pooled-sigma/--no-pooled-sigma", help="Pool each σ over the specimens."),
    ] = None,
    as_json: AsJson = False,
    where: WhereOption = None,
    fail_over: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Exit with 3 if gcm is above this % of the outline."),
    ] = None,
    fail_if_worse_than: WorseThan = None,
) -> None:
    """Score a correspondence by gcm. The σ options default to the project's settings."""
    from gcm_studio.project.comparing.checks import gcm_checks
    from gcm_studio.project.gcm.summary import gcm_summary, with_sigma

    study = read_and_warn(project, where, "landmarks")
    summary = gcm_summary(with_sigma(study, sigma_floor, pooled_sigma), run, curve)
    warn(summary["notes"])
    checks = gcm_checks(study, summary, fail_over, fail_if_worse_than)
    typer.echo(json.dumps(summary | plain_checks(checks)) if as_json else gcm_text(summary))
    conclude(checks)


def gcm_text(summary: dict[str, Any]) -> str:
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
            f"On the {fair['shapes']:,} marked specimens other than seeds, {fair['terms']:,} terms"
        )
        lines.append(f"  {'gcm':<13}{100 * fair['geodesic_fraction']:.5g}% of outline")
        for label, name, unit in (
            ("Mahalanobis", "mahalanobis", " SD"),
            ("relative", "percent_of_arclength", "% of arclength's gcm"),
        ):
            if fair[name] is not None:
                lines.append(f"  {label:<13}{fair[name]:.5g}{unit}")
    return "\n".join(lines)
