"""Where `gcm-studio` starts, and how errors end it."""

import io
import re
import sys
from pathlib import Path

from gcm_studio.cli.no_console import failure_in_a_dialog
from gcm_studio.errors import StudioError
from gcm_studio.fault_log import log_fault


def only_opens_window(arguments: list[str]) -> bool:
    """Whether there is no argument, or just a path that can be neither a command nor an option."""
    return len(arguments) <= 1 and all(
        Path(word).exists() and not re.fullmatch(r"-.*|[a-z-]*", word) for word in arguments
    )


@failure_in_a_dialog()
def main() -> None:
    # Names may be in any script, and a pipe on Windows or in the C locale would refuse them.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # Imported here, so that a library which cannot load is reported like any other fault.
        from gcm_studio.cli.window import open_window

        if only_opens_window(sys.argv[1:]):  # typer would take a tenth of the launch
            sys.exit(open_window(Path(sys.argv[1]) if sys.argv[1:] else None))
        from gcm_studio.cli.registry import app, with_command
        from gcm_studio.cli.wildcards import expand_wildcards

        arguments = with_command(sys.argv[1:])
        if sys.platform == "win32":
            arguments = expand_wildcards(app, arguments)
        app(arguments, prog_name="gcm-studio")
    except KeyboardInterrupt:
        sys.exit(130)
    except StudioError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        print(log_fault(error), file=sys.stderr)
        sys.exit(1)
