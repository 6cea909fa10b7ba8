"""GCM Studio: landmarks, boxes, and the scores that they give.

The names in `__all__` are the whole public API. Modules inside the package may change.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from gcm_studio.errors import InputError, StudioError

if TYPE_CHECKING:
    from gcm_studio.api import Project
    from gcm_studio.project.arrays.box_evaluation import evaluate_boxes
    from gcm_studio.project.arrays.gcm_evaluation import evaluate_correspondence

__all__ = ["InputError", "Project", "StudioError", "evaluate_boxes", "evaluate_correspondence"]

_MODULES = {
    "Project": "api",
    "evaluate_boxes": "project.arrays.box_evaluation",
    "evaluate_correspondence": "project.arrays.gcm_evaluation",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `gcm-studio --help` does not wait for numpy and h5py.
    if name in _MODULES:
        return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
