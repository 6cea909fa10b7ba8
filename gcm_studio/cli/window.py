"""From the command line into the window."""

import gc
import os
from importlib import import_module
from pathlib import Path

from gcm_studio.cli.display import prepare_display
from gcm_studio.errors import StudioError


def open_window(project: Path | None) -> int:
    """Returns the exit code, once the window has closed. Raises NoDisplayError."""
    if project is not None and not project.exists():
        raise StudioError(f"{project} is neither a project nor a command. See gcm-studio --help.")
    prepare_display()
    return show_window(project)


def show_window(project: Path | None) -> int:
    gc.disable()  # the window collects on its own timer, and loading leaves no garbage
    # Idle BLAS threads spin, on the cores that the window and its workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # PySide reads the source of every module that is loaded after it, so it comes last.
    import_module("gcm_studio.project.open_project")
    from gcm_studio.ui.app import run

    gc.freeze()  # modules stay for good, and going through them would pause the window
    return run(project)
