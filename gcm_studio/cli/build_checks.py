"""How `map` and `gcm` fail a build."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from gcm_studio.project.comparing.checks import BuildCheck

FAILED = 3  # 1 is bad input, and 2 a mistyped command

WorseThan = Annotated[
    str | None,
    typer.Option(metavar="RUN", help=f"Exit with {FAILED} if significantly worse than this run."),
]


def plain_checks(checks: list["BuildCheck"]) -> dict[str, Any]:
    return {"checks": [asdict(check) for check in checks]} if checks else {}


def conclude(checks: list["BuildCheck"]) -> None:
    for check in checks:
        typer.echo(f"{'Passed' if check.passed else 'FAILED'}: {check.message}", err=True)
    if not all(check.passed for check in checks):
        raise typer.Exit(FAILED)
