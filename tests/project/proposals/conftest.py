import pytest

from gcm_studio.vision.landmarks import model
from tests.support.dotted_images import DotFinder


@pytest.fixture
def finder(monkeypatch):
    monkeypatch.setattr(model, "LandmarkModel", finder := DotFinder())
    monkeypatch.setattr(model, "working_side", lambda sizes, points: 128)
    return finder
