import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from gcm_studio.locations import HOME_VARIABLE
from gcm_studio.project.models.settings import MODELS_VARIABLE

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ[MODELS_VARIABLE] = "off"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _real_models(request, monkeypatch):
    """Only tests with the `models` mark see the extra, so the others pass with it or without."""
    if request.node.get_closest_marker("models"):
        if not find_spec("transformers"):
            pytest.skip("the models extra is not installed")
        monkeypatch.delenv(MODELS_VARIABLE)
        from gcm_studio.project.models import availability, catalogue

        prepared = availability.prepare([catalogue.FEATURES, catalogue.MASKS])
        assert prepared.usable, prepared.remark


@pytest.fixture(scope="session")
def real_data():
    """The folder of published data sets, which are not part of this repository."""
    folder = os.environ.get("GCM_STUDIO_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GCM_STUDIO_DATA does not name a folder of real data")
    return Path(folder)
