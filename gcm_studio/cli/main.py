"""Where `gcm-studio` starts, and how errors end it."""

import io
import sys
from pathlib import Path

from gcm_studio.cli.window import open_window
from gcm_studio.errors import StudioError
from gcm_studio.fault_log import log_fault


def _run(arguments: list[str]) -> None:
    # No command has a suffix. These two forms skip the commands, which take 0.1 s to load.
    if not arguments:
        sys.exit(open_window(None))
    first, *rest = arguments
    if not rest and Path(first).suffix and not first.startswith("-"):
        sys.exit(open_window(Path(first)))
    from gcm_studio.cli.registry import app, with_command

    app(with_command(arguments), prog_name="gcm-studio")


def main() -> None:
    # Names may be in any script, and a pipe on Windows or in the C locale would refuse them.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except StudioError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        print(log_fault(error), file=sys.stderr)
        sys.exit(1)
