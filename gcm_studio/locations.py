"""Where the program's own files and the user's folders are."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "GCM_STUDIO_HOME"
"""Names a folder that takes the place of the user folders below: for portable use and tests."""


def bundled(name: str) -> Path:
    """`docs`, `resources` or `sample_projects`: inside a wheel, or else beside the package."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def app_data() -> Path:
    """Holds preferences, the log, and the safety copies of edits."""
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home) / "data"
    return platformdirs.user_data_path("gcm-studio", appauthor=False)


def cache_folder() -> Path:
    """Holds what was computed from images. It is safe to delete."""
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home) / "cache"
    return platformdirs.user_cache_path("gcm-studio", appauthor=False)


def projects_folder() -> Path:
    """Where new projects and copies of the samples go unless the user says otherwise."""
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home) / "projects"
    return platformdirs.user_documents_path() / "GCM Studio"
