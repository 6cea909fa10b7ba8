"""From the command line into the window."""

import gc
import os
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
    # Idle BLAS threads spin, on the cores that the window and its workers need. This must be set
    # before numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules stay for good. Going through them would slow the launch, and add three frames to each
    # full collection.
    gc.disable()
    from gcm_studio.ui.app import run

    gc.freeze()
    gc.enable()
    return run(project)
