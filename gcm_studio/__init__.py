"""GCM Studio: landmarks, boxes, and the scores that they give.

The names in `__all__` are the whole public API. Modules inside the package may change.
"""

from typing import TYPE_CHECKING

from gcm_studio.errors import InputError, StudioError

if TYPE_CHECKING:
    from gcm_studio.api import Project

__all__ = ["InputError", "Project", "StudioError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `gcm-studio --help` does not wait for numpy and h5py.
    if name == "Project":
        from gcm_studio.api import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
