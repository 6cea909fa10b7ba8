"""Keeps the traceback of a fault of the program, so that the user needs only one line."""

import traceback
from datetime import datetime

from gcm_studio.locations import app_data


def log_fault(error: BaseException) -> str:
    """Log the error, and return the line to show."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    log = app_data() / "errors.log"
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
