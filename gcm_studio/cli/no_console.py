"""Says why a start failed where nothing can be printed, as under pythonw from the Start menu."""

import ctypes
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr

from gcm_studio.errors import StudioError
from gcm_studio.fault_log import log_fault, log_file

_MOST_LINES = 12
_ERROR_IN_FRONT = 0x10 | 0x10000  # MB_ICONERROR | MB_SETFOREGROUND


@contextmanager
def failure_in_a_dialog() -> Iterator[None]:
    """If the block exits with a failure, show the end of what it printed to stderr."""
    if sys.stderr is not None:
        yield
        return
    with redirect_stderr(io.StringIO()) as printed:
        try:
            yield
        except SystemExit as end:
            if end.code and (lines := printed.getvalue().strip().splitlines()):
                if isinstance(end.__context__, StudioError):  # a fault's line names the log already
                    log_fault(end.__context__)
                    lines.append(f"The details are in {log_file()}")
                show_dialog("\n".join(lines[-_MOST_LINES:]))
            raise


def show_dialog(text: str) -> None:
    """Windows' own message box, since it may be Qt that cannot load."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "GCM Studio cannot start", _ERROR_IN_FRONT)
