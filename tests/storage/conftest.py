import errno
from pathlib import Path

import pytest

from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.storage import saver
from gcm_studio.storage.store import ProjectStore


@pytest.fixture
def folder(tmp_path):
    """An empty project."""
    ProjectStore.create(tmp_path / "study.gcm").close()
    return tmp_path / "study.gcm"


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    """Go on as another computer, which has its own safety copies."""
    return lambda name: monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "computers" / name))


@pytest.fixture
def full_disks(monkeypatch):
    """A list of folders in which no file can be written."""
    folders, real_open = [], Path.open

    def open_unless_full(path, mode="r", *arguments, **options):
        if mode[0] != "r" and any(path.is_relative_to(folder) for folder in folders):
            real_open(path, mode).close()
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_full)
    return folders


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(saver, "RETRY_SECONDS", 0.05)
