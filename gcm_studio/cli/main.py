"""Where `gcm-studio` starts, and how errors end it."""

import io
import sys

from gcm_studio.cli.registry import app, with_command
from gcm_studio.errors import StudioError
from gcm_studio.fault_log import log_fault


def main() -> None:
    # Names may be in any script, and a pipe on Windows or in the C locale would refuse them.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(with_command(sys.argv[1:]), prog_name="gcm-studio")
    except StudioError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        print(log_fault(error), file=sys.stderr)
        sys.exit(1)
