import json
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.models import running
from gcm_studio.project.models.catalogue import DETR, FEATURES, ModelError
from gcm_studio.project.models.detecting import detect, open_detector
from gcm_studio.project.models.features import DinoFeatures, item_features
from gcm_studio.project.models.files import model_folder
from gcm_studio.project.models.masks import item_embedding, predict_masks

pytestmark = pytest.mark.models


def study_of(folder, pixels):
    Image.fromarray(pixels).save(folder / "a.png")
    item = Item("a", "a", image="a.png")
    return Study(folder=folder).with_records({item.key: item})


def in_ellipse(x, y):
    return np.hypot((x - 260) / 80, (y - 90) / 50) < 1


@pytest.fixture
def study(tmp_path):
    y, x = np.indices((220, 400)) + 0.5
    return study_of(tmp_path, np.where(in_ellipse(x, y)[..., None], (120, 60, 20), 200).astype("B"))


def test_features_tell_an_object_from_its_ground_and_are_cached(study, monkeypatch):
    grid = item_features(study, "a", DinoFeatures(), 224)
    assert grid.vectors.shape == (9, 16, 384)
    inside = in_ellipse(*np.moveaxis(grid.centres(), 2, 0))
    likeness = grid.vectors @ (grid.vectors[inside].mean(0) - grid.vectors[~inside].mean(0))
    assert np.mean((likeness > np.quantile(likeness, 1 - inside.mean()))[inside]) > 0.8
    monkeypatch.setattr(running.worker, "call", None)
    assert (item_features(study, "a", DinoFeatures(), 224).vectors == grid.vectors).all()
    assert "torch" not in sys.modules


def test_a_point_or_a_box_gives_the_objects_mask(study):
    embedding = item_embedding(study, "a")
    y, x = (np.indices((256, 256)) + 0.5) / 256
    truth = in_ellipse(400 * x, 220 * y)
    clicked = predict_masks(embedding, [(260, 90)], [1], urgent=True)
    best = clicked.logits[clicked.scores.argmax()]
    (boxed,) = predict_masks(
        embedding, box=(175, 35, 345, 145), previous=best, several=False
    ).logits
    for mask in (best > 0, boxed > 0):
        assert (mask & truth).sum() / (mask | truth).sum() > 0.97


def test_detr_finds_the_cup_and_the_spoon_in_a_photograph(tmp_path):
    run = detect(study_of(tmp_path, data.coffee()), open_detector(DETR.name), least_score=0.9)
    boxes = {run.labels[n]: box for n, box in zip(run.label_index, run.corners, strict=True)}
    assert boxes["cup"] == pytest.approx([172, 18, 411, 290], abs=15)
    assert boxes["spoon"] == pytest.approx([325, 65, 426, 328], abs=15)


def test_a_model_that_is_no_detector_or_brings_its_own_code_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not an object detector"):
        open_detector(model_folder(FEATURES))
    settings = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(ModelError, match="own code is not run"):
        open_detector(tmp_path)
