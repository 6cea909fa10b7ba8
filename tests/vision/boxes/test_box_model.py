import numpy as np
import pytest

from gcm_studio.geometry.boxes import iou
from gcm_studio.vision.boxes.calibration import LeftOutScores
from gcm_studio.vision.boxes.examples import BoxedImage
from gcm_studio.vision.boxes.model import BoxModel
from gcm_studio.vision.boxes.suppression import ScoredBoxes
from gcm_studio.vision.features import GradientFeatures
from tests.support.counters import counters


def seed_of(pixels, boxes, labels):
    return BoxedImage(pixels, GradientFeatures().grid(pixels, 112).vectors, boxes, labels)


def test_leave_one_out_ap_is_known_for_a_class_that_two_seeds_show():
    seeds = [seed_of(*counters(0, count=2)), seed_of(*counters(1, count=1))]
    one = np.zeros(1, int)
    found = [
        ScoredBoxes(seeds[0].boxes[:1] + 200, one, np.array([0.9])),
        ScoredBoxes(seeds[1].boxes, one, np.array([0.8])),
    ]
    # A false box, and then one of the two discs: a precision of 1/2 at a recall of 1/2.
    assert LeftOutScores(seeds, np.arange(2), found, 2).average_precision == [0.25, None]


@pytest.mark.slow
def test_one_grey_seed_with_boxes_is_enough():
    def grey(seed, count):
        pixels, boxes, labels = counters(seed, count)
        return seed_of(pixels[..., 1].copy(), boxes, labels)

    model, new = BoxModel([grey(0, 6), grey(1, 0)]), grey(2, 4)
    found = model.predict(new.pixels, new.features)
    overlaps = iou(new.boxes[:, None], found.boxes[:4])
    assert overlaps.max(axis=1).min() > 0.7
    assert found.labels[overlaps.argmax(axis=1)].tolist() == new.labels.tolist()
    assert model.left_out.average_precision == [None, None]
    dot = seed_of(np.zeros((1, 1), np.uint8), np.empty((0, 4)), np.empty(0, int))
    assert (model.predict(dot.pixels, dot.features).scores < 0.5).all()
