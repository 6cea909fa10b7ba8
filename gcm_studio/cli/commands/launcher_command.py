"""`gcm-studio launcher`: put the program in the menu of applications."""

import typer


def launcher() -> None:
    """Add GCM Studio to your menu of applications."""
    from gcm_studio.launcher import add_launcher

    typer.echo(f"Wrote {add_launcher()}. Delete it to remove the launcher.")
