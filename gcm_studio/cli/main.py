"""The `gcm-studio` command: its table of subcommands, and how errors end it."""

import sys

import typer

from gcm_studio.errors import StudioError

app = typer.Typer(
    help="Mark landmarks and boxes as a team, and score correspondences and detectors.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="gcm-studio")
    except StudioError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
