"""Keeps the traceback of a fault of the program, so that the user needs only one line."""

import faulthandler
import os
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from gcm_studio.locations import app_data


def log_file() -> Path:
    return app_data() / "errors.log"


def log_crashes() -> None:
    """Have a crash of the process leave each thread's traceback in the log. It needs no stderr."""
    log = log_file()
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        faulthandler.enable(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666))


def log_fault(error: BaseException) -> str:
    """Log the error, and return the line to show."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    log = log_file()
    when = datetime.now().astimezone().isoformat(timespec="seconds")
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{when}\n{''.join(traceback.format_exception(error))}\n")
    except OSError:
        return f"Unexpected error ({cause}). The details could not be written to {log}"
    return f"Unexpected error ({cause}). The details are in {log}"


class RepeatingFaults:
    """Logs the faults of a step that is tried again and again, each kind from each line once."""

    def __init__(self) -> None:
        self._logged: set[object] = set()

    def log(self, error: BaseException) -> None:
        frames = traceback.walk_tb(error.__traceback__)
        lines = tuple((frame.f_code.co_filename, line) for frame, line in frames)
        kind = (type(error), getattr(error, "errno", None), lines)
        if kind not in self._logged:
            self._logged.add(kind)
            log_fault(error)
