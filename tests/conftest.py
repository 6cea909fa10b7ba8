import os
from pathlib import Path

import pytest
from hypothesis import settings

from gcm_studio.locations import HOME_VARIABLE

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def real_data():
    """The folder of published data sets, which are not part of this repository."""
    folder = os.environ.get("GCM_STUDIO_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GCM_STUDIO_DATA does not name a folder of real data")
    return Path(folder)
